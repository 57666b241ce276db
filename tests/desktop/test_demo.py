"""`--demo`. With FREEBOARD_TEST_SHOTS set, this also takes the pictures for the docs."""

import os
import signal

from harness import PANEL, POPOUT, WINDOW, AppTest
from headless import AMBER, GREEN, RED, area, run, screenshot, until, window

OTHERS = [("mobile", "Codex"), ("catalogue", "OpenCode"), ("reports", "Gemini CLI"), ("storefront", "Copilot CLI")]


class DemoTest(AppTest):
    def test_every_state_comes_within_a_minute(self):
        page = self.drive(flags=["--demo"])
        for colour in (GREEN, AMBER, RED, GREEN, AMBER, RED):
            self.tray.turns(colour)
        page.press("billing")
        page.shows("Not given back", "Never write to the invoices table")
        self.notifications.dismiss()
        self.inspect("demo-lost")
        page.press("Read")
        page.shows("Compacted automatically")
        page.choose("Go to", "Compaction 1")
        self.inspect("demo-reader")
        page.press("History")
        page.shows("Every compaction")
        self.inspect("demo-history")
        page.press("shop")
        page.shows("Tests just passed", "Find every use of the cart total")
        self.inspect("demo-context")

        for project, agent in OTHERS:
            page.press(project)
            page.shows(agent, "idle")
        self.inspect("demo-others")

        page.press("docs")
        page.shows("British spelling", "restored")
        run("wmctrl", "-i", "-r", window(WINDOW), "-e", "0,14,46,868,660")
        self.tray.choose("Pop out")
        area(POPOUT)
        run("xdotool", "mousemove", "--window", window(POPOUT), 28, 28, "mousedown", 1, "sleep", 0.3)
        run("xdotool", "mousemove", 1220, 810, "sleep", 0.3, "mouseup", 1)
        self.open_panel().shows("3 sessions need you", "not given back", "Compacted · given back", "Copy /compact")
        self.inspect("demo-panel", PANEL)
        screenshot("demo-overview", (0, 0, 1280, 750))

    def test_it_leaves_nothing_behind(self):
        scratch = self.home / "tmp"
        scratch.mkdir()
        self.env["TMPDIR"] = str(scratch)
        self.start("--demo")
        until(lambda: window(WINDOW) and list(scratch.glob("freeboard-demo-*")))
        os.kill(self.process.pid, signal.SIGINT)
        self.assertEqual(self.process.wait(30), 0)
        self.assertEqual([*scratch.glob("freeboard-demo-*"), *self.config.parent.iterdir()], [])
        self.assertEqual(list(self.claude.rglob("*")), [self.claude / "projects"])
