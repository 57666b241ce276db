#!/usr/bin/env python3
"""Measures the record: how much of what an agent needed it holds, and what it costs to make.

CORPUS holds transcripts/NAME.jsonl.gz and probes.jsonl. docs/measurements.md describes the probes. Needs Linux and GNU time.
"""

import argparse
import gzip
import json
import re
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

from speed import MB, PROSE, Bench, Json, append, forget, records

GROUPS = {"learned": "working", "how": "working", "state": "progress", "next": "progress", "user": "user"}


def spaced(text: str) -> str:
    return f" {' '.join(re.findall(r'[a-z0-9_]+', text.lower()))} "


def up_to_summary(packed: Path, boundary: int) -> list[bytes]:
    lines = gzip.decompress(packed.read_bytes()).splitlines(keepends=True)
    length = next(at for at in range(boundary, len(lines)) if b'"isCompactSummary"' in lines[at]) + 1
    return lines[:length]


def probes(bench: Bench, corpus: Path) -> None:
    """A probe holds if its key is in the summary or in the record."""
    rows: list[Json] = [json.loads(row) for row in (corpus / "probes.jsonl").read_text().splitlines()]
    asked: Counter[str] = Counter()
    held: Counter[str] = Counter()
    sizes = []
    for name, boundary in sorted({(row["file"], row["boundary"]) for row in rows}):
        lines = up_to_summary(corpus / f"transcripts/{name}.jsonl.gz", boundary)
        path = bench.home / f"{name}-{boundary}.jsonl"
        path.write_bytes(b"".join(lines))
        env = {"HOME": str(bench.home), "FREEBOARD_HOME": str(bench.home / "own")}
        ran = subprocess.run([bench.program, "audit", path, "--json"], env=env, capture_output=True)
        audit = json.loads(ran.stdout)["compactions"][-1]
        sizes.append(len(audit["restoration"]))
        known = spaced(f"{audit['summary']} {audit['restoration']}")
        for row in rows:
            if (row["file"], row["boundary"]) == (name, boundary):
                group = "stumbles" if row["type"] == "stumble" else GROUPS[row["kind"]]
                asked[group] += 1
                held[group] += spaced(row["key"]) in known
    for group, count in sorted(asked.items()):
        print(f"{group:10} {held[group]} of {count}")
    print(f"characters {statistics.mean(sizes):,.0f} on average, {max(sizes):,} at most")


def real(bench: Bench, corpus: Path) -> None:
    """The largest transcript that has a compaction."""
    unpacked = (gzip.decompress(path.read_bytes()) for path in (corpus / "transcripts").glob("*.gz"))
    text = max((text for text in unpacked if b"compact_boundary" in text), key=len)
    path = bench.home / "real.jsonl"
    path.write_bytes(text)
    work = f"audit --record, a real {len(text) / MB:.1f} MB, nothing cached"
    bench.measure(work, bench.program, "audit", path, "--record", before=lambda: forget(bench))


def with_compactions(home: Path, count: int, each: int) -> Path:
    """A generated session of `count` stretches of about `each` bytes, each of which ends in a compaction."""
    path = home / f".claude/projects/-shop/long-{count}-{each}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    work = (r for r in records(path.stem, home / "shop") if "compactMetadata" not in r and "isCompactSummary" not in r)
    with path.open("w") as file:
        for number in range(count):
            end = file.tell() + each
            while file.tell() < end:
                # The chain is left out, since the records that are skipped here would break it.
                print(json.dumps({key: value for key, value in next(work).items() if key != "parentUuid"}), file=file)
            boundary = {"type": "system", "subtype": "compact_boundary", "compactMetadata": {"trigger": "manual"}}
            summary = {"type": "user", "isCompactSummary": True, "message": {"content": PROSE * 90}}
            for name, record in (("boundary", boundary), ("summary", summary)):
                print(json.dumps(record | {"uuid": f"{name}-{number}"}), file=file)
    return path


def long_sessions(bench: Bench) -> None:
    path = with_compactions(bench.home, 40, 100 * MB // 40)
    hook = (bench.program, "hook", "--part", "1")
    start = bench.payload(path, "SessionStart", source="compact")
    for _ in range(4):
        bench.start(*hook, stdin=start)
    bench.measure("the record's hook, 100 MB, 40 compactions, warm", *hook, stdin=start, before=lambda: append(path))
    for count in (20, 200):
        path = with_compactions(bench.home, count, MB // 2)
        for flags in ([], ["--json"], ["--record"]):
            work = f"audit {' '.join(flags)}, {count} compactions, nothing cached"
            bench.measure(work, bench.program, "audit", path, *flags, before=lambda: forget(bench), runs=3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("corpus", type=Path)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        bench = Bench(Path(home), args.program.resolve(), None, 1)
        probes(bench, args.corpus)
        real(bench, args.corpus)
        long_sessions(bench)


if __name__ == "__main__":
    main()
