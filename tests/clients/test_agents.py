"""The real OpenCode, Gemini CLI and Copilot CLI with Freeboard installed, each against its scripted API."""

import unittest

from harness import play


class Agents(unittest.TestCase):
    def test_opencode(self):
        play("agents", "FREEBOARD_TEST_OPENCODE", "agent_scenarios.py", "opencode", options=["opencode"])

    def test_gemini_cli(self):
        play("agents", "FREEBOARD_TEST_GEMINI", "agent_scenarios.py", "gemini", options=["gemini"])

    def test_copilot_cli(self):
        play("agents", "FREEBOARD_TEST_COPILOT", "agent_scenarios.py", "copilot", options=["copilot"])
