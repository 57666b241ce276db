"""A test with the real app, in a home of its own."""

import contextlib
import os
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from headless import Notifications, Tray, area, run, screenshot, until, window
from transcripts import Session
from webdriver import Driver

TRAY = os.environ["FREEBOARD_TEST_TRAY"]
PROGRAM = Path(TRAY).with_name("freeboard")
WINDOW, PANEL, POPOUT = "Freeboard", "Freeboard sessions", "Freeboard popout"


class AppTest(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.claude, self.config = self.home / ".claude", self.home / "freeboard/config.toml"
        (self.claude / "projects").mkdir(parents=True)
        self.config.parent.mkdir()
        self.env = {name: value for name, value in os.environ.items() if value}
        self.env |= {"HOME": str(self.home), "FREEBOARD_HOME": str(self.config.parent)}
        self.log = self.enterContext((self.home / "log").open("a+"))
        self.tray, self.notifications, self.process = Tray(), Notifications(), None
        self.addCleanup(self.notifications.close)
        self.addCleanup(self.stop)

    def session(self, project, title, tokens, **options):
        (self.home / project).mkdir(exist_ok=True)
        session = Session(self.claude, self.home / project, title, **options)
        return session.say("Begin.").reply(20_000).say("Carry on.").grow(tokens)

    def freeboard(self, *words, **options):
        return subprocess.run([PROGRAM, *words], env=self.env, capture_output=True, text=True, **options)

    def start(self, *flags, program=TRAY):
        self.process = subprocess.Popen([program, *flags], env=self.env, stderr=self.log, process_group=0)

    def drive(self, flags=("--open",), dark=False, through=()):
        """Starts the app under WebDriver, with its window open. `through` is a command that goes on to run it."""
        env = self.env | ({"GTK_THEME": "Adwaita:dark"} if dark else {})
        driver = Driver([*through, TRAY, *flags], env, self.log)
        self.process = driver.process
        driver.connect()
        self.page = driver.switch("main")
        self.assertEqual(driver.script("return matchMedia('(prefers-color-scheme: dark)').matches"), dark)
        return driver

    def open_panel(self):
        until(self.tray.colour, "no tray icon")
        self.tray.click()
        until(lambda: window(PANEL), "the panel did not open")
        run("xdotool", "mousemove", 5, 400)  # or the icon's tooltip covers the panel
        return self.page.switch("panel")

    def close_window(self):
        run("wmctrl", "-i", "-c", until(lambda: window(WINDOW), "no window"))
        until(lambda: not window(WINDOW), "the window did not close")

    def inspect(self, name, title=WINDOW):
        """Holds the page to WCAG AA, and keeps a picture of it."""
        faults = self.page.violations()
        screenshot(name, area(title))
        self.assertEqual(faults, [])

    def stop(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None
            until(lambda: not self.tray.names() and not window(WINDOW), "the app did not go")
        self.log.seek(0)
        self.assertNotIn("panicked", self.log.read())
