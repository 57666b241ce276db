#!/usr/bin/env python3
"""Measures `freeboard audit` on a labelled corpus of real transcripts: accuracy, simulated losses and speed.

CORPUS holds transcripts/NAME.jsonl.gz and labels.jsonl. docs/measurements.md describes the labels and the figures.
"""

import argparse
import gzip
import itertools
import json
import re
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]
HIGH_PRIORITY = {"objective", "request", "rule", "decision", "todo"}
FILLER = re.compile(
    "a|an|and|are|as|at|be|but|can|do|for|i|in|is|it|let|not|of|on|or|s|should|so|t|that|the|this|to|we"
)
MEGABYTE = 1_000_000


@dataclass
class Bench:
    program: Path
    home: Path
    transcripts: dict[str, list[bytes]]
    labels: list[Json]

    def run(self, path: Path) -> tuple[list[Json], float]:
        """The audits, and the seconds that the whole process took with nothing cached."""
        shutil.rmtree(self.home / "own", ignore_errors=True)
        env = {"HOME": str(self.home), "FREEBOARD_HOME": str(self.home / "own")}
        start = time.perf_counter()
        ran = subprocess.run([self.program, "audit", path, "--json"], env=env, capture_output=True, check=False)
        took = time.perf_counter() - start
        if ran.returncode > 1:
            raise SystemExit(ran.stderr.decode())
        return json.loads(ran.stdout)["compactions"], took

    def hook(self, event: str, path: Path) -> tuple[bytes, float]:
        """What a compaction's hook prints, and the seconds that it took."""
        call = {"hook_event_name": event, "session_id": path.stem, "transcript_path": str(path), "source": "compact"}
        env, payload = {"HOME": str(self.home), "FREEBOARD_HOME": str(self.home / "own")}, json.dumps(call).encode()
        start = time.perf_counter()
        ran = subprocess.run([self.program, "hook"], input=payload, env=env, capture_output=True, check=True)
        return ran.stdout, time.perf_counter() - start

    def save(self, lines: Iterable[bytes]) -> Path:
        path = self.home / "session.jsonl"
        path.write_bytes(b"".join(lines))
        return path

    def audits(self, lines: list[bytes]) -> dict[int, Json]:
        return {audit["line"]: audit for audit in self.run(self.save(lines))[0]}


class Tally:
    def __init__(self) -> None:
        self.hits: Counter[str] = Counter()
        self.cases: Counter[str] = Counter()

    def add(self, figure: str, hit: bool) -> None:
        self.hits[figure] += hit
        self.cases[figure] += 1

    def show(self) -> None:
        for figure, cases in sorted(self.cases.items()):
            print(f"  {figure:56} {self.hits[figure] / cases:5.2f}  {self.hits[figure]}/{cases}")


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def quotes(brief: str, label: Json) -> bool:
    return f" {' '.join(words(label['quote']))} " in f" {' '.join(words(brief))} "


def is_distinctive(label: Json) -> bool:
    return label["kind"] == "identifier" or len(words(label["quote"])) > 2


def group(label: Json) -> str:
    return "user's words and todos" if label["kind"] in HIGH_PRIORITY else "dead ends, blockers, identifiers"


def half(bench: Bench, name: str) -> str:
    """The judge was tuned on every second labelled transcript, in the order of their names."""
    return "tuning" if sorted({label["file"] for label in bench.labels}).index(name) % 2 == 0 else "held out"


def given(audit: Json) -> str:
    return str(audit["restoration"])


def accuracy(bench: Bench) -> None:
    rows: dict[tuple[str, int], list[Json]] = defaultdict(list)
    for label in bench.labels:
        rows[label["file"], label["boundary"]].append(label)
    audits = {name: bench.audits(bench.transcripts[name]) for name in {name for name, _ in rows}}
    tally, lengths = Tally(), defaultdict(list)
    for (name, line), labels in rows.items():
        part, audit = half(bench, name), audits[name][line]
        lost = [label for label in labels if label["verdict"] == "lost"]
        lengths[part].append(len(given(audit)))
        for label in filter(is_distinctive, labels):
            if label["kind"] in HIGH_PRIORITY - {"todo"}:
                tally.add(f"{part}, the user's words on the record", quotes(audit["verbatim"], label))
        for label in filter(is_distinctive, lost):
            tally.add(f"{part}, restored: {group(label)}", quotes(given(audit), label))
        if not lost:
            tally.add(f"{part}, quiet where nothing was lost", audit["verdict"] != "failed")
        if any(label["kind"] in HIGH_PRIORITY for label in lost):
            tally.add(f"{part}, failed where the user's words were lost", audit["verdict"] == "failed")
        for item in audit["items"]:
            if item["status"] == "lost" and item["kind"] in HIGH_PRIORITY:
                tally.add(f"{part}, called lost, and labelled so", item["line"] in {label["line"] for label in lost})
    tally.show()
    for part, sizes in sorted(lengths.items()):
        print(f"  {part}, the record: mean {statistics.mean(sizes):,.0f} characters, longest {max(sizes):,}")


def without(label: Json, lines: list[bytes]) -> list[bytes]:
    """The transcript up to just past the compaction, less each summary line with half of the label's words."""

    def roots(text: str) -> set[str]:
        return {word[:5] for word in words(text) if not FILLER.fullmatch(word)}

    at = next(index for index in range(label["boundary"], len(lines)) if b'"isCompactSummary"' in lines[index])
    record = json.loads(lines[at])
    content = record["message"]["content"]
    opening, *rows = (content if isinstance(content, str) else content[0]["text"]).split("\n")
    quoted = roots(label["quote"])
    record["message"]["content"] = "\n".join([opening, *(r for r in rows if 2 * len(quoted & roots(r)) < len(quoted))])
    return [*lines[:at], json.dumps(record).encode() + b"\n", *lines[at + 1 : at + 30]]


def simulated(bench: Bench) -> None:
    tally = Tally()
    for label in bench.labels:
        if label["verdict"] == "kept" and is_distinctive(label):
            audit = bench.audits(without(label, bench.transcripts[label["file"]]))[label["boundary"]]
            part = half(bench, label["file"])
            tally.add(f"{part}, restored: {group(label)}", quotes(given(audit), label))
            if label["kind"] in HIGH_PRIORITY:
                tally.add(f"{part}, failed: {group(label)}", audit["verdict"] == "failed")
    tally.show()


def all_prose(texts: list[str], megabytes: int, prompt_every: int) -> Iterable[bytes]:
    """A session in which both sides only write, as the corpus's longer replies do, and then a compaction."""

    def line(kind: str, text: str, **more: object) -> bytes:
        message = {"content": [{"type": "text", "text": text}], "usage": {"input_tokens": 90_000}}
        return json.dumps({"type": kind, "message": message, **more}).encode() + b"\n"

    size = 0
    for index, text in enumerate(itertools.cycle(texts)):
        made = line("user" if index % (prompt_every + 1) == 0 else "assistant", f"{text} ({index})")
        if (size := size + len(made)) > megabytes * MEGABYTE:
            break
        yield made
    yield line("user", "\n".join(texts[:12]), isCompactSummary=True)


def speed(bench: Bench) -> None:
    def measure(lines: Iterable[bytes], runs: int) -> tuple[float, float, list[Json]]:
        path = bench.save(lines)
        results = [bench.run(path) for _ in range(runs)]
        return path.stat().st_size / MEGABYTE, 1000 * statistics.median(took for _, took in results), results[0][0]

    short, large = [], []
    for lines in bench.transcripts.values():
        size, took, audits = measure(lines, 5)
        if size > 3.5:
            large.append(took)
        if audits and audits[0]["turn"] < 45:
            short.append(measure(lines[: audits[0]["line"] + 5], 5)[1])
    for name, times in [("under 50 turns", short), ("3.5 to 4.1 MB", large)]:
        print(f"  {name}: median {statistics.median(times):.1f} ms, slowest {max(times):.1f} ms, of {len(times)}")

    records = [
        json.loads(line)
        for lines in bench.transcripts.values()
        for line in lines
        if b'"type":"text"' in line.replace(b": ", b":")
    ]
    blocks = [block for record in records if record["type"] == "assistant" for block in record["message"]["content"]]
    prose = [block["text"] for block in blocks if len(block.get("text", "")) > 400]
    for megabytes, prompt_every in ((4, 10), (4, 1), (100, 10)):
        size, took, _ = measure(all_prose(prose, megabytes, prompt_every), 5)
        print(f"  {size:.0f} MB of prose, a prompt for each {prompt_every} of its replies: {took:,.0f} ms")

    path = bench.save(all_prose(prose, 100, 10))
    shutil.rmtree(bench.home / "own", ignore_errors=True)
    for event in ("PreCompact", "SessionStart"):
        said, took = bench.hook(event, path)
        print(f"  a first compaction on 100 MB of prose, {event}: {len(said):,} characters in {1000 * took:,.0f} ms")

    # A prompt with an origin and no parent would be read as a rewind to the start, and void all before it.
    joinable = [lines for lines in bench.transcripts.values() if not any(b'"origin"' in line for line in lines)]
    for megabytes in (10, 30, 100):
        joined, size = [], 0
        for line in (line for lines in joinable for line in lines):
            if (size := size + len(line)) > megabytes * MEGABYTE:
                break
            joined.append(line)
        size, took, audits = measure(joined, 3)
        print(f"  {size:.0f} MB, {len(audits)} compactions: {took:,.0f} ms, {took / size:.1f} ms a megabyte")


def main() -> None:
    parts = {part.__name__: part for part in (accuracy, simulated, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", choices=parts)
    args = parser.parse_args()
    packed = sorted((args.corpus / "transcripts").glob("*.jsonl.gz"))
    transcripts = {path.name.split(".")[0]: gzip.decompress(path.read_bytes()).splitlines(True) for path in packed}
    labels = [json.loads(row) for row in (args.corpus / "labels.jsonl").read_bytes().splitlines()]
    with tempfile.TemporaryDirectory() as home:
        for name in [args.only] if args.only else parts:
            print(name)
            parts[name](Bench(args.program.resolve(), Path(home), transcripts, labels))


if __name__ == "__main__":
    main()
