"""What test_codex.py runs inside the rig: codex_scenarios.py VENDOR WORK [TEST...]."""

import json
import subprocess
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "rigs/codex"))

from rig import App, Home, isolate
from stub import call, custom, say, step

# The rig mounts its work folder as /tmp.
PROGRAM = "/tmp/my tools/freeboard"
MARKER = "[Freeboard brief]"
RULE = "Never touch the vendor folder."
TASK = "Reject expired coupons at checkout"
PLAN = [{"step": TASK, "status": "pending"}]
TOOLS = "tools.update_plan.enabled = true"
# Longer than what a local compaction keeps of the user's messages, so that earlier ones go.
LOG = "Here is the log:\n```\n" + "GET /health 200 0.001s\n" * 4000 + "```"


def texts(request):
    return [part.get("text", "") for item in request["body"]["input"] for part in item.get("content") or []]


class RealCodex(unittest.TestCase):
    def start(self, config=TOOLS, approve=True, **options):
        self.home = Home(self._testMethodName, config, **options)
        self.assertIn("awaiting your approval in Codex", self.freeboard("install"))
        self.open()
        if approve:
            self.app.trust_hooks()
        self.app.start()

    def open(self):
        self.app = App(self.home)
        self.addCleanup(self.app.process.stdout.close)
        self.addCleanup(self.app.close)

    def freeboard(self, *args):
        ran = subprocess.run(
            [PROGRAM, *args], env=self.home.env, cwd=self.home.cwd, capture_output=True, text=True, check=False
        )
        self.assertIn(ran.returncode, (0, 1), ran.stderr)
        return ran.stdout

    def session(self):
        sessions = json.loads(self.freeboard("check", "--json"))["sessions"]
        return next(session for session in sessions if session["id"] == self.app.thread)

    def hook_runs(self):
        return [note["params"]["run"] for note in self.app.notes if note.get("method") == "hook/completed"]

    def assert_restored(self, *dropped):
        """The request after the last compaction has each text in one brief and nowhere else."""
        requests = self.home.stub.requests
        after = requests[max(i for i, request in enumerate(requests) if "compaction" in request["meta"]) + 1]
        (brief,) = [text for text in texts(after) if MARKER in text]
        self.assertLessEqual(len(brief.encode()), 10_000)
        for text in dropped:
            self.assertIn(text, brief)
            self.assertEqual(json.dumps(after["body"]).count(text), brief.count(text))
        self.assertEqual({run["status"] for run in self.hook_runs()}, {"completed"})
        audit = json.loads(self.freeboard("audit", "--json"))["compactions"][-1]
        self.assertEqual(audit["delivered"], brief)
        return audit

    def test_a_local_compaction_in_mid_turn(self):
        self.start()
        self.app.turn(f"Add coupons. {RULE}", step(20_000, call("update_plan", plan=PLAN)), step(21_000))
        self.app.turn(LOG, step(245_000, call("exec_command", cmd="true")), step(30_000))
        audit = self.assert_restored(RULE, TASK)
        self.assertEqual((audit["trigger"], audit["verdict"]), ("auto", "failed"))

    def test_a_remote_compaction_in_code_mode(self):
        self.start(model="gpt-6.3-astra", provider="OpenAI")
        script = f"await tools.update_plan({json.dumps({'plan': PLAN})})"
        self.app.turn(f"Add coupons. {RULE}", step(20_000, custom("exec", script)), step(245_000))
        self.app.turn("Go on.", step(30_000))
        audit = self.assert_restored(TASK)
        self.assertEqual(audit["verdict"], "unverifiable")
        self.assertNotIn(RULE, audit["delivered"], "Codex kept that itself")

    def test_a_full_brief_in_japanese_is_not_cut_by_the_byte_limit(self):
        self.start()
        rules = [f"Never change 第{number}番の{chr(0x4E00 + number) * 60}設定." for number in range(60)]
        for rule in rules:
            self.app.turn(rule, step(20_000))
        self.app.turn(LOG, step(245_000))
        self.app.turn("Go on.", step(30_000))
        brief = self.assert_restored()["delivered"]
        self.assertGreater(len(brief.encode()), 7_000)
        self.assertNotIn("truncated", brief)

    def test_a_manual_compaction_just_before_quitting(self):
        self.start()
        self.app.turn("Add coupons.", step(20_000, call("update_plan", plan=PLAN)), step(90_000))
        self.app.compact()
        thread = self.app.thread
        self.app.close()
        self.open()
        self.app.thread = self.app.rpc("thread/resume", threadId=thread)["thread"]["id"]
        self.app.turn("Go on.", step(30_000))
        self.assertEqual(self.assert_restored(TASK)["trigger"], "manual")

    def test_a_blocker_holds_the_agent_back_once(self):
        self.start()
        config = self.home.cwd / ".freeboard.toml"
        config.write_text("validation.enabled = false")
        self.app.turn("Add coupons.", step(20_000, call("update_plan", plan=PLAN)), step(245_000))
        self.app.turn("Go on.", step(30_000))
        config.write_text("validation.severity = 'blocker'")
        before = len(self.home.stub.requests)
        self.app.turn("And the rest.", step(31_000), step(32_000))
        first, second = self.home.stub.requests[before:]
        self.assertEqual([TASK in json.dumps(request["body"]) for request in (first, second)], [False, True])

    def test_warnings_and_advice_reach_the_user_and_not_the_model(self):
        self.start()
        for tokens in range(20_000, 160_000, 20_000):
            self.app.turn("Go on.", step(tokens))
        done = call("update_plan", plan=[{"step": TASK, "status": "completed"}])
        self.app.turn("Finish.", step(141_000, call("update_plan", plan=PLAN)), step(142_000, done), step(143_000))
        self.app.turn("More.", step(230_000, say("Nearly full.")))
        shown = " ".join(entry["text"] for run in self.hook_runs() for entry in run["entries"])
        self.assertIn("All tasks are done", shown)
        self.assertIn("Run /compact now", shown)
        self.assertNotIn("Freeboard", json.dumps(self.home.stub.requests[-1]["body"]["input"]))

    def test_approval_is_seen_as_the_client_sees_it(self):
        self.start(approve=False)

        def standing():
            listed = self.app.list_hooks()
            self.assertEqual(listed["warnings"], [])
            awaited = "awaiting your approval in Codex" in self.freeboard("doctor")
            return {hook["trustStatus"] for hook in listed["hooks"]}, awaited

        self.assertEqual(standing(), ({"untrusted"}, True))
        self.app.trust_hooks()
        self.freeboard("install")
        self.assertEqual(standing(), ({"trusted"}, False))
        hooks = self.home.codex / "hooks.json"
        hooks.write_text(hooks.read_text().replace('"timeout": 3', '"timeout": 2', 1))
        self.assertEqual(standing(), ({"trusted", "modified"}, True))

    def test_a_thread_is_followed_through_a_revert_a_kill_and_the_archive(self):
        self.start(approve=False)
        self.app.turn("Add coupons.", step(20_000))
        undone = self.app.turn("Use floats.", step(230_000))
        self.assertEqual([self.session()[key] for key in ("state", "risk", "tokens")], ["idle", "critical", 230_000])
        self.app.rpc("thread/revert", threadId=self.app.thread, beforeTurnId=undone["id"])
        self.assertEqual([self.session()[key] for key in ("state", "risk", "tokens")], ["idle", "ok", 20_000])
        thread = self.app.thread
        self.app.process.kill()
        self.app.process.wait()
        self.assertEqual(self.session()["state"], "ended")
        self.assertEqual(self.home.run("archive", thread).returncode, 0)
        self.assertEqual([self.session()[key] for key in ("state", "tokens")], ["ended", 20_000])


if __name__ == "__main__":
    isolate(*sys.argv[1:3])
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
