"""Who is told what: `check --notify` beside the app, and losses."""

import time

from harness import AppTest
from headless import AMBER, GREEN, RED, until
from transcripts import CLOSE, FINE, FULL, Session


class NotifyTest(AppTest):
    def check(self, *flags):
        ran = self.freeboard("--quiet", "--notify", *flags)
        self.assertEqual((ran.returncode, ran.stderr), (1, ""))

    def test_the_command_and_the_app_share_one_record_and_leave_scripted_runs_alone(self):
        shop = self.session("shop", "Codes", CLOSE)
        self.session("batch", "Nightly", CLOSE, entrypoint="sdk-cli")
        self.check("--alert-life", "7")
        self.assertRegex(self.notifications.number(1), r"(?s)Getting close · shop.*int32 7000")
        self.check()

        self.start("--background")
        self.tray.turns(AMBER)
        shop.grow(FULL)
        self.tray.turns(RED)
        self.assertIn("Compact now · shop", self.notifications.number(2))
        self.stop()
        self.check()
        self.session("last", "Marker", FULL)
        self.check()
        self.assertIn("Compact now · last", self.notifications.number(3))

    def test_a_compaction_is_told_only_where_the_record_was_not_given_back(self):
        rule = "Never touch the payments table."
        restored, lost = (self.session(name, "Codes", FINE).say(rule).reply(FINE).save() for name in ("shop", "site"))
        self.start("--background")
        self.tray.turns(GREEN)
        time.sleep(1)  # a loss in a session's first look is old news
        brief = {"type": "hook_additional_context", "content": [f"[Freeboard record]\n{rule}"]}
        restored.compact("Begin. Carry on.").add(type="attachment", attachment=brief).save()
        lost.compact("Begin. Carry on.").save()
        self.assertIn("Not given back · site", self.notifications.number(1))
        self.assertIn("1 session needs you", self.tray.menu())
        late = Session(self.claude, self.home / "late").say("Begin.").reply(FINE).say(rule).reply(FINE)
        late.compact("Begin. Carry on.").save()
        until(lambda: any("late" in label for label in self.tray.menu()))
        time.sleep(1)  # or its notification would come with the marker's
        self.session("last", "Marker", FULL)
        self.assertIn("Compact now · last", self.notifications.number(2))
