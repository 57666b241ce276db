#!/usr/bin/env python3
"""Measures `recall --all` beside `rg -i` on 1,000 generated sessions of 1 MB, and `show` on one of 100 MB.

Needs Linux, GNU time and ripgrep. `rg -c` counts the matching lines, so that neither program is timed printing.
"""

import argparse
import json
import os
import tempfile
from pathlib import Path

from speed import MB, Bench, transcript

RARE = "We never use Celery here, so roll back. Очередь не нужна."
# What is typed, the pattern that finds the same lines, and how many hold it.
QUERIES = [
    ("celery", "celery", "a rare word"),
    ("очередь", "очередь", "a rare word in Cyrillic"),
    ("celery queue decision", "celery|queue|decision", "three words, one of them there"),
    ("rounding", "rounding", "a word in every prompt"),
    ("price", "price", "a word in every tool output"),
]


def run(bench: Bench) -> None:
    for number in range(1_000):
        path = transcript(bench.home, f"project{number % 50}", MB + number)
        if number % 200 == 0:
            said = {"type": "user", "message": {"role": "user", "content": f"{RARE} {number}"}}
            with path.open("a") as file:
                print(json.dumps(said, ensure_ascii=False), file=file)
    os.sync()
    for words, pattern, kind in QUERIES:
        rg = ("rg", "-ic", pattern, bench.home / ".claude")
        bench.measure(f"recall --all, {kind}", bench.program, "recall", "--all", words, floor=rg, runs=7)
    large = transcript(bench.home, "shop", 100 * MB)
    bench.measure("show, 100 MB", bench.program, "show", large, runs=7)
    with large.open() as file:
        last = sum(1 for _ in file)
    bench.measure("show --line, its last", bench.program, "show", large, "--line", last, runs=7)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as home:
        run(Bench(Path(home), program, None, 1))


if __name__ == "__main__":
    main()
