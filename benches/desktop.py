#!/usr/bin/env -S python3 -Bu
"""Measures the tray app on the headless desktop.

cargo build --release && tests/rigs/desktop.sh benches/desktop.py target/release/freeboard-tray
"""

import argparse
import contextlib
import ctypes
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/desktop"))

from headless import AMBER, GREEN, Tray, area, keys, run, screen, until, window
from transcripts import CLOSE, FINE, Session

LIVE, OLD, APPENDS, TRIES = 20, 10_000, 100_000, 20
PANEL, WINDOW, POPOUT = "Freeboard sessions", "Freeboard", "Freeboard popout"


class Screen:
    """Reads one pixel from the X server, in well under a millisecond."""

    def __init__(self) -> None:
        self.x11 = ctypes.CDLL("libX11.so.6")
        for function in (self.x11.XOpenDisplay, self.x11.XDefaultRootWindow, self.x11.XGetImage):
            function.restype = ctypes.c_void_p
        self.display = ctypes.c_void_p(self.x11.XOpenDisplay(None))
        self.root = ctypes.c_void_p(self.x11.XDefaultRootWindow(self.display))

    def colour(self, x: int, y: int) -> str:
        image = ctypes.c_void_p(self.x11.XGetImage(self.display, self.root, x, y, 1, 1, ctypes.c_ulong(-1), 2))
        pixel = self.x11.XGetPixel(image, 0, 0)
        self.x11.XDestroyImage(image)
        return f"{pixel & 0xFFFFFF:06X}"

    def wait(self, point: tuple[int, int], colour: str, since: float) -> float:
        """Milliseconds from `since` until the point has the colour."""
        while self.colour(*point) != colour:
            assert time.monotonic() - since < 30, f"{point} is {self.colour(*point)}, not {colour}"
            time.sleep(0.002)
        return (time.monotonic() - since) * 1000


def family(pid: int) -> list[Path]:
    """The process's folder in /proc, and those of all its descendants."""
    folder = Path(f"/proc/{pid}")
    children = " ".join(file.read_text() for file in folder.glob("task/*/children")).split()
    return [folder, *(member for child in children for member in family(int(child)))]


def total(pid: int, file: str, field: str) -> int:
    text = "".join((member / file).read_text() for member in family(pid))
    return sum(map(int, re.findall(rf"^{field}: +(\d+)", text, re.MULTILINE)))


def memory(pid: int) -> str:
    pss, anonymous = (total(pid, "smaps_rollup", field) / 1024 for field in ("Pss", "Pss_Anon"))
    return f"{pss:.1f} MiB PSS ({anonymous:.1f} anonymous)"


def cpu_seconds(pid: int) -> float:
    """From the process's own clock, which counts threads that have ended."""
    clock = ctypes.c_int()
    ctypes.CDLL(None).clock_getcpuclockid(pid, ctypes.byref(clock))
    return time.clock_gettime(clock.value)


def spread(times: list[float]) -> str:
    return f"median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms of {len(times)}"


def populate(home: Path) -> list[Session]:
    long_ago = time.time() - 30 * 86_400
    for number in range(OLD):
        old = Session(home / ".claude", home / f"old{number % 200}").say("Begin.").reply(FINE).save()
        os.utime(old.path, (long_ago, long_ago))
    live = [Session(home / ".claude", home / f"live{number}", f"Work {number}") for number in range(LIVE)]
    return [session.say("Begin.").reply(20_000).say("Carry on.").grow(FINE).register("busy") for session in live]


def idle(pid: int, seconds: int) -> str:
    cpu, written = cpu_seconds(pid), total(pid, "io", "write_bytes")
    time.sleep(seconds)
    share = (cpu_seconds(pid) - cpu) / seconds
    return f"{memory(pid)}, {share:.3%} of a core, {total(pid, 'io', 'write_bytes') - written} bytes written"


def icon_changes(session: Session) -> str:
    pixels, (x, y), times = Screen(), Tray().centre(), []
    for tokens, colour in [(CLOSE, AMBER), (FINE, GREEN)] * (TRIES // 2):
        time.sleep(0.7)
        since = time.monotonic()
        session.grow(tokens)
        times.append(pixels.wait((x, y + 5), colour, since))
    return spread(times)


def appends(pid: int, sessions: list[Session]) -> str:
    readings = []
    for number in range(APPENDS):
        sessions[number % LIVE].reply(FINE + number // LIVE).save()
        time.sleep(0.0005)
        if number + 1 in (APPENDS // 10, APPENDS // 2, APPENDS):
            time.sleep(3)
            readings.append(f"{memory(pid)} after {number + 1:,}")
    return "; ".join(readings)


def panel_paints(pixels: Screen) -> float:
    """From a click until the first row's bar is on screen."""
    bar = (screen()[0] - 355, 146)
    run("xdotool", "mousemove", *Tray().centre())
    since = time.monotonic()
    subprocess.run(["xdotool", "click", "--delay", "0", "1"], check=True)
    took = pixels.wait(bar, "259A56", since)
    time.sleep(0.5)
    keys("Escape")
    until(lambda: not window(PANEL))
    time.sleep(2)
    return took


def measure(pid: int, live: list[Session], seconds: int) -> None:
    tray = Tray()
    tray.turns(GREEN)
    time.sleep(10)
    print(f"idle for {seconds} s, {LIVE} live and {OLD:,} old sessions:", idle(pid, seconds))
    print("line appended to icon painted:", icon_changes(live[0]))
    print("appends:", appends(pid, live))
    tray.choose("Pop out")
    area(POPOUT)
    print("popout out:", idle(pid, 10))
    tray.choose("Pop out")
    pixels = Screen()
    print(f"first click to panel painted: {panel_paints(pixels):.0f} ms")
    print("later clicks:", spread([panel_paints(pixels) for _ in range(TRIES // 2)]))
    tray.choose("Open Freeboard")
    area(WINDOW)
    time.sleep(5)
    print("window open:", memory(pid))
    run("wmctrl", "-i", "-c", window(WINDOW))
    time.sleep(10)
    print("10 s after closing it:", memory(pid))
    print("a minute after closing it:", idle(pid, 50))
    print(f"a click after that: {panel_paints(pixels):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tray", help="a release build of freeboard-tray")
    parser.add_argument("--idle", type=int, default=420, help="seconds; the default takes in one full check")
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        live = populate(home)
        app = stack.enter_context(subprocess.Popen([args.tray, "--background"], env=os.environ | {"HOME": str(home)}))
        stack.callback(app.terminate)
        measure(app.pid, live, args.idle)


if __name__ == "__main__":
    main()
