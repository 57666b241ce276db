"""The first run, Settings and History."""

import json
import shutil
import tomllib
from pathlib import Path

from harness import PANEL, POPOUT, TRAY, WINDOW, AppTest
from headless import AMBER, GREEN, area, until, window
from transcripts import CLOSE, FINE, Session


class SettingsTest(AppTest):
    def test_the_first_run_offers_hooks_login_and_the_popout_once(self):
        self.session("shop", "Codes", FINE)
        settings = self.claude / "settings.json"
        settings.write_text('{"theme": "dark"}\n')
        page = self.drive(flags=[])
        page.shows("Welcome", "1 recent session found", "shop Codes", "Not installed")
        self.inspect("welcome")
        page.press("Install hooks")
        page.shows('"PreCompact"', selector="dialog")
        self.inspect("welcome-hooks")
        self.assertNotIn("hooks", settings.read_text())
        page.press("Install")
        page.shows("Claude Code: Installed")
        self.assertEqual(list(json.loads(settings.read_text())), ["theme", "hooks"])

        page.press("Launch at login")
        until((self.home / ".config/autostart/Freeboard.desktop").exists)
        page.press("Put on PATH")
        page.shows("Open a new terminal")
        self.assertEqual((self.home / ".local/bin/freeboard").resolve(), Path(TRAY).with_name("freeboard"))
        page.press("Popout")
        area(POPOUT)
        page.press("Done")
        page.shows("Compacts at 367k")

        self.stop()
        self.start()
        area(POPOUT)
        self.tray.turns(GREEN)
        self.assertFalse(window(WINDOW))

    def test_a_setting_applies_at_once_and_the_file_keeps_its_comments(self):
        self.session("shop", "Codes", 250_000)
        self.config.write_text("# mine\n[thresholds]\nwarning = 80 # why\n")
        page = self.drive(dark=True)
        page.press("Settings")
        page.shows("Getting close from")
        self.inspect("settings")
        page.enter("Getting close from", "60")
        self.tray.turns(AMBER)
        self.assertEqual(self.config.read_text(), "# mine\n[thresholds]\nwarning = 60 # why\n")
        page.enter("Getting close from", "160")
        page.shows("from 1 to 100", selector="[role=alert]")
        self.assertIn("warning = 60", self.config.read_text())
        page.press("Steer the summary")
        until(lambda: "steer = false" in self.config.read_text())
        page.press("Send a test")
        until(lambda: any("Notifications work" in call for call in self.notifications.sent()))
        self.notifications.dismiss()

        Session(self.home / "my wörk", self.home / "billing", "Webhooks").say("Begin.").grow(FINE)
        page.enter("Another folder", "~/my wörk")
        page.shows("billing Webhooks", selector="nav")
        page.press("Remove ~/my wörk")
        page.drops("Webhooks", selector="nav")

        self.config.write_text("[thresholds]\nwarning = \n")
        page.shows("line 2", selector=".view [role=alert]")
        self.config.write_text("")
        self.tray.turns(GREEN)
        page.shows("Getting close from")

    def test_the_trigger_and_single_signals_are_set_without_the_file(self):
        self.session("shop", "Codes", 250_000)
        page = self.drive()
        page.press("Settings")
        page.enter("The agent compacts at", "300000")
        self.tray.turns(AMBER)
        self.inspect("settings-limits")
        page.enter("The agent compacts at", "")
        self.tray.turns(GREEN)
        page.press("Work moves to other folders")
        until(lambda: tomllib.loads(self.config.read_text())["advice"]["signals"] == {"new_area": True})
        self.inspect("settings-signals")

    def test_broken_hooks_are_shown_and_mended(self):
        self.session("shop", "Codes", FINE)
        hook = {"hooks": [{"type": "command", "command": f"{self.home}/gone/freeboard hook"}]}
        (self.claude / "settings.json").write_text(json.dumps({"hooks": {"Stop": [hook]}}))
        self.drive()
        page = self.open_panel()
        page.shows("The hooks are broken", "which has moved")
        self.inspect("panel-hooks", PANEL)
        page.press("Mend")
        until(lambda: not window(PANEL))
        page.switch("main").press("Mend hooks")
        page.press("Install")
        page.drops("The hooks are broken")
        page.press("Check the set-up")
        page.shows("Claude Code hooks Fine", selector="dialog")
        self.inspect("doctor")
        page.press("Close")
        page.press("Remove hooks")
        page.press("Remove")
        page.shows("Not installed")

    def test_history_is_filled_outlives_transcripts_and_can_be_deleted(self):
        for number in range(12):
            session = self.session("shop" if number % 3 else "docs", "Work", CLOSE).reply(368_000)
            session.compact("The user said to begin and then to carry on with the work.").reply(30_000).save()
        page = self.drive()
        page.press("History")
        page.shows("Compactions 12 12 automatic", "12 of 12 sessions were compacted", "Start a new session")
        self.inspect("history")
        page.choose("Project", "docs")
        page.shows("Compactions 4 4 automatic", "No alerts")

        page.press("Set the limits")
        page.enter("Warn when compacted sessions", "100")
        until(lambda: "compacted_percent = 100" in self.config.read_text())
        shutil.rmtree(self.claude / "projects")
        page.press("History")
        page.shows("Compactions 12")
        self.assertNotIn("12 of 12 sessions", page.text())

        page.press("Settings")
        page.press("Delete history")
        page.press("Delete")
        until(lambda: not page.text("dialog"))
        page.press("History")
        page.shows("No compactions yet")
