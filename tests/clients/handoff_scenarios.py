"""Work carried between the real Claude Code and the real Codex. The proof is each scripted API's request log."""

import importlib
import json
import subprocess
import sys
from pathlib import Path

from rig import Headless, Terminal
from stub import Reply

RULE = "Never touch the payments table."
PIN = "We never use Celery here."
STEPS = [f"Step {number}: {'mind the rounding. ' * 80}End of step {number}." for number in range(14)]


def freeboard(rig, *args):
    program = rig.out.parent / "my tools/freeboard"
    ran = subprocess.run([program, *args], env=rig.env, cwd=rig.cwd, capture_output=True, text=True)
    assert ran.returncode == 0, f"{args}: {ran.stdout}{ran.stderr}"
    return ran.stdout


def with_codex(rig):
    """Both clients with Freeboard installed, Codex in a second worktree. The two rigs' modules have the same names."""
    for name in ("rig", "stub"):
        del sys.modules[name]
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "rigs/codex"))
    codex, say = importlib.import_module("rig"), importlib.import_module("stub").say
    codex.CODEX = str((rig.out.parent / "codex").resolve())
    home = codex.Home("codex", project="tax", top=rig.out)
    git = ["git", "-C", rig.cwd, "-c", "user.name=test", "-c", "user.email=test@example.com"]
    for words in (["init"], ["commit", "--allow-empty", "-m", "Begin"], ["worktree", "add", home.cwd]):
        subprocess.run(git + words, env=rig.env, capture_output=True, check=True)
    shared = {"FREEBOARD_HOME": str(rig.out / "own"), "CLAUDE_CONFIG_DIR": str(rig.config)}
    for env in (rig.env, home.env):
        env |= shared | {"CODEX_HOME": str(home.codex)}
    rig.prepare()
    freeboard(rig, "install")
    app = codex.App(home)
    rig.sessions.append(app)
    app.trust_hooks()
    return app, say


def once(request, *texts):
    counts = {text[:40]: request.count(text) for text in texts}
    assert set(counts.values()) == {1}, counts


def there_and_back(rig):
    app, say = with_codex(rig)
    freeboard(rig, "pin", "--project", PIN)
    first = Headless(rig)
    first.say("Add discount codes to checkout.", Reply("The cart is done.", 20_000))
    once(rig.stub.sent("main")[-1], PIN)
    for text in [RULE, *STEPS]:
        first.say(text, Reply("Understood.", 30_000))
    freeboard(rig, "handoff", first.id, "--to", str(app.home.cwd))

    app.start()
    for text in ("Carry on.", "Round half up, always.", "Thanks."):
        app.turn(text, [say("Done.")])
        once(json.dumps(app.home.stub.requests[-1]["body"]), RULE, PIN, *STEPS)
    freeboard(rig, "handoff", app.thread, "--to", str(rig.cwd))
    app.start()
    app.turn("Something else.", [say("Done.")])
    other = json.dumps(app.home.stub.requests[-1]["body"])
    assert PIN in other and RULE not in other

    second = Headless(rig)
    for text in ("Finish it.", "And the tests.", "Good."):
        second.say(text, Reply("Finished.", 30_000))
        # The record of three sessions is cut into parts, and a cut may fall inside a step.
        once(rig.stub.sent("main")[-1], "User: Round half up, always.", RULE, PIN, "End of step 13.")


def slash_command(rig):
    rig.prepare()
    freeboard(rig, "install")
    terminal = Terminal(rig)
    terminal.say("Add discount codes to checkout.", Reply("The cart is done.", 20_000))
    terminal.say(RULE, Reply("Understood.", 21_000))
    terminal.say("/clear")
    asked = len(rig.stub.sent("main"))
    assert "gets the handoff of" in terminal.say("/freeboard:handoff", settle=3), terminal.screen()
    assert "Pinned" in terminal.say(f"/freeboard:pin {PIN}", settle=3), terminal.screen()
    assert len(rig.stub.sent("main")) == asked
    for text in ("Carry on.", "Thanks."):
        terminal.say(text, Reply("Done.", 22_000))
        once(rig.stub.sent("main")[-1], RULE)
        assert PIN in rig.stub.sent("main")[-1]
