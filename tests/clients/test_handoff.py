import unittest
from pathlib import Path

from harness import client, play


class Handoff(unittest.TestCase):
    def test_it_goes_from_claude_code_to_codex_and_back_across_worktrees(self):
        command = Path(client("FREEBOARD_TEST_CODEX")).resolve()
        packages = next(folder for folder in command.parents if folder.name == "node_modules")
        codex = next(packages.glob("**/vendor/*-linux-musl/bin/codex"))
        play("claude-code", "FREEBOARD_TEST_CLAUDE", "handoff_scenarios.py", "there_and_back", codex=codex)

    def test_the_slash_command_gives_it_after_a_clear(self):
        play("claude-code", "FREEBOARD_TEST_CLAUDE", "handoff_scenarios.py", "slash_command")
