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
from collections.abc import Callable, Iterator, Sequence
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
        assert os.waitstatus_to_exitcode(status) in ((0, 1) if {"check", "audit"} & set(words) else (0,)), words
        return (time.perf_counter() - started) * 1000

    def measure(
        self,
        work: str,
        *command: object,
        floor: Sequence[object] = (),
        before: Callable[[], object] = int,
        stdin: Path | None = None,
        runs: int = 21,
    ) -> None:
        """Prints the median time after one run to warm up, and the peak resident size of one more.

        The runs of `floor` alternate with its own, so that both meet the same load on the machine.
        """
        times, floors = [], []
        for _ in range(1 + runs):
            before()
            floors.append(self.start(*floor) if floor else 0)
            times.append(self.start(*command, stdin=stdin))
        before()
        self.start("time", "-f", "%M", "-o", self.home / "peak", *command, stdin=stdin)
        took, least = statistics.median(times[1:]), statistics.median(floors[1:])
        peak = int((self.home / "peak").read_text().split()[-1]) / 1024
        ratio = f"{took / least:7.2f} x {floor[0]} ({least:.2f} ms)" if floor else ""
        print(f"{work:52} {took:9.2f} ms {peak:7.1f} MiB {ratio}", flush=True)

    def payload(self, path: Path, event: str, **fields: object) -> Path:
        common = {"hook_event_name": event, "session_id": path.stem, "transcript_path": str(path)}
        file = self.home / f"{event}.json"
        file.write_text(json.dumps(common | {"cwd": str(self.home / "shop")} | fields))
        return file


def append(path: Path) -> None:
    """Adds a prompt that follows the transcript's last record."""
    with path.open("rb+") as file:
        file.seek(-200_000, os.SEEK_END)
        last = json.loads(file.read().splitlines()[-1])
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        record = {"parentUuid": last["uuid"], "type": "user", "message": {"role": "user", "content": "Go on."}}
        file.write(json.dumps(record | {"uuid": str(uuid.uuid4()), "timestamp": now}).encode() + b"\n")


def forget(bench: Bench) -> None:
    """Removes all that Freeboard has stored, but for its settings."""
    for name in ("cache", "sessions"):
        shutil.rmtree(bench.home / "own" / name, ignore_errors=True)
    (bench.home / "own/freeboard.db").unlink(missing_ok=True)


def checks(bench: Bench, small: Path, large: Path) -> None:
    wc, check = ("wc", "-l", small, large), (bench.program, "check")
    bench.measure("check, nothing cached", *check, floor=wc, before=lambda: forget(bench))
    bench.measure("check, after one appended line", *check, floor=wc, before=lambda: append(large))
    if bench.peers:
        model, workspace = {"id": "claude-opus-5-6", "display_name": "Opus"}, {"current_dir": ".", "project_dir": "."}
        status = bench.payload(large, "Status", model=model, workspace=workspace)
        for name, *words in (["ccstatusline"], ["ccusage", "statusline", "--offline", "--no-cache"]):
            work, peer = f"{name}, after one appended line", bench.peers / name
            bench.measure(work, peer, *words, floor=wc, stdin=status, before=lambda: append(large), runs=3)


def hooks(bench: Bench, megabytes: int) -> None:
    path, hook = transcript(bench.home, "hooks", megabytes * MB), (bench.program, "hook")
    stop = bench.payload(path, "Stop")
    # A hook reads for about a second, and the next goes on from there.
    for _ in range(2 + megabytes // 50):
        bench.start(*hook, stdin=stop)
    for event in ("PreToolUse", "PostToolUse", "UserPromptSubmit"):
        call = bench.payload(path, event, tool_name="Edit", tool_input={"new_string": CODE * 20})
        bench.measure(f"{event} hook, {megabytes} MB", *hook, floor=["true"], stdin=call, runs=500)
    bench.measure(f"Stop hook, {megabytes} MB, one appended line", *hook, stdin=stop, before=lambda: append(path))
    path.unlink()


def compaction(bench: Bench, megabytes: int) -> None:
    path, summary = transcript(bench.home, "hooks", megabytes * MB), f"<summary>{PROSE * 90}</summary>"
    for event in ("PreCompact", "SessionStart", "PostCompact"):
        call = bench.payload(path, event, trigger="auto", source="compact", compact_summary=summary)
        work = f"{event} hook, {megabytes} MB, nothing cached"
        bench.measure(work, bench.program, "hook", stdin=call, before=lambda: forget(bench), runs=7)
    path.unlink()


def run(bench: Bench) -> None:
    for number in range(1_000 * bench.scale):
        old = transcript(bench.home, f"old{number % (50 * bench.scale)}", 20_000 + number)
        os.utime(old, (time.time() - 9 * 86_400,) * 2)
    small, large = (transcript(bench.home, "shop", size * bench.scale * MB) for size in (1, 100))
    bench.start(bench.program, "install", "--autopilot")
    os.sync()
    checks(bench, small, large)
    for path in (small, large):
        path.unlink()
    wc = ("wc", "-l", rollout(bench.home, 100 * bench.scale * MB))
    bench.measure("check on Codex, nothing cached", bench.program, "check", floor=wc, before=lambda: forget(bench))
    if bench.scale == 1:
        for megabytes in (10, 1_000):
            hooks(bench, megabytes)
        for megabytes in (4, 100):
            compaction(bench, megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--peers", type=Path, help="the node_modules/.bin that holds ccstatusline and ccusage")
    parser.add_argument("--scale", type=int, default=1, help="measures only `check`, on so many times as much")
    args = parser.parse_args()
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        os.execvp("unshare", ["unshare", "--net", "--map-root-user", sys.executable, *sys.argv])
    with tempfile.TemporaryDirectory() as home:
        run(Bench(Path(home), args.program.resolve(), args.peers and args.peers.resolve(), args.scale))


if __name__ == "__main__":
    main()
