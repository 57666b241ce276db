"""The first run, and Settings."""

import json
import shutil
import subprocess
import tomllib

from harness import PANEL, POPOUT, PROGRAM, WINDOW, AppTest
from headless import AMBER, GREEN, area, until, window
from transcripts import FINE, Session

TAB = "\ue004"


class SettingsTest(AppTest):
    def test_the_first_run_offers_hooks_login_and_the_popout_once(self):
        self.session("shop", "Codes", FINE)
        settings = self.claude / "settings.json"
        settings.write_text('{"theme": "dark"}\n')
        page = self.drive(flags=[])
        page.shows("Welcome", "1 recent session found", "shop Codes", "Not installed")
        self.inspect("welcome")
        page.press("Install hooks")
        page.shows("settings.json", "skills/freeboard", "Restart any session", selector="dialog")
        self.inspect("welcome-hooks")
        page.press("The lines that change")
        page.shows('"PreCompact"', selector="dialog")
        self.assertNotIn("hooks", settings.read_text())
        page.press("Install")
        page.shows("Claude Code: Installed")
        self.assertEqual(list(json.loads(settings.read_text())), ["theme", "hooks"])

        page.press("Autopilot")
        until(lambda: tomllib.loads(self.config.read_text()).get("autopilot") == {"enabled": True})
        page.press("Launch at login")
        until((self.home / ".config/autostart/Freeboard.desktop").exists)
        page.press("Put on PATH")
        page.shows("Open a new terminal")
        self.assertEqual((self.home / ".local/bin/freeboard").resolve(), PROGRAM)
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
        page.shows("line 2", "earlier settings are in force", selector="[aria-label=Problems]")
        self.config.write_text("")
        self.tray.turns(GREEN)
        page.shows("Getting close from")

    def test_the_trigger_and_single_signals_are_set_without_the_file(self):
        self.session("shop", "Codes", 250_000)
        page = self.drive()
        page.press("Settings")
        page.on(page.find("Context window"), "value", {"text": f"200k{TAB}"})
        page.shows("“200k” was not saved: expected a number", selector="[role=alert]")
        self.inspect("settings-not-a-number")
        page.on(page.find("The agent compacts at"), "value", {"text": f"300,000{TAB}"})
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

    def test_a_field_shows_what_is_saved_and_a_pair_is_checked_together(self):
        self.config.write_text("chek_minutes = 3\n[thresholds]\nwarning = 50\ncritical = 55\n")
        page = self.drive()
        page.press("Settings")
        page.shows("It is ignored, and the other settings apply")
        page.enter("Getting close from", "85")
        page.shows("85 was not saved: it is above the critical level, 55.")
        until(lambda: page.value("Getting close from") == "50")
        self.inspect("settings-refused")
        page.enter("Compact now from", "95")
        until(lambda: [page.value("Getting close from"), page.value("Compact now from")] == ["85", "95"])
        self.assertEqual(tomllib.loads(self.config.read_text())["thresholds"], {"warning": 85, "critical": 95})
        page.drops("was not saved")

        for label, typed, words in [
            ("Keep each on screen for", "-1", "expected a whole number that is not negative"),
            ("Tools that count", "Edit, Write", "such as Edit|Write"),
            ("Warn when failed audits pass", "40", "above the critical level, 25"),
        ]:
            page.enter(label, typed)
            field = page.find(label)
            page.shows(words, selector=f"[id='{page.script('return arguments[0].id', field)}-help']")
        self.config.write_text("[thresholds]\nwarning = 60\n")
        until(lambda: page.value("Getting close from") == "60")
        page.drops("was not saved")

        page.enter("Compact now from", "9")
        page.shows("9 was not saved")
        page.enter("Getting close from", "")
        until(lambda: page.value("Getting close from") == "80")
        self.assertEqual(page.value("Compact now from"), "90")
        self.config.write_text("[thresholds\n")
        page.shows("unclosed table")
        page.enter("Getting close from", "70")
        page.shows("70 was not saved: mend the file first: line 1, [thresholds: unclosed table")

    def test_a_wrong_folder_is_questioned_and_each_account_gets_the_hooks(self):
        second = self.home / "work/.claude"
        Session(second, self.home / "billing", "Webhooks").say("Begin.").grow(FINE)
        page = self.drive()
        page.press("Settings")
        page.enter("Another folder", "~/.claude/projects")
        page.shows("That is not an agent's folder. Freeboard already looks in")
        page.enter("Another folder", "~/work")
        page.shows(f"There is one at {second}")
        self.inspect("settings-folder")
        page.press("Add that one")
        page.shows("billing Webhooks", selector="nav")
        for folder, words in [
            ("~/.claude", "already looks in that folder"),
            ("~/log", "That is a file"),
            (f"{second}/", "already looks in that folder"),
        ]:
            page.enter("Another folder", folder)
            page.shows(words, selector="[role=alert]")
        self.assertNotIn("Add anyway", page.text())
        page.shows(f"Not installed. {second}/settings.json")
        page.press("Install hooks")
        page.press("Install")
        page.shows(f"Installed. {self.claude}/settings.json", f"Installed. {second}/settings.json")
        self.inspect("settings-accounts")

    def test_the_hooks_have_one_status_that_follows_their_files(self):
        program = self.home / "bin/freeboard"
        program.parent.mkdir()
        shutil.copy(PROGRAM, program)
        subprocess.run([program, "install"], env=self.env, check=True, capture_output=True)
        settings = self.claude / "settings.json"
        sound = settings.read_text()
        page = self.drive()
        page.press("Settings")

        def is_fine():
            page.shows("Claude Code: Installed.")
            page.drops("The hooks are broken")

        def is_broken(why):
            page.shows(why, selector="[aria-label=Problems]")
            page.shows(why, selector=".view")
            self.assertNotIn("Mend hooks", page.text())

        is_fine()
        settings.write_text(sound + "}")
        is_broken("No hook in this file runs")
        settings.write_text(json.dumps(json.loads(sound) | {"disableAllHooks": True}))
        is_broken("disableAllHooks")
        settings.write_text(sound)
        is_fine()
        program.chmod(0o644)
        is_broken("is not executable")
        program.chmod(0o755)
        is_fine()

    def test_a_file_that_cannot_be_used_says_that_defaults_are_in_force_until_it_is_mended(self):
        self.config.write_text("[thresholds\n")
        page = self.drive()
        page.shows("The settings have a mistake", "default", selector="[aria-label=Problems]")
        self.config.unlink()
        self.config.mkdir()
        page.shows("not a file", selector="[aria-label=Problems]")
        self.config.rmdir()
        self.config.write_text('roots = [\n  "~/.claude", # mine\n]\n')
        page.drops("The settings have a mistake")

        Session(self.home / "work", self.home / "billing", "Webhooks").say("Begin.").grow(FINE)
        page.press("Settings")
        page.enter("Another folder", "~/work")
        page.shows("billing Webhooks", selector="nav")
        self.assertIn('"~/.claude", # mine', self.config.read_text())

    def test_a_double_click_installs_once(self):
        (self.claude / "settings.json").write_text("{}")
        page = self.drive()
        page.press("Settings")
        page.press("Install hooks")
        page.double_click("Install")
        page.shows("Claude Code: Installed")
        self.assertEqual((page.text("[role=alert]"), page.text("dialog")), ("", ""))
        self.assertEqual(len(list(self.home.rglob("*-settings.json"))), 1)
