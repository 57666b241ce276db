#!/usr/bin/env python3
"""Measures the hooks that OpenCode, Gemini CLI and Copilot CLI run for every request, on sessions of 100 MB.

Before each run the session grows by one step, as it does between two requests. Needs Linux and GNU time.
"""

import argparse
import itertools
import json
import os
import random
import sqlite3
import subprocess
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path

from speed import MB, PROSE, Bench, Json, forget, output

RECORDINGS = Path(__file__).parents[1] / "tests/recordings"
STEPS_A_TURN = 8
SUMMARY = f"<state_snapshot>{PROSE * 90}</state_snapshot>"
ACKNOWLEDGEMENT = "Got it. Thanks for the additional context!"


class Session:
    """A generated session with outputs shaped like the public corpus's. Each agent's subclass writes its records."""

    agent = ""
    trigger = 0

    def __init__(self, home: Path, name: str) -> None:
        self.home = home
        self.cwd = home / name
        self.id = str(uuid.uuid5(uuid.NAMESPACE_URL, f"{self.agent} {name}"))
        self.chance = random.Random(self.id)
        self.numbers = itertools.count()
        self.tokens = 20_000
        self.size = 0
        self.clock = time.time()

    def prompt(self, text: str) -> None:
        raise NotImplementedError

    def reply(self, text: str, result: str | None) -> None:
        """The agent's words, and a command with this result."""
        raise NotImplementedError

    def compact(self) -> None:
        raise NotImplementedError

    def save(self) -> None:
        raise NotImplementedError

    def step(self) -> None:
        result = output(self.chance)
        self.tokens += 100 + len(result) // 4
        self.reply(PROSE, result)

    def grow(self, size: int) -> None:
        while self.size < size:
            self.prompt(f"Now fix the rounding in module {self.chance.randrange(99)}.")
            for _ in range(STEPS_A_TURN):
                self.step()
            self.reply(PROSE * 6, None)
            if self.tokens > self.trigger:
                self.compact()
                self.tokens = 25_000
        self.save()


class Log(Session):
    """A session that is a file of JSON lines."""

    path: Path

    def begin(self, path: Path) -> None:
        self.path = path
        self.lines: list[str] = []
        path.parent.mkdir(parents=True, exist_ok=True)

    def add(self, record: Json) -> None:
        self.lines.append(json.dumps(record, separators=(",", ":")) + "\n")
        self.size += len(self.lines[-1])

    def now(self) -> str:
        return datetime.fromtimestamp(self.clock, UTC).isoformat(timespec="milliseconds")

    def save(self) -> None:
        with self.path.open("a") as file:
            file.writelines(self.lines)
        self.lines.clear()


class Gemini(Log):
    agent = "gemini"
    trigger = 524_288

    def __init__(self, home: Path, name: str) -> None:
        super().__init__(home, name)
        self.begin(home / f".gemini/tmp/{name}/chats/session-2026-12-31T08-45-{self.id[:8]}.jsonl")
        (home / f".gemini/tmp/{name}/.project_root").write_text(str(self.cwd))
        self.add({"sessionId": self.id, "kind": "main"})

    def message(self, kind: str, content: object) -> Json:
        return {"id": f"m{next(self.numbers)}", "timestamp": self.now(), "type": kind, "content": content}

    def say(self, message: Json) -> None:
        self.add(message)
        self.add({"$set": {"lastUpdated": self.now()}})

    def prompt(self, text: str) -> None:
        self.say(self.message("user", [{"text": text}]))

    def reply(self, text: str, result: str | None) -> None:
        reply = self.message("gemini", text) | {"tokens": {"input": self.tokens}, "model": "gemini-3.1-pro-preview"}
        self.say(reply)
        if result is not None:
            call = {"id": reply["id"], "name": "run_shell_command", "args": {"command": "cargo test"}}
            parts = [{"functionResponse": {"response": {"output": f"Output: {result}"}}}]
            self.add(reply | {"toolCalls": [call | {"status": "scheduled"}]})
            self.add(reply | {"toolCalls": [call | {"status": "success", "result": parts}]})
            self.say(self.message("user", parts))

    def compact(self) -> None:
        self.add({"$set": {"sessionId": self.id}})
        self.add(self.message("user", [{"text": SUMMARY}]))
        self.say(self.message("gemini", [{"text": ACKNOWLEDGEMENT}]))
        self.say(self.message("info", "Context compressed from 50% to 2%."))

    def request(self) -> Json:
        """The payload holds all the words in the context, about 250 kB of them here."""
        texts = [SUMMARY, ACKNOWLEDGEMENT, *[PROSE * 6] * 400]
        roles = itertools.cycle(["user", "model"])
        messages = [{"role": role, "content": text} for role, text in zip(roles, texts, strict=False)]
        common = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.cwd)}
        return common | {"hook_event_name": "BeforeModel", "llm_request": {"messages": messages}}


class Copilot(Log):
    agent = "copilot"
    trigger = 160_000

    def __init__(self, home: Path, name: str) -> None:
        super().__init__(home, name)
        self.begin(home / f".copilot/session-state/{self.id}/events.jsonl")
        self.event("session.start", context={"cwd": str(self.cwd)}, copilotVersion="1.0.102")

    def event(self, kind: str, **data: object) -> None:
        self.add({"type": kind, "data": data, "id": f"e{next(self.numbers)}", "timestamp": self.now()})

    def prompt(self, text: str) -> None:
        self.event("user.message", content=text)

    def reply(self, text: str, result: str | None) -> None:
        self.event(
            "session.usage_record", usage={"model": "demo", "inputTokens": self.tokens, "maxPromptTokens": 200_000}
        )
        self.event("assistant.message", content=text, turnId="0", toolRequests=[] if result is None else [{}])
        if result is not None:
            call = f"c{next(self.numbers)}"
            self.event("tool.execution_start", toolCallId=call, toolName="bash", arguments={"command": "cargo test"})
            self.event("tool.execution_complete", toolCallId=call, success=True, result={"content": result})

    def compact(self) -> None:
        self.event("session.compaction_complete", success=True, trigger="threshold", summaryContent=SUMMARY)

    def request(self) -> Json:
        return {"sessionId": self.id, "cwd": str(self.cwd), "toolName": "bash", "toolArgs": {"command": "cargo test"}}


class OpenCode(Session):
    agent = "opencode"
    trigger = 168_000

    def __init__(self, home: Path, name: str, database: sqlite3.Connection) -> None:
        super().__init__(home, name)
        self.id = f"ses_{self.id.replace('-', '')}"
        self.database = database
        self.summary = 0

    @staticmethod
    def open_database(home: Path) -> sqlite3.Connection:
        """A database with the client's own tables, which stays open as the client's does."""
        (home / ".local/share/opencode").mkdir(parents=True)
        database = sqlite3.connect(home / ".local/share/opencode/opencode.db")
        database.executescript("PRAGMA journal_mode = WAL;" + (RECORDINGS / "opencode/auto/opencode.sql").read_text())
        database.executescript("DELETE FROM part; DELETE FROM message; DELETE FROM session;")
        return database

    def message(self, message: Json, *parts: Json) -> int:
        number = next(self.numbers)
        at = int(self.clock * 1000) + number
        name = f"{self.id}{number:08}"
        data = json.dumps(message | {"time": {"created": at, "completed": at}}, separators=(",", ":"))
        self.database.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", (name, self.id, at, at, data))
        for index, part in enumerate(parts):
            text = json.dumps(part, separators=(",", ":"))
            row = (f"{name}-{index}", name, self.id, at, at, text)
            self.database.execute("INSERT INTO part VALUES (?, ?, ?, ?, ?, ?)", row)
            self.size += len(text)
        self.size += len(data)
        return at

    def prompt(self, text: str) -> None:
        self.message({"role": "user"}, {"type": "text", "text": text})

    def assistant(self) -> Json:
        model = {"providerID": "stub", "modelID": "demo"}
        return {"role": "assistant", "tokens": {"input": self.tokens}, "finish": "stop"} | model

    def reply(self, text: str, result: str | None) -> None:
        parts: list[Json] = [{"type": "step-start"}, {"type": "text", "text": text}]
        if result is not None:
            state = {"status": "completed", "input": {"command": "cargo test"}, "output": result}
            state |= {"metadata": {"output": result, "exit": 0}}
            parts.append({"type": "tool", "tool": "bash", "callID": f"c{self.size}", "state": state})
        self.message(self.assistant(), *parts, {"type": "step-finish"})

    def compact(self) -> None:
        self.summary = self.message(self.assistant() | {"summary": True}, {"type": "text", "text": SUMMARY})

    def save(self) -> None:
        columns = "id, project_id, slug, directory, title, version, time_created, time_updated"
        at = int(self.clock * 1000)
        row = (self.id, str(self.cwd), self.cwd.name, at, at)
        self.database.execute(f"REPLACE INTO session ({columns}) VALUES (?, 'global', '', ?, ?, '1.19.5', ?, ?)", row)
        self.database.commit()

    def request(self) -> Json:
        return {"event": "request", "session": self.id, "cwd": str(self.cwd), "summary": self.summary}


def populate(home: Path, old: int, live: int) -> sqlite3.Connection:
    """So many month-old and recent sessions of each of the three agents. It gives OpenCode's database."""
    database = OpenCode.open_database(home)
    database.execute("PRAGMA synchronous = OFF")
    for number in range(old + live):
        name = f"work{number}"
        for session in (Gemini(home, name), Copilot(home, name), OpenCode(home, name, database)):
            session.clock -= 30 * 86_400 if number < old else 60
            session.grow(session.size + 1)
            if isinstance(session, Log):
                for path in (session.path, session.path.parent):
                    os.utime(path, (session.clock, session.clock))
    return database


def measure(bench: Bench, session: Gemini | Copilot | OpenCode, *arguments: str) -> None:
    session.clock -= 3_600
    session.grow(100 * MB)
    payload = bench.home / "request.json"
    payload.write_text(json.dumps(session.request()))
    hook = [str(bench.program), "hook", "--from", "plugin", "--agent", session.agent, *arguments]
    # A hook reads for about a second, and the next goes on from there.
    for _ in range(8):
        bench.start(*hook, stdin=payload)
    env = {"HOME": str(bench.home), "FREEBOARD_HOME": str(bench.home / "own")}
    answer = subprocess.run(hook, input=payload.read_bytes(), env=env, capture_output=True, check=True).stdout
    assert isinstance(session, Copilot) or b"[Freeboard record]" in answer

    def grow() -> None:
        session.step()
        session.save()

    work = f"{session.agent}: the hook of each request, 100 MB"
    bench.measure(work, *hook, floor=["true"], stdin=payload, before=grow, runs=200)
    if isinstance(session, OpenCode):
        payload.write_text(json.dumps(session.request() | {"event": "after_tool", "tool": "bash"}))
        work = "opencode: the hook after each tool, 100 MB"
        bench.measure(work, *hook, floor=["true"], stdin=payload, before=grow, runs=200)
    name = getattr(session, "path", session.id)
    bench.measure(
        f"{session.agent}: explain, nothing cached", bench.program, "explain", name, before=lambda: forget(bench)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    program = parser.parse_args().program.resolve()
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        bench = Bench(home, program, None, 1)
        database = populate(home, old=1_000, live=0)
        bench.measure("check, 1,000 old sessions of each agent", program, "check")
        measure(bench, OpenCode(home, "shop", database))
        measure(bench, Gemini(home, "shop"))
        measure(bench, Copilot(home, "shop"), "--event", "preToolUse")


if __name__ == "__main__":
    main()
