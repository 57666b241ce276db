"""The main job, with nothing stood in for but the model: the real client fills its context and compacts."""

import os
import subprocess
import sys
from pathlib import Path

from harness import AppTest
from headless import AMBER, GREEN, GREY, RED, screenshot

HERE = Path(__file__).parent
CLIENT = os.environ.get("FREEBOARD_TEST_CLAUDE")


class RealClientTest(AppTest):
    def test_green_amber_red_and_clear_again(self):
        if not CLIENT:
            self.assertNotEqual(os.environ.get("CI"), "true", "FREEBOARD_TEST_CLAUDE is not set")
            self.skipTest("set FREEBOARD_TEST_CLAUDE to the real client")
        out = self.home / "rig"
        self.env["CLAUDE_CONFIG_DIR"] = str(out / "config")
        self.start("--background")
        self.tray.turns(GREY)

        command = [sys.executable, "-B", HERE.parent / "rigs/claude-code/run.py", CLIENT, HERE / "client_scenario.py"]
        with subprocess.Popen([*command, out], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rig:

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
            self.assertEqual(len(self.notifications.sent()), 2)
        self.assertEqual(rig.returncode, 0)
        self.tray.turns(GREY)
