#!/usr/bin/env python3
"""Measures `check` and the hooks on a generated home, beside `wc -l`, `/bin/true` and two other tools.

Needs Linux and GNU time. Everything runs with an empty environment, a scratch home and no network.
"""

import argparse
import json
import os
import random
import shutil
import socket
import statistics
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MB = 1_000_000
CODE = '    let total = cart.items().map(|item| item.price("net")).sum::<u64>();\n'
PROSE = "The cart keeps its discount when an item is removed, so the total is checked again at checkout. "


def output(chance: random.Random) -> str:
    return CODE * min(600, int(chance.lognormvariate(3.0, 1.25)))


def records(session: str, cwd: Path) -> Iterator[Json]:
    """An endless session shaped like the public corpus: lines of 2.8 kB on average, most of it tool output."""
    chance = random.Random(session)
    parent, tokens, now = None, 20_000, datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def chained(**fields: object) -> Json:
        nonlocal parent
        record = {"parentUuid": parent, "isSidechain": False, **fields}
        parent = str(uuid.UUID(int=chance.getrandbits(128)))
        place = {"userType": "external", "entrypoint": "cli", "cwd": str(cwd), "sessionId": session}
        return record | {"uuid": parent, "timestamp": now, **place, "version": "2.1.358", "gitBranch": "main"}

    def reply(block: Json, stop: str) -> Json:
        usage = {"input_tokens": 10, "cache_creation_input_tokens": 500, "cache_read_input_tokens": tokens}
        usage |= {"output_tokens": 100}
        message = {"id": f"msg_{chance.getrandbits(96):x}", "role": "assistant", "model": "claude-opus-5-6"}
        return chained(type="assistant", message=message | {"content": [block], "stop_reason": stop, "usage": usage})

    while True:
        prompt = f"Now fix the rounding in module {chance.randrange(99)}. Never change the public interface."
        yield chained(type="user", message={"role": "user", "content": prompt}, origin={"kind": "human"})
        for _ in range(chance.randrange(2, 16)):
            call, path = f"toolu_{chance.getrandbits(96):x}", f"{cwd}/src/module{chance.randrange(99)}.rs"
            text = output(chance)
            tool = chance.choice(["Read", "Read", "Edit", "Bash"])
            arguments = {"command": "cargo test"} if tool == "Bash" else {"file_path": path}
            yield reply({"type": "text", "text": PROSE}, "tool_use")
            yield reply({"type": "tool_use", "id": call, "name": tool, "input": arguments}, "tool_use")
            content = [{"tool_use_id": call, "type": "tool_result", "content": text}]
            yield chained(type="user", message={"role": "user", "content": content}, toolUseResult={"stdout": text})
            tokens += 100 + len(text) // 4
        yield reply({"type": "text", "text": PROSE * 6}, "end_turn")
        if tokens > 355_000:
            metadata = {"trigger": "auto", "preTokens": 367_500, "postTokens": 3_000}
            yield chained(type="system", subtype="compact_boundary", compactMetadata=metadata)
            yield chained(type="user", isCompactSummary=True, message={"role": "user", "content": PROSE * 90})
            tokens = 25_000


def transcript(home: Path, project: str, size: int) -> Path:
    session = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{project} {size}"))
    path = home / ".claude/projects" / f"-work-{project}" / f"{session}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        for record in records(session, home / project):
            if (size := size - file.write(json.dumps(record, separators=(",", ":")) + "\n")) <= 0:
                return path
    raise AssertionError


def rollout(home: Path, size: int) -> Path:
    """A Codex thread: a recording again and again, with as much output from its four tool calls as above."""
    recorded = next((Path(__file__).parents[1] / "tests/recordings/codex/tools").rglob("rollout-*.jsonl"))
    opening, *turns = recorded.read_text().splitlines(keepends=True)
    path, chance = home / ".codex/sessions/2026/12/25" / recorded.name, random.Random(size)
    path.parent.mkdir(parents=True)
    with path.open("w") as file:
        file.write(opening)
        while size > 0:
            size -= file.write("".join(turns).replace("test_total FAILED\\n", json.dumps(output(chance) * 4)[1:-1]))
    return path


@dataclass
class Bench:
    home: Path
    program: Path
    peers: Path | None
    scale: int

    def start(self, *command: object, stdin: Path | None = None) -> float:
        """Runs it, with no shell between, and gives its milliseconds."""
        env = {"HOME": str(self.home), "FREEBOARD_HOME": str(self.home / "own"), "PATH": os.environ["PATH"]}
        words = [shutil.which(str(command[0])) or "", *map(str, command[1:])]
        streams = [(0, stdin or os.devnull, os.O_RDONLY), (1, os.devnull, os.O_WRONLY)]
        actions = [(os.POSIX_SPAWN_OPEN, *stream, 0) for stream in streams]
        started = time.perf_counter()
        _, status = os.waitpid(os.posix_spawn(words[0], words, env, file_actions=actions), 0)
        assert os.waitstatus_to_exitcode(status) in ((0, 1) if "check" in words else (0,)), words
        return (time.perf_counter() - started) * 1000

    def measure(
        self, *command: object, before: Callable[[], object] = int, stdin: Path | None = None, runs: int = 21
    ) -> list[float]:
        """The median milliseconds after one run to warm up, and the peak resident MiB of one more."""
        times = []
        for _ in range(1 + runs):
            before()
            times.append(self.start(*command, stdin=stdin))
        before()
        self.start("time", "-f", "%M", "-o", self.home / "peak", *command, stdin=stdin)
        return [statistics.median(times[1:]), int((self.home / "peak").read_text().split()[-1]) / 1024]

    def payload(self, path: Path, event: str, **fields: object) -> Path:
        common = {"hook_event_name": event, "session_id": path.stem, "transcript_path": str(path)}
        file = self.home / f"{event}.json"
        file.write_text(json.dumps(common | {"cwd": str(self.home / "shop")} | fields))
        return file


def row(work: str, figures: list[float], base: tuple[str, float] | None = None) -> None:
    ratio = f"{figures[0] / base[1]:7.2f} x {base[0]}" if base else ""
    print(f"{work:52} {figures[0]:9.2f} ms {figures[1]:7.1f} MiB {ratio}", flush=True)


def run(bench: Bench) -> None:
    home, program = bench.home, bench.program
    for number in range(1_000 * bench.scale):
        old = transcript(home, f"old{number % (50 * bench.scale)}", 20_000 + number)
        os.utime(old, (time.time() - 9 * 86_400,) * 2)
    small, large = (transcript(home, "shop", size * bench.scale * MB) for size in (1, 100))
    os.sync()

    def forget() -> None:
        shutil.rmtree(home / "own", ignore_errors=True)

    def append() -> None:
        with large.open("a") as file:
            print(json.dumps({"type": "user", "message": {"role": "user", "content": "Go on."}}), file=file)

    row("wc -l on the live transcripts", figures := bench.measure("wc", "-l", small, large))
    wc = ("wc", figures[0])
    row("check, nothing cached", bench.measure(program, "check", before=forget), wc)
    row("check, after one appended line", bench.measure(program, "check", before=append), wc)
    if bench.peers:
        model, workspace = {"id": "claude-opus-5-6", "display_name": "Opus"}, {"current_dir": ".", "project_dir": "."}
        status = bench.payload(large, "Status", model=model, workspace=workspace)
        for peer in (["ccstatusline"], ["ccusage", "statusline", "--offline", "--no-cache"]):
            figures = bench.measure(bench.peers / peer[0], *peer[1:], stdin=status, before=append, runs=3)
            row(f"{peer[0]}, after one appended line", figures, wc)

    row("/bin/true", figures := bench.measure("/bin/true", runs=500))
    true = ("true", figures[0])
    for path in (small, large):
        size = f"{path.stat().st_size / MB:.0f} MB"
        for event in ("PreToolUse", "PostToolUse", "UserPromptSubmit"):
            for _ in range(2 * bench.scale):
                bench.start(program, "hook", stdin=bench.payload(path, "Stop"))
            call = bench.payload(path, event, tool_name="Edit", tool_input={"new_string": CODE * 20})
            row(f"{event} hook, {size}", bench.measure(program, "hook", stdin=call, runs=500), true)
    row(f"Stop hook, {size}", bench.measure(program, "hook", stdin=bench.payload(large, "Stop"), before=append))

    middling = transcript(home, "shop", 4 * MB)
    summary = f"<summary>{PROSE * 90}</summary>"
    for event in ("PreCompact", "SessionStart", "PostCompact"):
        call = bench.payload(middling, event, trigger="auto", source="compact", compact_summary=summary)
        row(f"{event} hook, 4 MB, nothing cached", bench.measure(program, "hook", stdin=call, before=forget))

    for path in (small, large, middling):
        path.unlink()
    row("wc -l on a Codex rollout", figures := bench.measure("wc", "-l", rollout(home, 100 * bench.scale * MB)))
    row("check on it, nothing cached", bench.measure(program, "check", before=forget), ("wc", figures[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--peers", type=Path, help="the node_modules/.bin that holds ccstatusline and ccusage")
    parser.add_argument("--scale", type=int, default=1, help="multiplies every size and count")
    args = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv])
    with tempfile.TemporaryDirectory() as home:
        run(Bench(Path(home), args.program.resolve(), args.peers and args.peers.resolve(), args.scale))


if __name__ == "__main__":
    main()
