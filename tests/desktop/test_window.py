"""A session in the window: its chart, what a compaction lost, its working state and the search."""

import shutil
import subprocess
from pathlib import Path

from harness import PANEL, WINDOW, AppTest
from headless import GREEN, RED, clipboard, focused, keys, until
from transcripts import FINE, FULL, Session

OBJECTIVE = "Build a search index for the documentation site."
RULE = "Always use British spelling in every heading and label."


class WindowTest(AppTest):
    def compacted(self):
        """A session whose second summary drops a rule that the first kept."""
        (self.home / "docs").mkdir()
        docs = Session(self.claude, self.home / "docs", "Search index").say(OBJECTIVE).reply(20_000)
        docs.say(RULE).reply(30_000).say("Go on.").tool(200_000, "Bash", {"command": "make index"}, "quokka overflow")
        summary = f"The user asked: {OBJECTIVE} The index builds with make, and the user said to go on with the work."
        docs.reply(368_000).compact(f"{summary} {RULE}").reply(30_000).say("Go on.").reply(368_000)
        return docs.compact(summary).reply(40_000).save()

    def test_a_lost_rule_is_shown_dismissed_pinned_and_promoted(self):
        self.compacted()
        page = self.drive()
        self.assertIn("Compaction lost 1 item", self.notifications.number(1))
        self.notifications.dismiss()
        page.shows("Failed", "368k → ", f"Missing from the summary Your rule “{RULE}”", "kept by summary 1")
        self.inspect("compactions")
        page.press("Copy the words")
        until(lambda: RULE in clipboard())

        page.press("Dismiss", within=RULE)
        page.shows("Passed", "dismissed")
        self.assertEqual(page.focus(), "Undo")
        page.press("Undo", within=RULE)
        page.shows("Failed")
        page.press("Pin and send", within=RULE)
        page.shows("pinned · the hooks send it")

        instructions = self.home / "docs/CLAUDE.md"
        page.press("Add to CLAUDE.md", within=RULE)
        page.shows(f"+- {RULE}", selector="dialog")
        self.inspect("promote")
        self.assertFalse(instructions.exists())
        page.press("Add")
        until(lambda: instructions.exists() and RULE in instructions.read_text())

        page.press("Compaction at 368k")
        page.shows("Passed")
        page.press("The summary")
        page.shows(RULE, selector="pre")

    def test_the_working_state_is_live_and_removed_messages_are_found(self):
        docs = self.compacted()
        page = self.drive(dark=True)
        page.find("Compactions")
        page.script("document.querySelector('[role=tab]').focus()")
        until(lambda: focused() == WINDOW)
        keys("Right")
        page.shows(f"Objective “{OBJECTIVE}”")
        docs.say("Never commit the generated index.").reply(41_000).save()
        page.shows("Your rule “Never commit the generated index.”")
        page.enter("New item", "Keep <b>staging</b> read-only")
        page.shows("“Keep <b>staging</b> read-only”")
        self.inspect("state")
        page.press("Copy the handoff")
        until(lambda: "Keep <b>staging</b> read-only" in clipboard(), clipboard)
        page.press("Save the handoff")
        page.shows("Saved to")
        self.assertEqual(Path(page.text(".handoff [role=status]").removeprefix("Saved to ")).read_text(), clipboard())
        page.press("Unpin", within="staging")
        page.drops("staging")

        page.press("Search removed")
        page.enter("Words to find", "quokka")
        page.shows("quokka overflow Tool result")
        self.inspect("search")
        page.enter("Words to find", "wombat")
        page.shows("No removed message has “wombat”")

    def test_the_trigger_is_explained_and_can_be_overridden(self):
        shop = self.session("shop", "Codes", 50_000)
        shop.tool(60_000, "Read", {"file_path": str(shop.cwd / "cart.ts")}, "x" * 120_000).grow(FINE)
        page = self.drive()
        page.shows("Compacts at 367k", "400,000", "Read cart.ts")
        self.inspect("context")
        page.enter("Trigger for this session", "5")
        page.shows("A trigger is a count of tokens", selector="[role=alert]")
        page.enter("Trigger for this session", "105000")
        self.tray.turns(RED)
        page.shows("100k of 105k")
        page.press("Undo override")
        self.tray.turns(GREEN)
        page.press("Copy resume command")
        until(lambda: clipboard() == f"cd {shop.cwd} && claude --resume {shop.id}", clipboard)

    def test_compact_is_copied_from_the_notification_the_panel_and_the_window(self):
        def copied():
            until(lambda: clipboard().startswith("/compact") and "British" in clipboard(), clipboard)
            subprocess.run(["xclip", "-selection", "clipboard"], input=b"other", check=True)

        self.session("shop", "Codes", FINE).say(RULE).reply(FULL).save()
        page = self.drive()
        self.notifications.press_last_button()
        copied()
        self.assertIn("Paste it into shop (main): Codes", self.notifications.number(2))
        self.notifications.dismiss()

        page.press("Copy /compact")
        page.shows("Paste it into shop (main): Codes", "not yet in CLAUDE.md", selector="dialog")
        copied()
        self.open_panel().press("Copy /compact")
        copied()
        page.shows("Checkpoint saved")
        self.inspect("panel-copied", PANEL)

    def test_many_sessions_a_long_one_and_odd_titles(self):
        titles = ['<img src=x onerror="document.title=1">', "مراجعة نظام الدفع والفواتير (v2)", "Wide" * 200]
        for number in range(199):
            self.session(f"project{number}", titles[number % 3], 30_000 + number * 1_000)
        long = self.session("marathon", titles[1], 30_000)
        for turn in range(10_000):
            long.say("Go on.").reply(30_000 + turn % 1_000 * 337)
            if turn % 1_000 == 999:
                long.compact("The user said to begin, to carry on and to go on.")
        long.reply(30_000).say("Go on.").reply(FULL).save()
        page = self.drive()
        until(lambda: page.script("return document.querySelectorAll('nav li').length") == 200)
        page.press("marathon")
        page.shows("Compact now", "At turn 20,0", selector="main")
        points = until(lambda: page.script("return document.querySelector('polyline')?.points.length"))
        self.assertLess(points, 1_000)
        self.assertEqual(page.script("return document.images.length"), 0)
        overflow = "return [...document.querySelectorAll('.view, nav')].some((n) => n.scrollWidth > n.clientWidth)"
        self.assertFalse(page.script(overflow))
        self.inspect("crowded")
        page.enter("Filter sessions", "project198")
        until(lambda: page.text("nav ul").startswith(f"project198 {titles[0]}"), lambda: page.text("nav ul"))

    def test_a_recorded_codex_session_has_the_same_views(self):
        recording = Path(__file__).parents[1] / "recordings/codex/local-compaction"
        shutil.copytree(recording, self.home / ".codex", copy_function=shutil.copy)
        page = self.drive()
        page.shows("The summary", "The brief", selector="main")
        self.inspect("codex")
        page.press("Copy resume command")
        until(lambda: "codex resume" in clipboard(), clipboard)
        page.press("Working state")
        page.shows("Objective")

    def test_a_transcript_that_goes_is_said_to_be_gone(self):
        shop = self.session("shop", "Codes", FINE)
        page = self.drive()
        page.shows("Compacts at")
        shop.path.unlink()
        page.shows("This session is no longer listed")
