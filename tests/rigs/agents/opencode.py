"""OpenCode as a server, driven as its terminal interface drives it."""

import json
import subprocess
import threading
import urllib.request
from pathlib import Path
from typing import Any

from scripted import PATIENCE, Json, Scripted, Step, chat_completion

PORT = 4096


class Rig(Scripted):
    agent = "opencode"
    name = "OpenCode"
    trigger = 168_000
    own_tool = "freeboard_{}"

    def __init__(self, client: Path, out: Path) -> None:
        super().__init__(client, out)
        self.config = self.home / ".config/opencode"
        self.toasts: list[str] = []
        # With these two present, OpenCode does not try to install its plugin types at its start.
        (self.config / "node_modules").mkdir(parents=True)
        lock = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        self.write(".config/opencode/package-lock.json", lock)
        (self.home / ".local/share/opencode").mkdir(parents=True)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.api}/v1", "apiKey": "dummy"},
            "models": {"demo": {"limit": {"context": 200_000, "output": 64_000}}},
        }
        settings = {"model": "stub/demo", "enabled_providers": ["stub"], "provider": {"stub": provider}}
        quiet = {"autoupdate": False, "share": "disabled", "lsp": False, "formatter": False}
        self.write(".config/opencode/opencode.json", {**settings, **quiet, "compaction": {"tail_turns": 1}})
        for part in ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            self.env[f"OPENCODE_DISABLE_{part}"] = "1"

    def respond(self, path: str, body: Json) -> str:
        is_title = "title generator" in str(body["messages"][0]["content"])
        kind = "turn" if body.get("tools") else "other" if is_title else "compaction"
        return chat_completion(self.next_step(kind, body["messages"]), stream=True)

    def run(self, tokens: int, command: str) -> Step:
        return Step(tokens, tool="bash", arguments={"command": command})

    def start(self) -> None:
        command = [str(self.client), "serve", "--hostname", "127.0.0.1", "--port", str(PORT)]
        self.process = subprocess.Popen(command, cwd=self.cwd, env=self.env, stdout=subprocess.PIPE)
        assert self.process.stdout and any(b"listening" in line for line in self.process.stdout)
        self.new_session()
        events = urllib.request.urlopen(f"http://127.0.0.1:{PORT}/event")
        threading.Thread(target=self.hear_toasts, args=[events], daemon=True).start()

    def hear_toasts(self, events: Any) -> None:
        for line in events:
            if b"tui.toast.show" in line:
                self.toasts.append(json.loads(line.removeprefix(b"data:"))["properties"]["message"])

    def screen(self) -> str:
        return "\n".join(self.toasts)

    def new_session(self) -> None:
        self.session = self.http("/session", {})["id"]

    def quit(self) -> None:
        self.process.kill()
        self.process.wait()

    def http(self, path: str, body: Json | None = None) -> Any:
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{PORT}{path}", data, {"Content-Type": "application/json"})
        with urllib.request.urlopen(request, timeout=PATIENCE) as answer:
            return json.load(answer)

    def prompt(self, text: str, *steps: Step) -> None:
        self.script = list(steps)
        self.http(f"/session/{self.session}/message", {"parts": [{"type": "text", "text": text}]})
