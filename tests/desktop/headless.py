"""The headless desktop as a user meets it: the screen, the pointer, the tray and notifications."""

import ast
import os
import re
import subprocess
import threading
import time
from pathlib import Path

GREEN, AMBER, RED, GREY = "4CC47F", "F0B13C", "FF6B6B", "A9B1BB"
STRING = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""


def run(*command):
    return subprocess.run([str(part) for part in command], capture_output=True, text=True, timeout=60).stdout


def until(condition, what="", timeout=30):
    """The first true value of `condition`."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            screenshot("timed-out")
            raise AssertionError(f"timed out: {what() if callable(what) else what}")
        time.sleep(0.1)
    return value


def at_rest(look):
    """Waits until `look` gives the same three times in a row, and gives that."""
    seen = []

    def is_steady():
        seen.append(look())
        return seen[-3:] == [seen[-1]] * 3

    until(is_steady, lambda: f"it keeps changing: {seen[-3:]}")
    return seen[-1]


def picture():
    """A hash of all that is on the screen."""
    return run("import", "-window", "root", "-format", "%#", "info:")


def screenshot(name, area=None):
    if folder := os.environ.get("FREEBOARD_TEST_SHOTS"):
        crop = ["-crop", "{2}x{3}+{0}+{1}".format(*area), "+repage"] if area else []
        run("import", "-window", "root", *crop, Path(folder) / f"{name}.png")


def colours(x, y, width, height):
    text = run("import", "-window", "root", "-crop", f"{width}x{height}+{x}+{y}", "-depth", "8", "txt:-")
    return re.findall(r"#([0-9A-F]{6})", text)


def screen():
    return [int(side) for side in run("xdotool", "getdisplaygeometry").split()]


def click(x, y, button=1):
    run("xdotool", "mousemove", x, y, "click", button)


def keys(*names):
    run("xdotool", "key", *names)


def clipboard():
    return run("xclip", "-selection", "clipboard", "-o")


def window(title):
    """The id of the visible window with this title, if there is one."""
    return run("xdotool", "search", "--onlyvisible", "--name", f"^{title}$").split("\n")[0]


def area(title):
    info = run("xwininfo", "-id", until(lambda: window(title), f"no window {title}"))
    return [int(re.search(rf"{name}: +(-?\d+)", info)[1]) for name in ("left X", "left Y", "Width", "Height")]


def focused():
    return run("xdotool", "getactivewindow", "getwindowname").strip()


def dbus(name, path, method, *args):
    return run("gdbus", "call", "--session", "-d", name, "-o", path, "-m", method, "--", *args)


class Tray:
    def registered(self):
        watcher = "org.kde.StatusNotifierWatcher"
        get = "org.freedesktop.DBus.Properties.Get"
        return dbus(watcher, "/StatusNotifierWatcher", get, watcher, "RegisteredStatusNotifierItems")

    def names(self):
        return re.findall(r"'([^'/]+)/StatusNotifierItem'", self.registered())

    def call(self, path, method, *args):
        return dbus(until(self.names, "no tray icon")[0], path, method, *args)

    def centre(self):
        return screen()[0] - 18, 18

    def colour(self):
        x, y = self.centre()
        return max((None, GREEN, AMBER, RED, GREY), key=colours(x - 12, y - 12, 24, 24).count)

    def turns(self, colour):
        until(lambda: self.colour() == colour, lambda: f"the icon is {self.colour()}, not {colour}")

    def click(self):
        click(*self.centre())

    def property(self, name):
        get = "org.freedesktop.DBus.Properties.Get"
        return self.call("/StatusNotifierItem", get, "org.kde.StatusNotifierItem", name)

    def tooltip(self):
        return ast.literal_eval(re.findall(STRING, self.property("ToolTip"))[-1])

    def menu(self):
        """Each label, with its id and whether it is ticked."""
        layout = self.call("/MenuBar", "com.canonical.dbusmenu.GetLayout", "0", "-1", "[]")
        items = re.findall(r"<\((\d+), (\{.*?\}), @av", layout)
        labelled = [(re.search(rf"'label': <({STRING})>", rest), number, rest) for number, rest in items]
        return {ast.literal_eval(m[1]): (n, "'toggle-state': <1>" in rest) for m, n, rest in labelled if m}

    def ticked(self, label):
        return self.menu()[label][1]

    def choose(self, text):
        found = until(lambda: [n for label, (n, _) in self.menu().items() if text in label], f"no menu item {text}")
        self.call("/MenuBar", "com.canonical.dbusmenu.Event", found[0], "clicked", "<0>", "0")


class Notifications:
    """Every notification sent to the real daemon from now on, as the text of its call."""

    def __init__(self):
        rule = "interface='org.freedesktop.Notifications',member='Notify'"
        self.monitor = subprocess.Popen(["dbus-monitor", rule], stdout=subprocess.PIPE, text=True)
        self.log = self.monitor.stdout.readline()
        self.reader = threading.Thread(target=self.read)
        self.reader.start()

    def read(self):
        for line in self.monitor.stdout:
            self.log += line

    def sent(self):
        return [call for call in self.log.split("member=Notify\n")[1:] if re.search(r"\n   int32 ", call)]

    def number(self, count):
        """Waits for the notification with this number, counted from 1."""
        until(lambda: len(self.sent()) >= count, lambda: f"notification {count} did not come: {self.sent()}")
        return self.sent()[count - 1]

    def area(self):
        until(lambda: window("xfce4-notifyd"), "no notification is on screen")
        # The daemon maps it at the screen's origin, and places it afterwards.
        until(lambda: area("xfce4-notifyd")[0] > 0, "the notification was not placed")
        return at_rest(lambda: area("xfce4-notifyd"))

    def press_last_button(self):
        x, y, width, height = self.area()
        click(x + width - 50, y + height - 30)

    def dismiss(self):
        while shown := window("xfce4-notifyd"):
            run("xdotool", "mousemove", "--window", shown, 20, 20, "click", 3)
            time.sleep(0.2)

    def close(self):
        self.monitor.terminate()
        self.reader.join()
        self.monitor.communicate()
        self.dismiss()
