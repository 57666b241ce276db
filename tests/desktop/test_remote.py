"""Another machine's sessions, through a real ssh and sshd."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

from harness import PANEL, PROGRAM, AppTest
from headless import AMBER, GREEN, RED, run, until
from sshd import Sshd
from transcripts import CLOSE, FINE, FULL, Session

HERE = Path(__file__).parent
CLIENT = os.environ.get("FREEBOARD_TEST_CLAUDE")
SSHD = os.environ.get("FREEBOARD_TEST_SSHD")
RULE = "Never write to the payments table."


class RemoteTest(AppTest):
    def setUp(self):
        if not SSHD:
            self.assertNotEqual(os.environ.get("CI"), "true", "FREEBOARD_TEST_SSHD is not set")
            self.skipTest("set FREEBOARD_TEST_SSHD to an unpacked openssh-server")
        super().setUp()
        self.there = self.home / "there"
        (self.there / "api").mkdir(parents=True)
        variables = {"HOME": self.there, "FREEBOARD_SYSTEM_ROOT": self.there / "system"}
        self.sshd = Sshd(SSHD, self.home / "sshd", variables)
        self.addCleanup(self.sshd.stop)
        self.sshd.start()
        self.far = Session(self.there / ".claude", self.there / "api", "Rate limits").say("Begin.").reply(20_000)
        self.session("shop", "Codes", FINE)

    def configure(self, **remotes):
        tables = [f'[[remotes]]\nname = "{name}"\ncommand = {json.dumps(words)}\n' for name, words in remotes.items()]
        self.config.write_text("".join(tables))

    def test_it_is_added_in_settings_and_joins_the_icon_notifications_and_pages(self):
        self.far.say(RULE).grow(FINE).register("idle")
        page = self.drive()
        page.press("Settings")
        page.enter("Name of the machine", "build")
        page.enter("Command that runs", shlex.join(self.sshd.command(PROGRAM)))
        page.shows("Connected, with 1 session.")
        self.inspect("settings-remote")

        self.far.grow(FULL)
        self.tray.turns(RED)
        self.assertIn("api (main) on build", self.notifications.number(1))
        self.notifications.dismiss()
        self.open_panel().shows("api build Rate limits", "shop Codes")
        self.inspect("panel-remote", PANEL)
        page.press("Copy /compact")
        page.shows("on build", "Paste")
        self.assertIn("payments table", run("xclip", "-o", "-selection", "clipboard"))
        page.press("Mute api")
        self.tray.turns(GREEN)
        page.press("api")

        self.far.reply(368_000).compact("The user said to begin.").reply(30_000).save()
        page.switch("main").press("Compactions")
        page.shows("What the summary may lack", RULE)
        self.inspect("session-remote")
        page.press("Pin", within=RULE)
        until(lambda: '"pinned": true' in self.freeboard("state", f"build:{self.far.id}", "--json").stdout)

        page.press("Settings")
        page.press("Remove build")
        page.drops("Rate limits", selector="nav")
        until(lambda: not self.sshd.connections(), "the connection is still open")

    def test_one_that_goes_down_or_silent_is_one_problem_and_comes_back(self):
        self.far.grow(CLOSE)
        self.configure(build=self.sshd.command(PROGRAM))
        page = self.drive()
        self.tray.turns(AMBER)
        page.press("api")
        page.shows("How the trigger was worked out", "claude-opus")
        self.assertEqual(self.sshd.logins(), 1)

        self.sshd.stop()
        self.tray.turns(GREEN)
        page.shows("Connection refused", "unreachable")
        self.assertEqual(page.text().count("A remote machine has a problem"), 1)
        self.inspect("remote-down")
        self.sshd.start()
        self.tray.turns(AMBER)
        page.drops("A remote machine has a problem")

        self.sshd.freeze()
        self.session("docs", "Guide", FULL)
        self.tray.turns(RED)
        page.shows("It did not answer within 10 seconds", timeout=45)
        page.drops("A remote machine has a problem")

    def test_check_lists_what_ssh_refused_and_never_asks_for_a_password(self):
        self.far.grow(CLOSE)
        self.configure(
            build=self.sshd.command(PROGRAM),
            locked=self.sshd.command(PROGRAM, key="stranger"),
            new=self.sshd.command(PROGRAM, known="nobody"),
            bare=self.sshd.command(self.there / "freeboard"),
        )
        ran = self.freeboard("check")
        self.assertEqual(ran.returncode, 1)
        self.assertIn(f"build:{self.far.id[:8]}  api (main) on build: Rate limits", ran.stdout)
        causes = ["bare: `freeboard` was not found there", "locked: It wants a password", "new: Its host key is new"]
        for line, cause in zip(ran.stderr.splitlines(), causes, strict=True):
            self.assertIn(cause, line)
        self.assertNotIn("Failed password", (self.sshd.folder / "log").read_text())

    def test_the_hosts_own_command_and_forwardings_are_left_out(self):
        self.far.grow(CLOSE)
        settings, forwarded = self.home / "ssh_config", self.home / "forwarded"
        settings.write_text(f"RemoteCommand tmux attach\nForwardAgent yes\nLocalForward {forwarded} {self.home}/far\n")
        self.configure(build=self.sshd.command(PROGRAM, settings=settings))
        self.assertIn("api (main) on build", self.freeboard("check").stdout)
        self.assertFalse(forwarded.exists())

    def test_too_many_keys_is_a_refused_login(self):
        keys = [self.home / f"key{number}" for number in range(7)]
        for key in keys:
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        settings = self.home / "ssh_config"
        settings.write_text("".join(f"IdentityFile {key}\n" for key in keys))
        self.configure(build=self.sshd.command(PROGRAM, key="stranger", settings=settings))
        self.assertRegex(self.freeboard("check").stderr, "refused the key.*Too many authentication failures")

    def test_the_real_client_is_compacted_from_the_panel_and_the_command_line(self):
        if not CLIENT:
            self.assertNotEqual(os.environ.get("CI"), "true", "FREEBOARD_TEST_CLAUDE is not set")
            self.skipTest("set FREEBOARD_TEST_CLAUDE to the real client")
        out = self.home / "rig"
        there = ["env", f"HOME={out}/home", f"CLAUDE_CONFIG_DIR={out}/config", PROGRAM]
        self.configure(build=self.sshd.command(shlex.join(map(str, there))))
        command = [
            sys.executable,
            "-B",
            HERE.parent / "rigs/claude-code/run.py",
            CLIENT,
            HERE / "remote_scenario.py",
            out,
        ]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as rig:

            def step(line):
                print(line, file=rig.stdin, flush=True)
                self.assertEqual(rig.stdout.readline(), "done\n")

            step(PROGRAM)
            step("fill")
            self.drive()
            self.tray.turns(RED)
            self.open_panel().press("Compact")
            step("compacted")
            self.tray.turns(GREEN)

            step("fill")
            sessions = json.loads(self.freeboard("check", "--json").stdout)["sessions"]
            [name] = [f"build:{session['id']}" for session in sessions if session["host"]]
            self.assertEqual(self.freeboard("compact", name).returncode, 0)
            step("compacted")
            self.assertEqual(len(json.loads(self.freeboard("audit", name, "--json").stdout)["compactions"]), 2)
        self.assertEqual(rig.returncode, 0)
