"""The app carries on by itself when its store is damaged, the disk is full, the clock jumps, or WebKit has been let go."""

import os
import shutil
from datetime import timedelta
from pathlib import Path

from harness import PANEL, AppTest
from headless import AMBER, GREEN, GREY, RED, area, colours, run, until
from transcripts import CLOSE, FINE, FULL

FAKETIME = next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"), None)
BAR = "259A56"
RULE = "Prices are in cents."


class RecoveryTest(AppTest):
    def test_a_damaged_store_is_set_aside_and_the_history_is_filled_again(self):
        store = self.config.with_name("freeboard.db")
        store.write_bytes(b"not a database" * 500)
        shop = self.session("shop", "Codes", CLOSE).compact("Begin. Carry on.").reply(FINE).save()
        page = self.drive()

        def recovers():
            page.shows("store was damaged", selector="[aria-label=Problems]")
            page.shows("Compactions 1 ")
            self.inspect("damaged-store")
            [aside] = store.parent.glob("freeboard.db.damaged-*")
            aside.unlink()
            page.drops("store was damaged")

        page.press("History")
        recovers()
        store.write_bytes(b"")
        recovers()
        page.press("Pins")
        page.enter("New pin", RULE)
        page.shows(RULE, selector="main li")
        shop.grow(FULL)
        self.tray.turns(RED)

    def test_a_full_disk_refuses_a_pin_and_costs_no_warning(self):
        # Only the app sees the small disk. It goes back to this user, who is the one that the session's bus admits.
        script = f"""mount -t tmpfs -o size=2m tmpfs "$FREEBOARD_HOME" &&
            exec unshare --map-user={os.getuid()} --map-group={os.getgid()} "$@" """
        shop = self.session("shop", "Codes", FINE).register("idle")
        page = self.drive(through=[shutil.which("unshare"), "--map-root-user", "--mount", "sh", "-c", script, "sh"])
        page.press("Pins")
        page.enter("New pin", RULE)
        page.shows(RULE, selector="main li")
        [app] = run("pgrep", "--pgroup", self.process.pid, "--exact", "freeboard-tray").split()
        filler = Path(f"/proc/{app}/root{self.config.parent}/filler")
        with self.assertRaisesRegex(OSError, "No space left"):
            filler.write_bytes(bytes(3 << 20))

        page.enter("New pin", "Never use Celery.")
        page.shows("is full")
        self.inspect("full-disk")
        self.assertEqual(page.value("New pin"), "Never use Celery.")
        page.shows(RULE, selector="main li")
        shop.grow(CLOSE)
        self.assertIn("Getting close", self.notifications.number(1))
        shop.grow(CLOSE + 1_000).grow(FULL)
        self.assertIn("Compact now", self.notifications.number(2))
        shop.compact("Begin. Carry on.").grow(30_000)
        self.tray.turns(GREEN)

        filler.unlink()
        page.press("Pin it")
        page.shows(RULE, "Never use Celery.", selector="main ul")
        page.press("History")
        page.shows("Compactions 1 ")
        page.drops("is full")

    def test_sessions_are_followed_and_told_of_once_across_jumps_of_the_clock(self):
        if not FAKETIME:
            self.assertNotEqual(os.environ.get("CI"), "true", "libfaketime is not installed")
            self.skipTest("install libfaketime")
        offset = self.home / "offset"

        def jump(hours):
            offset.with_suffix(".new").write_text(f"{hours * 3600:+}")
            offset.with_suffix(".new").replace(offset)
            shop.age = timedelta(hours=-hours)

        shop = self.session("shop", "Codes", CLOSE).register("idle")
        jump(0)
        self.env |= {"LD_PRELOAD": str(FAKETIME), "FAKETIME_TIMESTAMP_FILE": str(offset), "FAKETIME_NO_CACHE": "1"}
        self.env |= {"FAKETIME_DONT_FAKE_MONOTONIC": "1", "NO_FAKE_STAT": "1"}
        self.start("--background")
        self.assertIn("Getting close", self.notifications.number(1))

        jump(5)
        self.tray.turns(GREY)
        self.assertIn("Only parked sessions", self.tray.tooltip())
        shop.grow(CLOSE + 1_000)
        self.tray.turns(AMBER)
        jump(-48)
        shop.grow(FULL)
        self.tray.turns(RED)
        self.assertIn("Compact now", self.notifications.number(2))
        jump(0)
        shop.compact("Begin. Carry on.").grow(30_000)
        self.tray.turns(GREEN)
        self.assertIn("not given back", self.notifications.number(3).lower())
        self.assertEqual(len(self.notifications.sent()), 3)

    def test_webkit_is_let_go_after_the_last_window_and_comes_back_for_the_next(self):
        def helpers():
            return run("pgrep", "--pgroup", self.process.pid, "^WebKit(Network|WebProc)").split()

        self.session("shop", "Codes", FINE)
        self.start("--open")
        until(lambda: len(helpers()) == 2, helpers)
        self.assertNotIn("_dri.so", Path(f"/proc/{self.process.pid}/maps").read_text())
        self.close_window()
        until(lambda: not helpers(), helpers, timeout=90)
        self.tray.click()
        until(lambda: BAR in colours(*area(PANEL)), "the panel has no row")
