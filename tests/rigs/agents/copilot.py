"""Copilot CLI's terminal interface, in its offline mode with a provider of its own."""

import json
from pathlib import Path

from scripted import SUMMARY, Json, Scripted, Step, chat_completion


class Rig(Scripted):
    agent = "copilot"
    name = "Copilot CLI"
    trigger = 160_000
    own_tool = "freeboard-{}"

    def __init__(self, client: Path, out: Path) -> None:
        super().__init__(client, out)
        self.config = self.home / ".copilot"
        self.write(".copilot/config.json", {"trustedFolders": [str(self.cwd)]})
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "demo",
            "COPILOT_PROVIDER_BASE_URL": f"{self.api}/v1",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_PROVIDER_MAX_PROMPT_TOKENS": "200000",
        }

    def respond(self, path: str, body: Json) -> str:
        is_summary = "<checkpoint_title>" in json.dumps(body["messages"][-1])
        kind = "compaction" if is_summary else "turn" if body.get("tools") else "other"
        step = self.next_step(kind, body["messages"], f"<overview>{SUMMARY}</overview>")
        return chat_completion(step, bool(body.get("stream")))

    def run(self, tokens: int, command: str) -> Step:
        return Step(tokens, tool="bash", arguments={"command": command, "description": "Run a command"})

    def while_compacting(self) -> list[Step]:
        """The turn goes on while the summary is written. The client logs nothing of it before its next request."""
        return [self.run(161_000, "sleep 2")]

    def start(self, *options: str) -> None:
        # Every other tool asks, so a prompt for one of Freeboard's would stop the script.
        command = [str(self.client), "--allow-tool=shell", "--allow-all-paths", *options]
        self.tmux("new", "-d", "-x", "160", "-y", "50", *command)
        self.wait(lambda: "commands" in self.screen())

    def prompt(self, text: str, *steps: Step) -> None:
        self.script = list(steps)
        self.type(text)

    def quit(self) -> None:
        self.prompt("/exit")
        self.wait(lambda: not self.screen())
