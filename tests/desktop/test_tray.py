"""The icon, its menu and notifications, with no window open."""

import shutil
import subprocess

from harness import PANEL, TRAY, WINDOW, AppTest
from headless import AMBER, GREEN, GREY, RED, at_rest, click, picture, screenshot, until, window
from transcripts import CLOSE, FINE, FULL


class TrayTest(AppTest):
    def test_the_icon_follows_the_worst_session_and_each_crossing_is_told_once(self):
        self.start("--background")
        self.tray.turns(GREY)
        shop = self.session("shop", "R&D <b>codes</b>", FINE)
        self.session("docs", "Search index", 30_000)
        self.tray.turns(GREEN)

        shop.grow(CLOSE)
        self.tray.turns(AMBER)
        self.assertIn("67k left", self.notifications.number(1))
        self.assertIn("shop (main): R&amp;D &lt;b&gt;codes", self.tray.tooltip())
        self.assertEqual(list(self.tray.menu())[:2], ["1 session needs you", "● 81%  shop (main): R&D <b>codes</b>"])

        for tokens, colour in ((280_000, GREEN), (CLOSE, AMBER), (FULL, RED)):
            shop.grow(tokens)
            self.tray.turns(colour)
        self.assertIn("Compact now", self.notifications.number(2))
        self.notifications.area()
        without_menu = picture()
        click(*self.tray.centre(), button=3)
        until(lambda: picture() != without_menu, "the menu did not open")
        at_rest(picture)
        screenshot("menu")
        click(10, 400)

        self.stop()
        self.start("--background")
        self.tray.turns(RED)
        shop.compact("Begin. Carry on.").save()
        self.tray.turns(GREEN)
        self.assertIn("Not given back", self.notifications.number(3))
        shop.reply(30_000).grow(CLOSE)
        self.assertIn("Getting close", self.notifications.number(4))

    def test_a_click_on_a_notification_opens_the_panel(self):
        self.session("shop", "Codes", FULL)
        self.session("billing", "Webhooks", CLOSE)
        self.start("--background")
        self.assertIn("2 sessions", self.notifications.number(1))
        self.notifications.press_last_button()
        until(lambda: window(PANEL), "the panel did not open")

    def test_paused_notifications_stay_paused_after_a_restart(self):
        shop = self.session("shop", "Codes", FINE)
        self.start("--background")
        self.tray.choose("Pause notifications")
        until(lambda: self.tray.ticked("Pause notifications"))
        self.tray.choose("Quit")
        self.assertEqual(self.process.wait(30), 0)
        self.stop()

        self.start("--background")
        shop.grow(CLOSE)
        self.tray.turns(AMBER)
        self.assertTrue(self.tray.ticked("Pause notifications"))
        self.assertEqual(self.notifications.sent(), [])
        self.tray.choose("Pause notifications")
        until(lambda: not self.tray.ticked("Pause notifications"))
        shop.grow(FULL)
        until(lambda: any("Compact now" in call for call in self.notifications.sent()))

    def test_a_failure_to_watch_does_not_look_like_calm(self):
        self.start("--background")
        self.tray.turns(GREY)
        calm = self.tray.property("IconPixmap")
        self.stop()
        (self.claude / "projects").rmdir()
        (self.claude / "projects").write_text("not a folder")
        self.start("--background")
        until(lambda: self.tray.tooltip() == "Cannot see your sessions", self.tray.tooltip)
        self.assertNotEqual(self.tray.property("IconPixmap"), calm)

    def test_launch_at_login_starts_a_program_whose_path_has_a_space(self):
        program = self.home / "My Apps" / "freeboard-tray"
        program.parent.mkdir()
        shutil.copy(TRAY, program)
        entry = self.home / ".config/autostart/Freeboard.desktop"
        self.start("--background", program=program)
        self.tray.choose("Launch at login")
        until(lambda: self.tray.ticked("Launch at login") and entry.exists())
        self.stop()

        self.start("launch", entry, program="gio")
        until(lambda: self.tray.menu().get("Launch at login", (0, False))[1], "the entry did not start the app")
        self.tray.choose("Launch at login")
        until(lambda: not entry.exists())

    def test_a_second_launch_opens_the_window_of_the_first(self):
        self.start("--background")
        self.tray.turns(GREY)
        self.assertFalse(window(WINDOW))
        subprocess.run([TRAY], env=self.env, check=True, timeout=30)
        self.close_window()
        self.assertEqual(len(self.tray.names()), 1)
        self.assertIsNone(self.process.poll())

    def test_with_no_display_it_says_so(self):
        del self.env["DISPLAY"]
        done = subprocess.run([TRAY], env=self.env, capture_output=True, text=True, timeout=30)
        self.assertEqual(done.returncode, 2)
        self.assertIn("freeboard check", done.stderr)
