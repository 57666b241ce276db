"""Gemini CLI's terminal interface, signed in with a dummy API key."""

import json
from pathlib import Path

from scripted import SUMMARY, Json, Scripted, Step

SNAPSHOT = "<state_snapshot>"


class Rig(Scripted):
    agent = "gemini"
    name = "Gemini CLI"
    trigger = 524_288
    own_tool = "mcp_freeboard_{}"

    def __init__(self, client: Path, out: Path) -> None:
        super().__init__(client, out)
        self.config = self.home / ".gemini"
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            # Every other tool asks, so a prompt for one of Freeboard's would stop the script.
            "tools": {"allowed": ["run_shell_command"]},
        }
        self.write(".gemini/settings.json", settings)
        self.write(".gemini/trustedFolders.json", {str(self.cwd): "TRUST_FOLDER"})
        self.env |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.api}

    def respond(self, path: str, body: Json) -> str:
        if "countTokens" in path:
            return json.dumps({"totalTokens": 1000})
        stream = "alt=sse" in path
        is_summary = SNAPSHOT in json.dumps(body.get("systemInstruction"))
        kind = "turn" if stream else "compaction" if is_summary else "other"
        step = self.next_step(kind, body["contents"], f"{SNAPSHOT}{SUMMARY}</state_snapshot>")
        part = {"functionCall": {"name": step.tool, "args": step.arguments}} if step.tool else {"text": step.text}
        usage = {"promptTokenCount": step.tokens, "candidatesTokenCount": 100, "totalTokenCount": step.tokens + 100}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        reply = json.dumps({"candidates": [candidate], "usageMetadata": usage})
        return f"data: {reply}\n\n" if stream else reply

    def run(self, tokens: int, command: str) -> Step:
        return Step(tokens, tool="run_shell_command", arguments={"command": command})

    def start(self, *options: str) -> None:
        command = ["node", str(self.client), "--model", "gemini-3.1-pro-preview", *options]
        self.tmux("new", "-d", "-x", "160", "-y", "50", *command)
        self.wait(self.is_ready)

    def is_ready(self) -> bool:
        screen = self.tmux("capture-pane", "-p")
        return "Type your message" in screen and not any(sign in screen for sign in ("esc to cancel", "Executing Hook"))

    def prompt(self, text: str, *steps: Step) -> None:
        self.wait(self.is_ready)
        self.script = list(steps)
        self.type(text)

    def quit(self) -> None:
        self.prompt("/quit")
        self.wait(lambda: not self.screen())
