"""What test_codex.py runs inside the rig: codex_scenarios.py VENDOR WORK [TEST...]."""

import json
import subprocess
import sys
import time
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "rigs/codex"))

from rig import App, Home, Terminal, isolate
from stub import call, custom, say, step

# The rig mounts its work folder as /tmp.
PROGRAM = "/tmp/my tools/freeboard"
MARKER = "[Freeboard record"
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

    def test_a_long_record_in_japanese_arrives_whole_and_once_after_two_compactions(self):
        self.start()
        rules = [f"第{number}番の{chr(0x4E00 + number) * 2_000}設定を変えないで。" for number in range(10)]
        for rule in rules:
            self.app.turn(rule, step(20_000))
        for _ in range(2):
            self.app.turn(LOG, step(245_000))
            self.app.turn("Go on.", step(30_000))
            self.assertNotIn("truncated", self.assert_restored()["delivered"])
            request = "".join(texts(self.home.stub.requests[-1]))
            self.assertEqual([request.count(rule) for rule in rules], [1] * 10)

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

    def test_the_agent_finds_a_removed_detail_with_the_plugins_tool(self):
        self.start(plugins=True)
        self.app.turn(
            "Look at staging.", step(20_000, call("exec_command", cmd="echo the staging port is 48213")), step(21_000)
        )
        self.app.compact()
        search = call("search", namespace="mcp__freeboard", query="staging port")
        self.app.turn("Which port?", step(9_000, search), step(9_500), approvalPolicy="on-request")
        output = self.home.stub.requests[-1]["body"]["input"][-1]
        self.assertIn("48213", json.dumps(output))
        self.assertEqual(output["type"], "function_call_output")

    def in_the_terminal(self, *flags):
        self.home = Home(self._testMethodName[5:20], TOOLS)
        self.freeboard("install", *flags)
        approving = App(self.home)
        approving.trust_hooks()
        approving.close()
        approving.process.stdout.close()
        terminal = Terminal(self.home)
        self.addCleanup(terminal.close)
        terminal.say(f"Add coupons. {RULE}", step(20_000, say("The cart is done.")))
        terminal.shows("The cart is done.")
        return terminal

    def turn_kinds(self):
        main = [request for request in self.home.stub.requests if not (request["body"].get("text") or {}).get("format")]
        return [request["meta"].get("request_kind") for request in main]

    def test_idle_it_compacts_on_request_and_keeps_the_draft(self):
        terminal = self.in_the_terminal()
        terminal.type("half a thought")
        self.freeboard("compact")
        terminal.shows("Context compacted")
        terminal.shows("half a thought")

    def test_busy_it_compacts_once_the_turn_has_ended(self):
        terminal = self.in_the_terminal()
        terminal.say("Once more.", step(30_000, say("All tidy."), delay=6))
        while self.home.stub.script:
            time.sleep(0.1)
        self.assertIn("Queued", self.freeboard("compact"))
        terminal.shows("Context compacted")
        terminal.shows("All tidy.")
        self.assertNotIn("turn_aborted", self.home.rollouts()[0].read_text())

    def test_autopilot_compacts_at_the_end_of_a_turn(self):
        terminal = self.in_the_terminal("--autopilot")
        terminal.say("Once more.", step(240_000, say("All tidy.")))
        terminal.shows("Context compacted")
        terminal.shows("Autopilot compacts")
        self.assertEqual(self.turn_kinds().count("compaction"), 1)


if __name__ == "__main__":
    isolate(*sys.argv[1:3])
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
