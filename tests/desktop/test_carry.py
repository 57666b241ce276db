"""Work that outlives a session: the search, the reader, handoffs, project pins and the report on coming back."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

from harness import PANEL, AppTest
from headless import until
from transcripts import FINE, Session

DECISION = "The new queue is too slow, so let's roll back to cron."
RULE = "Never write to the payments table."
TABLE = "| Job | Every |\n|---|:-:|\n| <b>invoices</b> | hour |\n| mail | day |"
ROWS = "return [...document.querySelectorAll('[data-row]')].map((row) => Number(row.dataset.row))"


class CarryTest(AppTest):
    def start_hook(self, folder):
        """What a new session in the folder is given."""
        call = {"hook_event_name": "SessionStart", "source": "startup", "session_id": "new", "cwd": str(folder)}
        call["transcript_path"] = str(self.claude / "projects/new/new.jsonl")
        return self.freeboard("hook", input=json.dumps(call)).stdout

    def test_a_hit_opens_in_the_reader_which_pages_and_exports(self):
        shop = self.session("shop", "Queue design", FINE)
        for turn in range(300):
            shop.say(f"Tune worker {turn}.").tool(FINE, "Bash", {"command": f"make w{turn}"}, f"built w{turn}")
            shop.reply(FINE, f"Worker {turn} is tuned, and its tests pass.")
            if turn == 150:
                shop.say(DECISION).tool(FINE, "Bash", {"command": "git revert HEAD"}, "Revert <b>queue</b>: roll back")
                shop.reply(368_000, f"**Cron** runs `<i>jobs</i>` again.\n{TABLE}\n\nThat is all.").compact(
                    "Workers are being tuned."
                )
        shop.save()
        self.session("docs", "Site", FINE).say("Roll the banner back.").reply(FINE).save()
        page = self.drive()
        page.press("Search", within="History")
        page.enter("Words to find", "roll back")
        page.shows(f"shop Queue design {DECISION} Its turn ended:", "That is all. You", selector="main li")
        self.inspect("search-all")
        page.press("shop", within="Revert <b>queue</b>")
        page.shows("git revert HEAD", "Revert <b>queue</b>", selector=".chosen")
        page.shows(DECISION, "Compacted automatically", "Workers are being tuned.")
        page.shows("Cron runs <i>jobs</i> again.")
        cells = page.script("return [...document.querySelectorAll('.prose td')].map((cell) => cell.innerText)")
        self.assertEqual(cells, ["<b>invoices</b>", "hour", "mail", "day"])
        self.inspect("reader")

        def at_the_start():
            page.script("document.querySelector('section.view').scrollBy(0, -4000)")
            rows = page.script(ROWS)
            self.assertEqual(rows, list(range(rows[0], rows[-1] + 1)))
            self.assertLessEqual(len(rows), 180)
            return rows[0] == 0

        until(at_the_start)
        page.choose("Go to", "The end")
        page.shows("Worker 299 is tuned")
        page.press("Export Markdown")
        page.shows("Saved to")
        self.assertIn(DECISION, Path(page.text("main header [role=status]").removeprefix("Saved to ")).read_text())
        page.press("Back")
        page.shows("Roll the banner back.")

    def test_a_handoff_and_an_edited_project_pin_reach_the_next_session(self):
        shop = self.session("shop", "Codes", FINE).say(RULE).reply(FINE).save()
        page = self.drive(dark=True)
        page.find("Hand off")
        self.inspect("session-buttons")
        page.press("Hand off")
        self.inspect("hand-off")
        page.press("Send it")
        page.shows("gets its record")
        page.press("Close")
        page.press("Pins")
        page.enter("New pin", "No Celery")
        page.press("Edit", within="No Celery")
        page.enter("The pin", "We never use <b>Celery</b> here.")
        page.shows("We never use <b>Celery</b> here.", "every session in")
        self.inspect("pins")
        given = self.start_hook(shop.cwd)
        self.assertEqual([text in given for text in (RULE, "never use <b>Celery", "No Celery")], [True, True, False])
        page.enter("New pin", "Prices are in cents.")
        page.shows("in cents", selector="main ul")
        page.double_click("Unpin", within="Celery")
        page.drops("Celery")
        page.enter("New pin", "Coupons expire.")
        page.shows("Coupons expire.", "in cents", selector="main ul")
        page.press("Unpin", within="cents")
        page.drops("cents")
        page.press("Edit", within="Coupons")
        page.press("Cancel")
        page.press("Unpin", within="Coupons")
        page.shows("Nothing is pinned")

    def test_the_panel_reports_an_unattended_run_until_it_is_read(self):
        night = Session(self.claude, self.home / "shop", "Order migration").say("Migrate the orders.").reply(20_000)
        night.say(RULE)
        for line in night.lines[1:]:
            line["timestamp"] = (datetime.now(UTC) - timedelta(hours=8)).isoformat()
        night.reply(368_000).compact("The orders are being migrated, and half of them are done.")
        night.tool(30_000, "Bash", {"command": "git commit -m 'Move orders'"}, "[main 4f2a9c1] Move orders")
        night.tool(31_000, "Bash", {"command": "pytest"}, "42 passed in 3.1s")
        night.reply(32_000, "The orders are moved. Should I drop the old table?").save()
        self.session("docs", "Site", FINE)
        self.drive()
        page = self.open_panel()
        away = "[aria-label='While you were away']"
        page.shows(
            "Order migration", "1 compaction, not given back", "4f2a9c1", "42 passed", "old table?", selector=away
        )
        self.assertNotIn("Site", page.text(away))
        self.inspect("panel-away", PANEL)
        page.press("Mark as read")
        page.drops("While you were away")

    def test_two_repositories_of_one_name_are_two_choices_for_a_pin(self):
        for owner in ("ours", "theirs"):
            (self.home / owner).mkdir()
            self.session(f"{owner}/api", f"The {owner} one", 30_000)
        page = self.drive()
        page.press("Pins")
        for owner, rule in (("ours", "Never use Celery."), ("theirs", "Always use Celery.")):
            page.choose("Project", f"{owner}/api")
            page.enter("New pin", rule)
            page.shows(f"every session in {self.home}/{owner}/api", rule)
        self.inspect("pins-of-two-projects")
