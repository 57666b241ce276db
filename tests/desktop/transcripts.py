"""Writes Claude Code sessions, in the shapes of tests/recordings."""

import json
import os
import time
import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path

FINE, CLOSE, FULL = 100_000, 300_000, 345_000  # against the default model's trigger of 367,000


class Session:
    def __init__(self, config, cwd, title=None, branch="main", entrypoint="cli", age=timedelta()):
        self.id, self.parent, self.config, self.cwd = str(uuid.uuid4()), None, config, cwd
        self.age = age
        self.path = config / "projects" / str(cwd).replace("/", "-") / f"{self.id}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.common = {"sessionId": self.id, "cwd": str(cwd), "gitBranch": branch, "entrypoint": entrypoint}
        self.lines = [{"type": "ai-title", "aiTitle": title, "sessionId": self.id}] if title else []

    def add(self, **record):
        stamp = {
            "uuid": str(uuid.uuid4()),
            "timestamp": (datetime.now(UTC) - self.age).isoformat().replace("+00:00", "Z"),
        }
        self.lines.append({"parentUuid": self.parent, "isSidechain": False, "version": "2.1.358"})
        self.lines[-1] |= record | stamp | self.common
        self.parent = stamp["uuid"]
        return self

    def say(self, text):
        return self.add(type="user", message={"role": "user", "content": text}, origin={"kind": "human"})

    def reply(self, tokens, text="Done.", block=None):
        usage = {"input_tokens": 10, "cache_read_input_tokens": tokens - 110, "output_tokens": 100}
        message = {"id": f"msg_{uuid.uuid4().hex}", "role": "assistant", "model": "claude-opus-5-6", "usage": usage}
        content = [block or {"type": "text", "text": text}]
        ending = "tool_use" if block else "end_turn"
        return self.add(type="assistant", message=message | {"content": content, "stop_reason": ending})

    def tool(self, tokens, name, arguments, output):
        call = f"toolu_{uuid.uuid4().hex}"
        self.reply(tokens, block={"type": "tool_use", "id": call, "name": name, "input": arguments})
        result = {"type": "tool_result", "tool_use_id": call, "content": output}
        return self.add(type="user", message={"role": "user", "content": [result]})

    def compact(self, summary):
        metadata = {"trigger": "auto", "preTokens": 368_000, "postTokens": 3_000}
        before, self.parent = self.parent, None
        self.add(type="system", subtype="compact_boundary", logicalParentUuid=before, compactMetadata=metadata)
        text = f"This session is being continued from a previous conversation.\n\nSummary:\n{summary}"
        return self.add(type="user", isCompactSummary=True, message={"role": "user", "content": text})

    def save(self):
        with self.path.open("a") as file:
            file.write("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in self.lines))
        if self.age:
            os.utime(self.path, (time.time() - self.age.total_seconds(),) * 2)
        self.lines = []
        return self

    def grow(self, tokens):
        """A long run of tool calls that is still going, so that no forecast or advice adds to the thresholds."""
        return self.tool(tokens, "Bash", {"command": f"make step{tokens}"}, "ok").save()

    def register(self, status, pid=None):
        """Lists the session as run by a process: this one, unless another is named."""
        pid = pid or os.getpid()
        started = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[19]
        entry = {"pid": pid, "sessionId": self.id, "cwd": str(self.cwd), "procStart": started, "status": status}
        (self.config / "sessions").mkdir(exist_ok=True)
        (self.config / "sessions" / f"{pid}-{self.id}.json").write_text(json.dumps(entry | {"kind": "interactive"}))
        return self
