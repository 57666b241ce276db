#!/usr/bin/env -S python3 -Bu
"""Measures the tray app on the headless desktop.

cargo build --release && tests/rigs/desktop.sh benches/desktop.py target/release/freeboard-tray
"""

import argparse
import contextlib
import ctypes
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/desktop"))

import agents
from headless import AMBER, GREEN, RED, Tray, area, keys, run, screen, until, window
from transcripts import CLOSE, FINE, FULL, Session

LIVE, OLD, APPENDS, TRIES = 20, 10_000, 100_000, 20
# For each of OpenCode, Gemini CLI and Copilot CLI.
OTHERS_RECENT, OTHERS_OLD = 3, 1_000
# The first start is over once ten seconds take less processor time than this.
SETTLED_SECONDS = 0.2
PANEL, WINDOW, POPOUT = "Freeboard sessions", "Freeboard", "Freeboard popout"
# The colours of a row's bar in the panel.
FINE_BAR, FULL_BAR = "259A56", "D93636"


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
    """Anonymous memory is the app's own. PSS adds mapped files, which the kernel drops at will."""
    anonymous = total(pid, "smaps_rollup", "Pss_Anon") / 1024
    with_files = total(pid, "smaps_rollup", "Pss") / 1024
    return f"{anonymous:.1f} MiB anonymous ({with_files:.1f} PSS)"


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


def first_intake(pid: int) -> str:
    """Waits until the archive has taken in the old sessions, which it does once."""
    since, before = time.monotonic(), -SETTLED_SECONDS
    while (used := cpu_seconds(pid)) - before >= SETTLED_SECONDS:
        before = used
        time.sleep(10)
    written = total(pid, "io", "write_bytes") >> 20
    return f"{time.monotonic() - since:.0f} s, {used:.0f} s of processor time, {written} MiB written"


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


def panel_paints(pixels: Screen, bar_colour: str = FINE_BAR) -> float:
    """From a click until the first row's bar is on screen."""
    bar = (screen()[0] - 355, 146)
    run("xdotool", "mousemove", *Tray().centre())
    since = time.monotonic()
    subprocess.run(["xdotool", "click", "--delay", "0", "1"], check=True)
    took = pixels.wait(bar, bar_colour, since)
    time.sleep(0.5)
    keys("Escape")
    until(lambda: not window(PANEL))
    time.sleep(2)
    return took


def while_needed(pid: int, session: Session, pixels: Screen) -> None:
    """Fills one session, so that the panel is kept ready, and empties it again."""
    session.grow(FULL).register("idle")
    Tray().turns(RED)
    time.sleep(5)
    print("a session needs the user:", idle(pid, 10))
    print(f"first click then: {panel_paints(pixels, FULL_BAR):.0f} ms")
    print("later clicks then:", spread([panel_paints(pixels, FULL_BAR) for _ in range(TRIES // 2)]))
    session.grow(FINE).register("busy")
    Tray().turns(GREEN)
    time.sleep(70)
    print("80 s after the need has gone:", idle(pid, 10))


def measure(pid: int, live: list[Session], seconds: int, only_idle: bool) -> None:
    tray = Tray()
    tray.turns(GREEN)
    print("first start:", first_intake(pid), flush=True)
    print(f"idle for {seconds} s, with all five agents:", idle(pid, seconds))
    if only_idle:
        return
    print("appends:", appends(pid, live))
    tray.choose("Pop out")
    area(POPOUT)
    print("popout out:", idle(pid, 10))
    tray.choose("Pop out")
    # From here on a session is at times near its trigger, which loads the panel.
    print("line appended to icon painted:", icon_changes(live[0]))
    pixels = Screen()
    while_needed(pid, live[0], pixels)
    print(f"with no need, first click to panel painted: {panel_paints(pixels):.0f} ms")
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
    parser.add_argument("--only-idle", action="store_true", help="stops after the first measure")
    args = parser.parse_args()
    with contextlib.ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        thread = agents.RECORDINGS / "codex/conversation/sessions"
        shutil.copytree(thread, home / ".codex/sessions", copy_function=shutil.copy)
        stack.callback(agents.populate(home, OTHERS_OLD, OTHERS_RECENT).close)
        live = populate(home)
        app = stack.enter_context(subprocess.Popen([args.tray, "--background"], env=os.environ | {"HOME": str(home)}))
        stack.callback(app.terminate)
        measure(app.pid, live, args.idle, args.only_idle)


if __name__ == "__main__":
    main()
