"""History, and the settings that delete from it."""

import os
import shutil
import time
from datetime import datetime, timedelta

from harness import WINDOW, AppTest
from headless import run, until, window
from transcripts import CLOSE, Session

SUMMARY = "The user said to begin and then to carry on with the work."
TIMES_OVERLAP = """
    const times = [...document.querySelectorAll('.chart text')].filter((text) => text.textContent.includes(':'))
    .map((text) => text.getBoundingClientRect()).sort((a, b) => a.left - b.left);
    return times.slice(1).some((time, before) => time.left < times[before].right)"""
SCROLLED = "return document.querySelector('.view').scrollTop"


class HistoryTest(AppTest):
    def compacted(self, project, days_ago, times=1):
        """A session of that many days ago, with a saved handoff."""
        age = timedelta(days=days_ago)
        session = Session(self.claude, self.home / project, "Work", age=age).say("Begin.").reply(20_000)
        for number in range(times):
            session.say("Carry on.").reply(368_000).compact(f"{SUMMARY} Part {number + 1}.").reply(30_000)
        folder = self.config.with_name("sessions") / session.save().id
        folder.mkdir(parents=True)
        (folder / "handoff-old.md").write_text("A handoff.")
        os.utime(folder, (time.time() - age.total_seconds(),) * 2)
        return session

    def handoffs(self):
        return len(list(self.config.parent.glob("sessions/*/handoff-*")))

    def rows(self):
        return self.page.script("return document.querySelectorAll('tr.past').length")

    def test_a_shorter_keep_time_says_what_it_deletes_and_asks_first(self):
        self.compacted("old", 30, times=3)
        self.compacted("new", 0)
        page = self.drive()
        page.press("Settings")
        page.enter("Keep history for", "1")
        page.shows("3 of 4 compactions", "1 session, with 1 handoff", selector="dialog")
        self.inspect("keep-history")
        page.press("Cancel")
        until(lambda: page.value("Keep history for") == "0")
        page.press("History")
        until(lambda: self.rows() == 4)
        self.assertEqual((self.handoffs(), "\nkeep_days" in self.config.read_text()), (2, False))

        page.press("Settings")
        page.enter("Keep history for", "7")
        page.press("Delete them")
        until(lambda: page.value("Keep history for") == "7" and not page.text("dialog"))
        self.assertEqual(self.handoffs(), 1)
        page.enter("Keep history for", "8")
        until(lambda: "keep_days = 8" in self.config.read_text())
        page.press("History")
        until(lambda: self.rows() == 1 and self.handoffs() == 1)

    def test_every_row_is_listed_live_with_its_year_and_opens_its_own_compaction(self):
        old = self.compacted("old", 400, times=55)
        page = self.drive()
        page.press("History")
        until(lambda: self.rows() == 55)
        then = datetime.now() - timedelta(days=400)
        page.shows(f" {then.year} ", selector="tr.past")

        fresh = Session(self.claude, self.home / "shop", "Codes").say("Begin.").reply(20_000)
        why = "Autopilot compacted at 300k: the tests had just passed."
        notes = self.config.with_name("sessions") / fresh.id / "notes.json"
        notes.parent.mkdir()
        notes.write_text(f'{{"acting": {{"actions": [[1, "{why}"]]}}}}')
        fresh.say("Carry on.").reply(CLOSE).compact(SUMMARY).reply(30_000).save()
        until(lambda: self.rows() == 56)
        page.shows(why)
        page.script("document.querySelector('tr.past').scrollIntoView({block: 'center'})")
        self.inspect("history-rows")

        def open_turn(turn):
            find = (
                "return [...document.querySelectorAll('tr.past')].find((row) => row.cells[3].innerText == arguments[0])"
            )
            button = until(lambda: page.script(find + "?.querySelector('button')", turn))
            scrolled = page.script(f"arguments[0].scrollIntoView({{block: 'center'}}); {SCROLLED}", button)
            page.on(button, "click", {})
            return scrolled

        second = sorted(
            page.script("return [...document.querySelectorAll('tr.past')].map((row) => +row.cells[3].innerText)")
        )[2]
        page.choose("Project", "old")
        until(lambda: self.rows() == 55)
        scrolled = open_turn(second)
        self.assertGreater(scrolled, 0)
        page.shows("old Work", f"At turn {second} ")
        page.shows("ended · 400 days ago")
        self.inspect("past-compaction")
        run("wmctrl", "-i", "-r", window(WINDOW), "-e", "0,40,60,720,460")
        until(lambda: page.script("return innerWidth") == 720)
        page.script("arguments[0].scrollIntoView({block: 'center'})", page.find("Compactions"))
        until(lambda: not page.cut_off(), page.cut_off)
        self.inspect("small-past-compaction")
        self.assertFalse(page.script(TIMES_OVERLAP))
        page.press("Context and trigger")
        page.shows("What is filling")
        for words in ("Mute", "Copy /compact", " left", "resends", "Override"):
            self.assertNotIn(words, page.text("main"))
        page.press("Read")
        page.press("Back")
        page.shows("What is filling")
        page.press("Back to History")
        page.shows("Every compaction")
        self.assertEqual(page.value("Project"), "old")
        self.assertEqual(page.script(SCROLLED), scrolled)
        old.path.unlink()
        open_turn(second)
        page.shows("Its transcript has gone")

    def test_history_is_filled_outlives_transcripts_and_can_be_deleted(self):
        for number in range(12):
            session = self.session("shop" if number % 3 else "docs", "Work", CLOSE).reply(368_000)
            session.compact("The user said to begin and then to carry on with the work.").reply(30_000).save()
        page = self.drive()
        page.press("History")
        page.shows("Compactions 12 12 automatic", "12 of 12 sessions were compacted", "Start a new session")
        self.inspect("history")
        page.choose("Project", "docs")
        page.shows("Compactions 4 4 automatic", "No alerts")

        page.press("Set the limits")
        page.enter("Warn when compacted sessions", "100")
        until(lambda: "compacted_percent = 100" in self.config.read_text())
        shutil.rmtree(self.claude / "projects")
        page.press("History")
        page.shows("Compactions 12")
        self.assertNotIn("12 of 12 sessions", page.text())

        page.press("Settings")
        page.press("Delete history")
        page.press("Delete")
        until(lambda: not page.text("dialog"))
        page.press("History")
        page.shows("No compactions yet")

    def test_deleting_the_history_keeps_the_projects_that_have_transcripts(self):
        old = self.compacted("old", 30)
        then = time.time() - 30 * 86_400
        os.utime(old.path, (then, then))
        gone = self.compacted("gone", 30)
        self.compacted("new", 0)
        page = self.drive()
        page.press("History")
        until(lambda: self.rows() == 3)
        gone.path.unlink()
        page.press("Settings")
        page.press("Delete history")
        page.press("Delete")
        until(lambda: not page.text("dialog"))
        page.press("Pins")
        choices = "return [...arguments[0].options].map((option) => option.text)"
        until(lambda: page.script(choices, page.find("Project")) == ["new", "old"])

    def test_a_dismissal_shows_in_history_on_the_way_back(self):
        rule = "Never touch the payments table."
        old = Session(self.claude, self.home / "old", "Work", age=timedelta(days=30)).say("Begin.").reply(20_000)
        old.say(rule).reply(368_000).compact(SUMMARY).reply(30_000).save()
        then = time.time() - 30 * 86_400
        os.utime(old.path, (then, then))
        page = self.drive()
        page.press("History")
        page.shows("0 passed · 1 failed")
        page.on(page.script("return document.querySelector('tr.past button')"), "click", {})
        page.press("Dismiss", within=rule)
        page.find("Undo")
        page.press("Back to History")
        page.shows("1 passed · 0 failed")

    def test_an_alert_does_not_advise_hooks_that_are_installed(self):
        for _ in range(12):
            session = self.session("shop", "Work", CLOSE).say("Never touch the payments table.").reply(368_000)
            session.compact(SUMMARY).reply(30_000).save()
        page = self.drive()
        page.press("History")
        page.shows("12 failed", "0 given back · 12 not", "Critical", "See the hooks")
        self.inspect("history-alert")
        self.freeboard("install", check=True)
        page.drops("See the hooks")
        page.shows("12 failed", "Note 12 of 12")
        page.drops("Critical")
