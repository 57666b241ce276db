#!/usr/bin/env python3
"""Lists every distinct thing that is masked in a folder of Claude Code transcripts, for a reader to judge.

It prints the secrets that it finds. PROGRAM is built by `cargo build --release -p freeboard-core --example mask`.
"""

import argparse
import gzip
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

MASK = "[masked]"
# The characters that are shown of a mask, and of the text before it.
SHOWN = 60
# The fields of a message that hold ids and signatures, which Freeboard never shows.
UNSHOWN = {"id", "tool_use_id", "signature", "data", "type"}


def strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from strings(item)
    elif isinstance(value, dict):
        yield from strings([item for name, item in value.items() if name not in UNSHOWN])


def texts(folder: Path) -> Iterator[str]:
    """The prompts, the agent's prose, the tools' inputs and their outputs."""
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt") as lines:
            for line in lines:
                yield from strings(json.loads(line).get("message", {}).get("content"))


def masks(text: str, masked: str) -> Iterator[tuple[str, str]]:
    """What each mask hides, and the text before it."""
    pattern = "(.+?)".join(map(re.escape, masked.split(MASK)))
    found = re.fullmatch(pattern, text, re.DOTALL)
    assert found
    for group, hidden in enumerate(found.groups(), 1):
        yield hidden, text[: found.start(group)].rpartition("\n")[2][-SHOWN:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    originals = list(texts(arguments.folder))
    answer = subprocess.check_output([arguments.program], input=json.dumps(originals), text=True)

    counts: Counter[str] = Counter()
    leads: dict[str, str] = {}
    for text, masked in zip(originals, json.loads(answer), strict=True):
        if masked != text:
            for hidden, lead in masks(text, masked):
                counts[hidden] += 1
                leads.setdefault(hidden, lead)
    for hidden, count in counts.most_common():
        print(f"{count:4} {leads[hidden]}«{hidden[:SHOWN]}»".replace("\n", " "))
    print(f"{counts.total()} masks of {len(counts)} distinct texts")


if __name__ == "__main__":
    main()
