"""What the rigs share: a scratch home, an API that follows a script, and a terminal."""

import json
import os
import subprocess
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

Json = dict[str, Any]
SUMMARY = "The shop is getting discount codes."
# In seconds.
PATIENCE = 60


@dataclass
class Step:
    """One reply: the size of its context, and either words or a tool call."""

    tokens: int
    text: str = "Done."
    tool: str | None = None
    arguments: Json = field(default_factory=dict)


@dataclass
class Request:
    """One request to the model. Its kind is `turn`, `compaction` or `other`."""

    kind: str
    messages: list[Json]

    @property
    def text(self) -> str:
        return json.dumps(self.messages, ensure_ascii=False)


class Scripted:
    """A client's surroundings. A rig adds `start`, `prompt` and `respond`."""

    def __init__(self, client: Path, out: Path) -> None:
        self.client = client
        self.out = out
        self.home = out / "home"
        self.cwd = out / "shop"
        for folder in (self.home, self.cwd):
            folder.mkdir(parents=True)
        self.script: list[Step] = []
        self.requests: list[Request] = []
        self.env = {"PATH": os.environ["PATH"], "HOME": str(self.home), "TERM": "xterm-256color", "LANG": "C.UTF-8"}
        # Freeboard is to ask neither the desktop nor the managed settings of whoever runs this.
        self.env |= {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "FREEBOARD_SYSTEM_ROOT": str(out / "system")}
        rig = self

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, format: str, *args: Any) -> None:
                pass

            def do_POST(self) -> None:
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                reply = rig.respond(self.path, body)
                self.send_response(200)
                self.send_header("Content-Type", "text/event-stream" if reply[:5] == "data:" else "application/json")
                self.end_headers()
                self.wfile.write(reply.encode())

        api = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=api.serve_forever, daemon=True).start()
        self.api = f"http://127.0.0.1:{api.server_port}"

    def respond(self, path: str, body: Json) -> str:
        raise NotImplementedError

    def next_step(self, kind: str, messages: list[Json], summary: str = SUMMARY) -> Step:
        """Logs a request, and gives its reply."""
        with (self.out / "requests.jsonl").open("a") as log:
            print(json.dumps({"kind": kind, "messages": messages}), file=log)
        self.requests.append(Request(kind, messages))
        if kind != "turn":
            return Step(7777, summary if kind == "compaction" else "Discount codes")
        return self.script.pop(0) if self.script else Step(1000, "The script has ended.")

    def while_compacting(self) -> list[Step]:
        """The replies that the client asks for between reaching its trigger and having the summary."""
        return []

    def sent(self, kind: str) -> list[Request]:
        return [request for request in self.requests if request.kind == kind]

    def write(self, path: str, value: Json) -> None:
        """Writes a JSON file in the home folder."""
        (self.home / path).parent.mkdir(parents=True, exist_ok=True)
        (self.home / path).write_text(json.dumps(value, indent=2))

    def tmux(self, *args: str) -> str:
        command = ["tmux", "-S", str(self.out / "tmux"), *args]
        return subprocess.run(command, env=self.env, cwd=self.cwd, capture_output=True, text=True, check=False).stdout

    def screen(self) -> str:
        """All that the user has been shown."""
        return self.tmux("capture-pane", "-p", "-J", "-S", "-")

    def wait(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, f"waited in vain, with this on the screen:\n{self.screen()}"
            time.sleep(0.2)

    def type(self, text: str) -> None:
        """Types a line and sends it. A terminal client takes an Enter that comes at once for part of a paste."""
        shown = self.screen().count(text)
        self.tmux("send-keys", "-l", text)
        self.wait(lambda: self.screen().count(text) > shown)
        time.sleep(0.3)
        self.tmux("send-keys", "Enter")


def chat_completion(step: Step, stream: bool) -> str:
    """A reply of a chat-completions API, 100 of whose tokens are output."""
    message: Json = {"role": "assistant", "content": step.text}
    if step.tool:
        function = {"name": step.tool, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": f"call_{os.urandom(4).hex()}", "type": "function", "function": function}
        message = {"role": "assistant", "tool_calls": [call]}
    usage = {"prompt_tokens": step.tokens - 100, "completion_tokens": 100, "total_tokens": step.tokens}
    finish = "tool_calls" if step.tool else "stop"
    choice = {"index": 0, "delta" if stream else "message": message, "finish_reason": finish}
    reply = json.dumps({"id": os.urandom(4).hex(), "model": "demo", "choices": [choice], "usage": usage})
    return f"data: {reply}\n\ndata: [DONE]\n\n" if stream else reply
