#!/usr/bin/env python3
"""Measures `usage`, the archive and the note after a failed command, on 1,000 generated sessions of 1 MB.

With CORPUS, it also holds `usage` against each real context's size, and the archive against the transcripts' size.
Needs Linux and GNU time.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from speed import MB, Bench, Json, append, transcript

ERROR = "Exit code 2\nfatal: SHOP_DB is not set"


def output(bench: Bench, *args: object) -> bytes:
    env = {"HOME": str(bench.home), "FREEBOARD_HOME": str(bench.home / "own"), "PATH": os.environ["PATH"]}
    return subprocess.run([bench.program, *map(str, args)], env=env, capture_output=True, check=True).stdout


def add_mend(path: Path) -> None:
    """Ends a transcript with a command that fails, and one like it that works."""
    with path.open("a") as file:
        for call, command, failed in (("a", "make check", True), ("b", "SHOP_DB=test make check", False)):
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": call, "content": ERROR if failed else "ok"}
            for kind, block in (("assistant", use), ("user", result | {"is_error": failed})):
                record = {"type": kind, "timestamp": "2026-03-02T09:00:00Z", "message": {"content": [block]}}
                print(json.dumps(record), file=file)


def generated(bench: Bench) -> None:
    paths = [transcript(bench.home, f"project{number % 50}", MB + number) for number in range(1_000)]
    add_mend(paths[0])
    os.sync()
    bench.measure("usage --all, 1 GB", bench.program, "usage", "--all", floor=("wc", "-l", *paths), runs=5)

    def empty() -> None:
        shutil.rmtree(bench.home / "own", ignore_errors=True)

    bench.measure("install, which takes in 1,000 sessions", bench.program, "install", before=empty, runs=1)
    bench.measure("the same again", bench.program, "install", runs=3)

    session = paths[50]
    failure = {"tool_name": "Bash", "tool_input": {"command": "make check"}, "error": ERROR}
    payload = bench.payload(session, "PostToolUseFailure", **failure)

    def new_context() -> None:
        shutil.rmtree(bench.home / "own/sessions", ignore_errors=True)

    bench.measure("a failed command's hook, with a note", bench.program, "hook", stdin=payload, before=new_context)
    assert '"noted":["' in (bench.home / f"own/sessions/{session.stem}/notes.json").read_text()
    stop = bench.payload(session, "Stop")
    bench.measure("the Stop hook, which adds a line", bench.program, "hook", stdin=stop, before=lambda: append(session))


def context_sizes(path: Path) -> list[list[int]]:
    """For each context, the count of each of its replies."""
    contexts: list[list[int]] = [[]]
    for line in path.read_bytes().splitlines():
        record: Json = json.loads(line)
        if record.get("subtype") == "compact_boundary":
            contexts.append([])
        elif record.get("type") == "assistant" and not record.get("isSidechain"):
            usage = record["message"].get("usage") or {}
            keys = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
            contexts[-1].append(sum(usage.get(key) or 0 for key in keys))
    return contexts


def real(bench: Bench, corpus: Path) -> None:
    folder = bench.home / ".claude/projects/-corpus"
    folder.mkdir(parents=True)
    gaps = []
    for packed in sorted((corpus / "transcripts").glob("*.gz")):
        path = folder / packed.stem
        path.write_bytes(gzip.decompress(packed.read_bytes()))
        grown = sum(max(counts, default=0) for counts in context_sizes(path))
        measured = json.loads(output(bench, "usage", path, "--json"))["tokens"]
        gaps.append((abs(measured - grown) / grown, path.name))
    within = sum(gap <= 0.05 for gap, _ in gaps)
    worst = ", ".join(f"{name} {gap:.1%}" for gap, name in sorted(gaps)[-3:])
    print(f"usage is within 5% of the contexts' growth in {within} of {len(gaps)} sessions. The worst: {worst}")
    output(bench, "install")
    shares = [
        (bench.home / f"own/archive/claude-code/{path.stem}.archive.zst").stat().st_size / path.stat().st_size
        for path in folder.iterdir()
    ]
    archived = sum(path.stat().st_size for path in (bench.home / "own/archive").rglob("*.zst"))
    whole = sum(path.stat().st_size for path in folder.iterdir())
    print(f"the archive is {archived / whole:.1%} of the transcripts' size, and {max(shares):.1%} at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("corpus", type=Path, nargs="?")
    args = parser.parse_args()
    if args.corpus:
        with tempfile.TemporaryDirectory() as home:
            real(Bench(Path(home), args.program.resolve(), None, 1), args.corpus)
    with tempfile.TemporaryDirectory() as home:
        generated(Bench(Path(home), args.program.resolve(), None, 1))


if __name__ == "__main__":
    main()
