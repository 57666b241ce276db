"""Sessions that need the user, in the tray, the panel, the window and notifications."""

from datetime import timedelta

from harness import PANEL, AppTest
from headless import AMBER, until
from transcripts import FINE, Session

RATE_LIMIT = "API Error: 429 You have reached your usage limit. It resets at 5am."


class NeedTest(AppTest):
    def last_night(self, project, title, **options):
        session = Session(self.claude, self.home / project, title, age=timedelta(hours=8), **options)
        return session.say("Begin.").reply(20_000).say("Carry on.")

    def failed(self, session):
        message = {"role": "assistant", "model": "<synthetic>", "content": [{"type": "text", "text": RATE_LIMIT}]}
        return session.add(type="assistant", message=message, isApiErrorMessage=True).save()

    def test_after_a_night_those_that_stand_still_come_first_and_are_told_once(self):
        call = {"type": "tool_use", "id": "toolu_1", "name": "Bash", "input": {"command": "rm -rf build"}}
        self.last_night("shop", "Codes").reply(30_000, block=call).save().register("waiting")
        self.failed(self.last_night("docs", "Search index")).register("idle")
        self.last_night("billing", "Webhooks").reply(30_000, "Shall I drop the old table?").save().register("idle")
        script = self.failed(self.last_night("batch", "Nightly", entrypoint="sdk-cli"))
        ended = f'{{"hook_event_name": "SessionEnd", "session_id": "{script.id}", "transcript_path": "{script.path}"}}'
        self.freeboard("hook", input=ended)
        self.session("site", "Today", FINE).register("busy")
        self.drive()
        self.tray.turns(AMBER)
        self.assertIn("4 sessions need you", self.tray.tooltip())
        self.assertIn("3 sessions need you", self.notifications.number(1))
        self.notifications.dismiss()
        self.inspect("need-window")

        page = self.open_panel()
        page.shows("4 sessions need you", "rm -rf build", RATE_LIMIT, "Shall I drop the old table?", "Nightly")
        self.assertIn("Today", page.text("li:last-child"))
        self.assertNotIn("parked", page.text())
        self.inspect("need-panel", PANEL)
        page.press("Mark as read", within="Nightly")
        page.shows("3 sessions need you", "1 ended")

        self.stop()
        self.start("--background")
        until(lambda: self.tray.colour() == AMBER)
        self.session("last", "Marker", 345_000)
        self.assertIn("Compact now · last", self.notifications.number(2))

    def test_an_idle_session_that_is_getting_close_has_something_to_press(self):
        self.session("shop", "Codes", 310_000).reply(310_000).save().register("idle")
        self.drive()
        self.open_panel().shows("1 session needs you", "Getting close", "Copy /compact")
