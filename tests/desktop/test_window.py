"""A session in the window: its chart, what a compaction lost, its working state and the search."""

import shutil
import subprocess
from pathlib import Path

from harness import PANEL, WINDOW, AppTest
from headless import GREEN, RED, clipboard, focused, keys, run, until, window
from transcripts import FINE, FULL, Session

OBJECTIVE = "Build a search index for the documentation site."
RULE = "Always use British spelling in every heading and label."


class WindowTest(AppTest):
    def compacted(self, account=None):
        """A session whose second summary drops a rule that the first kept."""
        (self.home / "docs").mkdir()
        docs = Session(account or self.claude, self.home / "docs", "Search index").say(OBJECTIVE).reply(20_000)
        docs.say(RULE).reply(30_000).say("Go on.").tool(200_000, "Bash", {"command": "make index"}, "quokka overflow")
        summary = f"The user asked: {OBJECTIVE} The index builds with make, and the user said to go on with the work."
        docs.reply(368_000).compact(f"{summary} {RULE}").reply(30_000).say("Go on.").reply(368_000)
        return docs.compact(summary).reply(40_000).save()

    def test_a_lost_rule_is_shown_dismissed_pinned_and_promoted(self):
        self.compacted()
        page = self.drive()
        page.shows("Not given back", "368k → ", f"What the summary may lack Your rule “{RULE}”", "summary 1 had it")
        self.assertEqual(page.text(".flagged"), RULE)
        self.inspect("compactions")
        page.press("Copy the record")
        until(lambda: RULE in clipboard())

        page.press("Dismiss", within=RULE)
        page.shows("You dismissed 1 finding. Nothing else was found lost")
        self.assertEqual(page.focus(), "Undo")
        page.double_click("Undo", within=RULE)
        page.shows("may lack")
        page.press("Pin and send", within=RULE)
        page.shows("pinned · nothing can send it: install the hooks")
        self.freeboard("install", check=True)
        page.shows("pinned · the hooks send it")

        instructions = self.home / "docs/CLAUDE.md"
        page.press("Add to CLAUDE.md", within=RULE)
        page.shows(f"+- {RULE}", selector="dialog")
        self.inspect("promote")
        self.assertFalse(instructions.exists())
        page.double_click("Add")
        page.shows("It is in", selector="dialog")
        self.assertEqual((instructions.read_text().count(RULE), page.text("[role=alert]")), (1, ""))
        page.press("Close")

        page.press("Compaction at 368k")
        page.shows("The audit found nothing lost")
        page.drops("may lack")
        page.press("The summary")
        page.shows(RULE, selector="pre")

    def test_a_pin_is_promised_only_by_the_hooks_of_its_own_account(self):
        self.freeboard("install", check=True)
        self.compacted(self.home / ".claude-work")
        self.config.write_text('roots = ["~/.claude-work"]\n')
        page = self.drive()
        page.press("Pin and send", within=RULE)
        page.shows("pinned · nothing can send it")
        self.freeboard("install", check=True)
        page.shows("pinned · the hooks send it")

    def test_the_working_state_is_live_and_removed_messages_are_found(self):
        docs = self.compacted()
        page = self.drive(dark=True)
        page.find("Compactions")
        page.script("document.querySelector('[role=tab]').focus()")
        until(lambda: focused() == WINDOW)
        keys("Right")
        page.shows("What you have said", OBJECTIVE)
        docs.say("Never commit the generated index.").reply(41_000).save()
        page.shows("Never commit the generated index.")
        page.enter("New pin", "Keep <b>staging</b> read-only")
        page.shows("“Keep <b>staging</b> read-only”")
        self.inspect("state")
        page.press("Copy the handoff")
        until(lambda: "Keep <b>staging</b> read-only" in clipboard(), clipboard)
        page.press("Save the handoff")
        page.shows("Saved to")
        self.assertEqual(Path(page.text(".handoff [role=status]").removeprefix("Saved to ")).read_text(), clipboard())
        page.press("Unpin", within="staging")
        page.drops("staging")

        page.press("Search", within="Context and trigger")
        page.enter("Words to find", "quokka")
        page.shows("quokka overflow Its turn ended:", "Done. Tool result")
        self.inspect("search")
        page.press("quokka overflow")
        page.shows("quokka overflow", selector=".chosen")
        page.press("Back")
        page.shows("Removed by a compaction")
        self.assertEqual(page.value("Words to find"), "quokka")
        page.enter("Words to find", "spelling wombat")
        page.shows("No message was found with all the words")
        self.assertEqual(page.text("mark"), "spelling")
        self.inspect("search-partial")
        page.enter("Words to find", "wombat")
        page.shows("Nothing in this session has “wombat”")

    def test_the_trigger_is_explained_and_can_be_overridden(self):
        shop = self.session("shop", "Codes", 50_000)
        shop.tool(60_000, "Read", {"file_path": str(shop.cwd / "cart.ts")}, "x" * 120_000).grow(FINE)
        page = self.drive()
        page.shows("left before it compacts", "Compacts at 367k", "400,000", "Read cart.ts")
        self.inspect("context")
        page.enter("Trigger for this session", "-5")
        page.shows("A trigger is a count of tokens", selector="[role=alert]")
        page.enter("Trigger for this session", "105000")
        self.tray.turns(RED)
        page.shows("100k of 105k", "Freeboard measures it against 105k", "changes only Freeboard’s figure")
        self.assertNotIn("Compacts at 105k", page.text())
        self.assertNotIn("before it compacts", page.text())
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
        page.shows("line is copied")
        self.inspect("panel-copied", PANEL)
        keys("Escape")
        page.switch("main").drops("Paste it into")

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
        page.shows("The summary", "The record", selector="main")
        self.inspect("codex")
        page.press("Copy resume command")
        until(lambda: "codex resume" in clipboard(), clipboard)
        page.press("Record and pins")
        page.shows("What you have said", "Agent:")

    def test_a_session_in_a_worktree_is_listed_by_its_branch(self):
        git = ["git", "-C", self.home / "shop", "-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
        (self.home / "shop").mkdir()
        for words in ("init", "commit --allow-empty -m Start", "worktree add ../1"):
            subprocess.run([*git, *words.split()], env=self.env, check=True, capture_output=True)
        self.session("1", "Codes", FINE, branch="feat/codes")
        self.drive().shows("shop Codes feat/codes", selector="nav")

    def test_another_session_opens_when_the_open_one_is_deleted(self):
        shop, docs = self.session("shop", "Codes", 2 * FINE), self.session("docs", "Search index", FINE)
        page = self.drive()
        page.shows("shop Codes", selector="h1")
        shop.path.unlink()
        page.shows("docs Search index", selector="h1")
        docs.path.unlink()
        page.shows("No live sessions", "Start a session", selector="main")

    def test_a_pin_shows_at_once_in_a_long_session_and_half_of_one_is_kept(self):
        shop = self.session("shop", "Codes", FINE)
        for number in range(80):
            shop.say(f"Never touch table {number}.").reply(FINE)
        shop.save()
        for number in range(26):
            self.freeboard("pin", f"Shard {number} is frozen.", "--session", shop.id, check=True)
        page = self.drive()
        page.press("Record and pins")
        page.on(page.find("New pin"), "value", {"text": "Prices are"})
        page.press("Context and trigger")
        page.press("Record and pins")
        page.press("Read")
        page.press("Back")
        page.on(page.find("New pin"), "value", {"text": " in cents."})
        page.press("Pin it")
        page.shows("Prices are in cents.", selector="[role=tabpanel] li")
        self.freeboard("pin", "Coupons expire at midnight.", "--session", shop.id, check=True)
        page.shows("Coupons expire at midnight.", selector="[role=tabpanel] ul")

    def test_all_that_tools_took_and_gave_is_searched(self):
        shop = self.session("shop", "Codes", FINE)
        log = "compiling\n" * 450
        shop.tool(FINE, "Bash", {"command": "make"}, f"{log}quokka overflow\n{log}")
        shop.tool(FINE, "Write", {"file_path": "tax.rs", "content": "fn wombat() -> Tax {}"}, "Done")
        shop.tool(FINE, "Read", {"file_path": "src/numbat.rs"}, "")
        for number in range(31):
            shop.say(f"Tune worker {number}.").reply(FINE)
        shop.compact("Workers are being tuned.").reply(30_000).save()
        page = self.drive()
        page.press("Search", within="Record and pins")
        for words, hit in [
            ("quokka", "quokka overflow"),
            ("wombat", "fn wombat"),
            ("numbat.rs", "src/"),
            ("->", "Tax"),
        ]:
            page.enter("Words to find", words)
            until(lambda w=words: page.text("mark").startswith(w[:6]), lambda: page.text("[role=tabpanel]"))
            page.shows(hit, selector="[role=tabpanel] li")
        self.assertNotIn("There are more", page.text())
        page.enter("Words to find", "tune worker")
        page.shows("There are more")

    def test_a_loss_still_shows_after_its_session_ends_and_the_app_restarts(self):
        with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as agent:
            self.compacted().register("idle", agent.pid)
            self.drive().shows("1 session needs you", "not given back", selector="nav")
        self.page.shows("Ended", "not given back", selector="nav")
        self.stop()
        self.drive().shows("not given back", selector="nav")

    def test_nothing_is_cut_off_in_the_smallest_window(self):
        self.compacted().say("Go on.").reply(FULL).save().register("idle")
        page = self.drive()
        page.shows("may lack")
        self.notifications.dismiss()
        run("wmctrl", "-i", "-r", window(WINDOW), "-e", "0,40,60,720,460")
        until(lambda: page.script("return [innerWidth, innerHeight]") == [720, 460])
        clock = page.text("[role=tabpanel] h2").partition(",")[0]
        for button, words in [
            ("Compactions", "may lack"),
            ("Record and pins", "What you have said"),
            ("Context and trigger", "What is filling"),
            ("Read", "Compacted automatically"),
            ("Pins", "Nothing is pinned"),
            ("History", "Every compaction"),
            (clock, "Back to History"),
            ("Settings", "Getting close from"),
        ]:
            page.press(button)
            page.shows(words)
            self.inspect(f"small-{words.split()[0].lower()}")
            self.assertEqual(page.cut_off(), [], button)
            overlap = """const view = document.querySelector('.view'), above = view.previousElementSibling;
                return above ? above.getBoundingClientRect().bottom - view.getBoundingClientRect().top : 0"""
            self.assertLess(page.script(overlap), 1, button)
            self.assertLess(
                page.script("const h = document.querySelector('h1'); return h.scrollWidth - h.clientWidth"), 1
            )
