"""A desktop with no tray, no notification daemon and no compositor."""

from harness import POPOUT, WINDOW, AppTest
from headless import RED, area, colours, until, window
from transcripts import FULL


class BareDesktopTest(AppTest):
    def test_the_window_stands_in_for_the_tray_and_closing_it_quits(self):
        self.session("shop", "Codes", FULL)
        self.start()
        until(lambda: window(WINDOW), "the app is invisible")
        self.close_window()
        self.assertEqual(self.process.wait(30), 0)

    def test_it_runs_with_no_session_bus(self):
        self.env["DBUS_SESSION_BUS_ADDRESS"] = f"unix:path={self.home}/no-bus"
        self.start()
        self.close_window()
        self.assertEqual(self.process.wait(30), 0)

    def test_the_popout_is_round_without_a_compositor(self):
        self.session("shop", "Codes", FULL)
        page = self.drive()
        page.press("Settings")
        page.press("Popout")
        self.close_window()
        until(lambda: RED in colours(*area(POPOUT)))
        self.assertEqual(colours(*area(POPOUT))[0], "3B5B7A")
