"""What test_codex.py runs inside the rig: codex_scenarios.py VENDOR WORK [TEST...]."""

import json
import os
import signal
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

    def test_the_agents_own_work_outlives_three_compactions(self):
        self.start()
        finding = "The server runs nginx, not Apache as the docs say."
        failing = step(20_000, call("exec_command", cmd="ls /etc/apache2-of-the-shop"))
        self.app.turn(RULE, failing, step(21_000, say(finding), call("exec_command", cmd="true")), step(22_000))
        for _ in range(3):
            self.app.turn("Tidy the imports.", step(245_000))
            self.app.turn("Go on.", step(30_000))
            record = self.assert_restored(finding, "$ ls /etc/apache2-of-the-shop")["delivered"]
            self.assertEqual([record.count(words) for words in (finding, "exit 2")], [1, 1])

    def test_an_error_that_was_mended_before_gets_a_note(self):
        self.start()
        script = "test -n \"$SHOP_DB\" || { echo 'fatal: SHOP_DB is not set' >&2; exit 3; }"
        (self.home.cwd / "check.sh").write_text(script)

        def check(tokens, setting=""):
            return step(tokens, call("exec_command", cmd=f"{setting}sh check.sh"))

        self.app.turn("Check it.", check(20_000), check(21_000, "SHOP_DB=test "), step(22_000))
        self.app.start()
        self.app.turn("Check it.", check(20_000), check(21_000), step(22_000))
        notes = [text for text in texts(self.home.stub.requests[-1]) if "this worked" in text]
        self.assertEqual(len(notes), 1, notes)
        self.assertIn("`SHOP_DB=test sh check.sh`", notes[0])

    def test_a_subagent_gets_its_own_record_after_its_next_call(self):
        self.start(model="gpt-6.3-astra", provider="OpenAI")
        failing = custom("exec", 'text(await tools.exec_command({cmd: "ls /no-such-shop"}))')
        passing = custom("exec", 'text(await tools.exec_command({cmd: "true"}))')
        self.home.stub.child_script[:] = [step(250_000, failing), step(13_000, passing), step(14_000)]
        spawn = call("spawn_agent", "collaboration", task_name="scout", message="T1BBUVVF")
        wait = call("wait_agent", "collaboration", timeout_ms=20_000)
        self.app.turn(f"Add coupons. {RULE}", step(22_000, spawn), step(23_000, wait), step(24_000))
        childs = [request for request in self.home.stub.requests if "x-openai-subagent" in request["headers"]]
        (record,) = [text for text in texts(childs[-1]) if MARKER in text]
        self.assertIn("$ ls /no-such-shop", record)
        self.assertNotIn(RULE, record)
        self.assertNotIn(MARKER, json.dumps(self.home.stub.requests[-1]["body"]))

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

    def test_an_error_is_given_in_its_own_words(self):
        self.start(approve=False)
        self.app.turn("Add coupons.", step(20_000, error="server_error"))
        self.assertEqual(self.session()["need"]["kind"], "error")
        self.assertIn("scripted failure", self.freeboard("report"))

    def test_a_promoted_rule_arrives_beside_the_teams(self):
        self.start('project_doc_fallback_filenames = ["CLAUDE.md"]', approve=False)
        self.app.turn(f"Add coupons. {RULE}", step(20_000))
        thread = self.app.thread
        rule = next(item for item in json.loads(self.freeboard("state", "--json"))["items"] if item["text"] == RULE)
        promote = ["promote", rule["id"], "--session", thread]
        # Each of these takes the place of those before it.
        for name in ("CLAUDE.md", "AGENTS.md", "AGENTS.override.md"):
            theirs = f"Follow what {name} says."
            (self.home.cwd / name).write_text(theirs)
            self.freeboard(*promote)
            self.app.start()
            self.app.turn("Hello.", step(20_000))
            request = "".join(texts(self.home.stub.requests[-1]))
            self.assertEqual([request.count(theirs), request.count(RULE)], [1, 1], name)
        (self.home.cwd / "AGENTS.override.md").write_text("Use tabs.\n" * 3_500)
        ran = subprocess.run([PROGRAM, *promote], env=self.home.env, capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 2)
        self.assertIn("only the first 32,768 bytes", ran.stderr)

    def test_a_projects_settings_count_only_where_the_client_trusts_them(self):
        self.home = Home(self._testMethodName)
        config = self.home.codex / "config.toml"
        trusted = self.home.cwd
        # The folder, whether it is a repository, and which folders in it are trusted.
        table = [("nested", True, []), ("plain", False, []), ("both", True, [".", "api"]), ("top", True, ["."])]
        for name, is_repository, entries in table:
            top = trusted / name
            for folder in (".codex", "api"):
                (top / folder).mkdir(parents=True)
            (top / ".codex/config.toml").write_text("model_auto_compact_token_limit = 50000")
            if is_repository:
                subprocess.run(["git", "init", "-q"], cwd=top, check=True)
            trust = "".join(f'[projects."{top / entry}"]\ntrust_level = "trusted"\n' for entry in entries)
            config.write_text(config.read_text() + trust)
            self.home.cwd = top / "api"
            self.open()
            read = self.app.rpc("config/read", cwd=str(self.home.cwd))["config"]
            self.app.start(sandbox="read-only")
            self.app.turn("Hello.", step(20_000))
            self.assertEqual(
                self.session()["trigger"] == 50_000, read["model_auto_compact_token_limit"] == 50_000, name
            )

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

    def await_stop(self):
        deadline = time.monotonic() + 30
        while not (stop := json.loads(self.freeboard("check", "--json"))["sessions"][0]["compaction_stop"]):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.2)
        return stop

    def test_refused_the_compaction_says_why(self):
        self.in_the_terminal()
        self.home.stub.compaction_script[:] = [step(7_777, error="server_error")] * 9
        self.freeboard("compact")
        stop = self.await_stop()
        self.assertEqual(stop["kind"], "failed")
        self.assertIn("scripted failure", stop["why"])

    def test_killed_its_queued_compaction_does_not_outlive_it(self):
        terminal = self.in_the_terminal()
        terminal.say("Once more.", step(30_000, delay=60))
        while self.home.stub.script:
            time.sleep(0.1)
        self.assertIn("Queued", self.freeboard("compact"))
        [session] = json.loads(self.freeboard("check", "--json"))["sessions"]
        # The rig has a process namespace of its own, so these are the waiting process and this test's client.
        self.assertEqual(os.getpid(), 1)
        commands = {int(path.parent.name): path.read_bytes() for path in Path("/proc").glob("[0-9]*/cmdline")}
        for mark in (b"--attend", b"app-server"):
            for pid in [pid for pid, command in commands.items() if mark in command]:
                os.kill(pid, signal.SIGKILL)
        terminal.close()
        self.open()
        self.app.thread = self.app.rpc("thread/resume", threadId=session["id"])["thread"]["id"]
        self.assertEqual(self.session()["compaction"], "stopped")
        self.assertEqual(self.session()["compaction_stop"]["kind"], "expired")

    def test_autopilot_compacts_at_the_end_of_a_turn(self):
        terminal = self.in_the_terminal("--autopilot")
        terminal.say("Once more.", step(240_000, say("All tidy.")))
        terminal.shows("Context compacted")
        terminal.shows("Autopilot compacts")
        self.assertEqual(self.turn_kinds().count("compaction"), 1)


if __name__ == "__main__":
    isolate(*sys.argv[1:3])
    unittest.main(argv=[sys.argv[0], *sys.argv[3:]])
