"""The popout: as Linux draws it, and as the page that macOS and Windows get."""

import contextlib
import json
import sqlite3

from harness import PANEL, POPOUT, WINDOW, AppTest
from headless import GREEN, RED, area, at_rest, click, colours, focused, picture, run, screen, screenshot, until, window
from transcripts import FINE, FULL


def shows(colour):
    return colours(*area(POPOUT)).count(colour)


def saved_place(data):
    with contextlib.closing(sqlite3.connect(f"{(data / 'freeboard.db').as_uri()}?mode=ro", uri=True)) as store:
        row = store.execute("SELECT value FROM preferences WHERE key = 'popout_place'").fetchone()
    return row and [json.loads(row[0])[name] for name in ("x", "y", "width", "height")]


def drag(to_x, to_y):
    x, y, *_ = area(POPOUT)
    run("xdotool", "mousemove", x + 28, y + 28, "sleep", 0.2, "mousedown", 1)
    for step_x, step_y in ((x + 24, y + 32), (x + 18, y + 38), (to_x + 28, to_y + 28)):
        run("xdotool", "sleep", 0.4, "mousemove", step_x, step_y)
    run("xdotool", "sleep", 0.4, "mouseup", 1)


class Journeys:
    flags = ()

    def pop_out(self):
        self.start("--open", *self.flags)
        until(lambda: focused() == WINDOW)
        self.tray.choose("Pop out")
        until(lambda: shows(GREEN), "the popout is not green")

    def test_a_click_gives_the_all_clear_or_the_panel(self):
        shop = self.session("shop", "Codes", FINE)
        self.pop_out()
        x, y, *size = area(POPOUT)
        self.assertEqual(size, [56, 56])
        middle = (x + 18, y + 18, 20, 20)
        click(x + 28, y + 28)
        until(lambda: GREEN in colours(*middle), "no tick")
        until(lambda: GREEN not in colours(*middle), "the tick stayed")
        self.assertEqual((focused(), window(PANEL)), (WINDOW, ""))

        shop.grow(FULL)
        until(lambda: shows(RED))
        click(x + 28, y + 28)
        until(lambda: focused() == PANEL)
        at_rest(picture)
        screenshot(type(self).__name__)

    def test_it_drags_and_is_there_after_a_restart(self):
        self.session("shop", "Codes", FINE)
        self.pop_out()
        drag(300, 400)
        until(lambda: abs(area(POPOUT)[0] - 300) < 15 and abs(area(POPOUT)[1] - 400) < 15, lambda: area(POPOUT))
        left_at = area(POPOUT)
        until(lambda: saved_place(self.config.parent) == left_at, "its place was not saved")
        self.stop()
        self.start("--background", *self.flags)
        until(lambda: area(POPOUT) == left_at, lambda: f"{area(POPOUT)}, not {left_at}")
        # A page cannot be dragged until it has loaded.
        until(lambda: shows(GREEN), "the popout is not green")

        drag(screen()[0] - 30, 400)
        until(lambda: area(POPOUT)[0] == screen()[0] - 56, "it stayed partly off the screen")
        self.tray.choose("Pop out")
        until(lambda: not window(POPOUT))


class NativePopoutTest(Journeys, AppTest):
    def test_it_stays_above_a_full_screen_window(self):
        self.session("shop", "Codes", FINE)
        self.pop_out()
        run("wmctrl", "-i", "-r", window(WINDOW), "-b", "add,fullscreen")
        until(lambda: area(WINDOW)[2:] == screen())
        click(600, 800)
        self.assertTrue(shows(GREEN))


class WebPopoutTest(Journeys, AppTest):
    flags = ("--web-popout",)
