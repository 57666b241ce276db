"""The main job, with nothing stood in for but the model: the real client fills its context and compacts."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

from harness import PANEL, PROGRAM, AppTest
from headless import AMBER, GREEN, GREY, RED, screenshot, until

HERE = Path(__file__).parent
CLIENT = os.environ.get("FREEBOARD_TEST_CLAUDE")
RULE = "Never touch the payments table."


class RealClientTest(AppTest):
    def setUp(self):
        super().setUp()
        if not CLIENT:
            self.assertNotEqual(os.environ.get("CI"), "true", "FREEBOARD_TEST_CLAUDE is not set")
            self.skipTest("set FREEBOARD_TEST_CLAUDE to the real client")
        self.env["CLAUDE_CONFIG_DIR"] = str(self.home / "rig/config")

    def rig(self, scenario):
        command = [
            sys.executable,
            "-B",
            HERE.parent / "rigs/claude-code/run.py",
            CLIENT,
            f"{HERE}/client_scenario.py:{scenario}",
        ]
        return subprocess.Popen([*command, self.home / "rig"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    @contextlib.contextmanager
    def installed(self, scenario):
        """Starts the app once the scenario is ready. Its own checks run when the block ends."""
        with self.rig(scenario) as rig:
            print(PROGRAM, self.config.parent, sep="\n", file=rig.stdin, flush=True)
            self.drive()
            self.assertEqual(rig.stdout.readline(), "ready\n")
            yield rig
            print(file=rig.stdin, flush=True)
        self.assertEqual(rig.returncode, 0)

    def test_a_click_on_the_panel_compacts_an_idle_session_and_keeps_its_draft(self):
        with self.installed("compacted_from_the_panel"):
            panel = self.open_panel()
            panel.shows("Cache cold in")
            self.inspect("compact-offered", PANEL)
            panel.press("Compact")
            panel.shows("Compacting…")
            panel.shows("Compacted.")
            self.inspect("compact-done", PANEL)
            self.tray.turns(GREEN)

    def test_a_busy_session_compacts_when_its_turn_ends_unless_that_is_cancelled(self):
        with self.installed("queued_from_the_window"):
            page = self.page
            page.shows("working", selector="main")
            page.press("Compact", within="Hand off")
            page.shows("Queued")
            screenshot("compact-queued")
            page.press("Cancel")
            page.drops("Queued")
            page.press("Compact", within="Hand off")
            page.shows("Queued", "Compacting…", "Compacted.", timeout=60)
            page.press("Autopilot for this session")
            until(lambda: '"autopilot": true' in self.freeboard("check", "--json").stdout)
            self.inspect("autopilot")

    def test_a_lost_rule_that_is_pinned_turns_to_restored(self):
        with self.installed("pinned_from_the_window") as rig:
            page = self.page
            page.press("Compactions")
            page.press("Pin and send", within=RULE)
            page.shows("the hooks send it")
            page.press("Dismiss", within=RULE)
            page.press("Undo", within=RULE)
            page.shows("the hooks send it")
            print(file=rig.stdin, flush=True)
            self.assertEqual(rig.stdout.readline(), "replied\n")
            page.shows("pinned · restored")
            self.inspect("pin-restored")

    def test_green_amber_red_and_clear_again(self):
        self.start("--background")
        self.tray.turns(GREY)

        with self.rig("scenario") as rig:

            def reply(tokens, colour):
                print(tokens, file=rig.stdin, flush=True)
                self.assertEqual(rig.stdout.readline(), "replied\n")
                self.tray.turns(colour)

            reply(20_000, GREEN)
            reply(300_000, AMBER)
            self.assertIn("Getting close · shop", self.notifications.number(1))
            reply(345_000, RED)
            self.assertIn("Compact now · shop", self.notifications.number(2))
            self.assertIn("of 367k", self.tray.tooltip())
            screenshot("real-client")
            reply(370_000, RED)
            reply(25_000, GREEN)
            # No hooks are installed.
            self.assertIn("Not given back · shop", self.notifications.number(3))
        self.assertEqual(rig.returncode, 0)
        self.tray.turns(GREY)
