"""The app under GNOME and KDE, run by scripts/shells. Wayland tells nobody where a window is, so it goes by pixels."""

import os
import re
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

from headless import AMBER, GREEN, RED, Tray, keys, run, screenshot, until
from transcripts import CLOSE, FINE, FULL, Session

SHELL, PROGRAMS = os.environ["SHELL_NAME"], Path("/mnt/target/debug")
GNOME, HAS_TRAY, PLACES_WINDOWS = SHELL.startswith("gnome"), SHELL != "gnome-stock", SHELL != "plasma-pure"
SESSION = dict(line.split("=", 1) for line in (Path.home() / "session").read_text().splitlines() if "=" in line)
SCALE = {"plasma-150": 1.5, "plasma-200": 2}.get(SHELL, 1)
WHITE = "FFFFFF"

# Each area is x, y, width and height on a screen of 1280 by 860 points.
DESKTOP = (0, 40, 1280, 760)
BAR = (900, 0, 380, 32) if GNOME else (900, 810, 380, 44)
BY_THE_ICON = (900, 45, 370, 150) if GNOME else (900, 640, 370, 150)
BANNER = (440, 50, 400, 60) if GNOME else (930, 690, 260, 60)
COPY_BUTTON = (640, 148) if GNOME else (1186, 745)

# The window that the user works in: maximised, native to the desktop, and printing each key that it gets.
TERMINAL = """imports.gi.versions.Gtk = "4.0";
const { GLib, Gtk } = imports.gi;
Gtk.init();
const [terminal, keys] = [new Gtk.Window({ title: "Terminal", maximized: true }), new Gtk.EventControllerKey()];
keys.connect("key-pressed", (_, key) => print(String.fromCharCode(key)));
terminal.set_decorated(false);
terminal.add_controller(keys);
terminal.present();
new GLib.MainLoop(null, false).run();"""
TYPED = Path.home() / "typed"


def pixels(area):
    crop = "{2}x{3}+{0}+{1}".format(*area)
    shot = subprocess.check_output(["import", "-window", "root", "-depth", "8", "ppm:-"])
    data = subprocess.check_output(["convert", "-", "-sample", "1280x860", "-crop", crop, "rgb:-"], input=shot)
    return [data[at : at + 3] for at in range(0, len(data), 3)]


def places(colour, area):
    x, y, width, _ = area
    wanted = bytes.fromhex(colour)
    return [(x + at % width, y + at // width) for at, pixel in enumerate(pixels(area)) if pixel == wanted]


def middle(colour, area):
    across, down = zip(*until(lambda: places(colour, area), f"nothing is {colour}"), strict=True)
    return (min(across) + max(across)) // 2, (min(down) + max(down)) // 2


def shows_page(area=DESKTOP):
    return len(places(WHITE, area)) > 20_000


def point(x, y):
    """A nested compositor follows the pointer only once it has moved inside its window."""
    x, y = int(x * SCALE), int(y * SCALE)
    run("xdotool", "mousemove", x - 2, y, "sleep", 0.2, "mousemove", x, y, "sleep", 0.4)


def click(x, y):
    point(x, y)
    run("xdotool", "click", 1)


def setUpModule():
    """The package's desktop entry changes how GNOME treats notifications."""
    global NO_BANNER
    entry = Path.home() / ".local/share/applications/Freeboard.desktop"
    entry.parent.mkdir(parents=True, exist_ok=True)
    lines = ["Type=Application", "Name=Freeboard", f"Exec={PROGRAMS}/freeboard-tray", "Icon=/mnt/icons/icon.png"]
    entry.write_text("\n".join(["[Desktop Entry]", *lines, "StartupWMClass=freeboard-tray\n"]))
    with TYPED.open("w") as typed:
        plain = {"GTK_THEME": "Adwaita:dark", "GSK_RENDERER": "cairo"}
        terminal = subprocess.Popen(
            ["gjs", "-c", TERMINAL], env=SESSION | plain, stdout=typed, stderr=subprocess.DEVNULL
        )
    unittest.addModuleCleanup(lambda: (terminal.kill(), terminal.wait()))
    time.sleep(15)  # for the shell to find the entry and finish drawing
    NO_BANNER = pixels(BANNER)


def terminal_has_keyboard():
    before = TYPED.read_text()
    keys("x")
    time.sleep(0.5)
    return TYPED.read_text() != before


def shows_banner():
    now = pixels(BANNER)
    return sum(a != b for a, b in zip(now, NO_BANNER, strict=True)) > len(now) / 2


class ShellTray(Tray):
    def names(self):
        """GNOME lists an item by its bus name alone."""
        return re.findall(r"'(:[\d.]+|org\.kde\.StatusNotifierItem[\d-]+)", self.registered())


class ShellTest(unittest.TestCase):
    def setUp(self):
        self.home = Path(self.enterContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        self.env, self.tray = SESSION | {"HOME": str(self.home)}, ShellTray()
        self.session = Session(self.home / ".claude", self.home / "shop", "Discount codes")
        self.session.say("Begin.").reply(20_000).say("Carry on.").grow(FINE)
        point(300, 500)
        until(lambda: not shows_banner() and not shows_page(), "the last test left something on screen")
        click(300, 500)
        until(terminal_has_keyboard, "the terminal has no keyboard")

    def start(self, *flags):
        self.app = subprocess.Popen([PROGRAMS / "freeboard-tray", *flags], env=self.env, process_group=0)
        self.addCleanup(lambda: self.app.poll() is None and (os.killpg(self.app.pid, signal.SIGKILL), self.app.wait()))

    def open_panel(self, colour):
        point(*middle(colour, BAR))
        # One click opens GNOME's menu.
        run("xdotool", "click", "--repeat", 2 if GNOME else 1, "--delay", 60, 1)
        until(lambda: shows_page(BY_THE_ICON if PLACES_WINDOWS else DESKTOP), "no panel by the icon")
        time.sleep(1)

    def clipboard(self):
        command = ["xclip", "-selection", "clipboard", "-o"] if SHELL.endswith("x11") else ["wl-paste"]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=20).stdout

    def test_the_commands_notification_outlives_it(self):
        self.session.grow(CLOSE)
        subprocess.run([PROGRAMS / "freeboard", "--notify"], env=self.env, stdout=subprocess.DEVNULL)
        until(shows_banner, "no notification")
        time.sleep(1.5)
        screenshot("command")
        self.assertTrue(shows_banner())

    @unittest.skipUnless(HAS_TRAY, "no tray")
    def test_a_warning_colours_the_icon_and_its_button_copies(self):
        self.start("--background")
        middle(GREEN, BAR)
        self.session.grow(FULL)
        until(shows_banner, "no notification")
        point(COPY_BUTTON[0], BANNER[1] + 30)
        point(*COPY_BUTTON)
        middle(RED, BAR)
        screenshot("warning")
        click(*COPY_BUTTON)
        time.sleep(2)
        screenshot("copied")
        until(lambda: self.clipboard().startswith("/compact"), "nothing was copied", timeout=10)

    @unittest.skipUnless(HAS_TRAY, "no tray")
    def test_the_panel_opens_by_the_icon_and_closes(self):
        self.start("--background")
        self.tray.choose("Check now")
        until(lambda: shows_page(BY_THE_ICON if PLACES_WINDOWS and "x11" not in SHELL else DESKTOP), "no panel")
        time.sleep(1)
        screenshot("check-now")
        click(100, 700)
        until(lambda: not shows_page(), "a click elsewhere did not close it")
        self.open_panel(GREEN)
        screenshot("panel")
        across = [x for x, _ in places(WHITE, DESKTOP)]
        self.assertAlmostEqual(max(across) - min(across), 372, delta=6)
        keys("Escape")
        until(lambda: not shows_page(), "Escape did not close it")
        until(terminal_has_keyboard, "the keyboard did not go back")

    @unittest.skipUnless(HAS_TRAY, "no tray")
    def test_the_popout_is_dragged_and_opens_the_panel(self):
        self.start("--background")
        self.tray.choose("Pause")
        self.tray.choose("Pop out")
        self.session.grow(CLOSE)
        x, y = middle(AMBER, DESKTOP)
        point(x, y)
        run("xdotool", "mousedown", 1)
        for step in range(1, 5):
            point(x - 50 * step, y + 40 * step)
        run("xdotool", "mouseup", 1)
        time.sleep(1)
        moved = middle(AMBER, DESKTOP)
        self.assertLess(moved[0], x - 100)
        self.assertTrue(terminal_has_keyboard() or not PLACES_WINDOWS)
        click(*moved)
        until(shows_page, "the popout opened no panel")
        screenshot("popout")

    def test_the_window_opens_and_stands_in_for_a_missing_tray(self):
        self.start()
        until(shows_page, "no window")
        time.sleep(3)
        screenshot("window")
        keys("alt+F4")
        until(lambda: not shows_page(), "the window did not close")
        if HAS_TRAY:
            time.sleep(2)
            self.assertIsNone(self.app.poll())
        else:
            self.assertEqual(self.app.wait(30), 0)
