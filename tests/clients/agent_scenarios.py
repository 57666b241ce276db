"""What test_agents.py runs inside the rigs of OpenCode, Gemini CLI and Copilot CLI."""

import json
import subprocess
from pathlib import Path

from scripted import SUMMARY, Step

MARKER = "[Freeboard record"
RULE = "Never touch the vendor folder."
FINDING = "The server runs nginx – not Apache, as the docs say."
FAILING = "ls /etc/apache2-of-the-shop"
# Most of the history, so that a client which keeps a share of it keeps only the next turn.
LONG = " ".join(hex(number**7) for number in range(1_500))
PIN = "Prices are whole cents."
UNSET = "KeyError: 'DATABASE_URL'"
MEND = "DATABASE_URL=sqlite:// pytest"
EARLIER = "Rename the basket to cart everywhere."


def freeboard(rig, *args, codes=(0, 1), stdin=""):
    program = rig.out.parent / "my tools/freeboard"
    ran = subprocess.run(
        [program, *args], input=stdin, env=rig.env, cwd=rig.cwd, capture_output=True, text=True, check=False
    )
    assert ran.returncode in codes, ran.stdout + ran.stderr
    return ran.stdout + ran.stderr


def view(rig):
    """The latest session of the rig's agent, as `check` gives it."""
    report = json.loads(freeboard(rig, "check", "--json"))
    assert report["problems"] == [], report["problems"]
    own = [session for session in report["sessions"] if session["agent"] == rig.agent and not session["headless"]]
    return max(own, key=lambda session: session["last_active"], default={})


def turn(rig, text, *steps):
    rig.prompt(text, *steps)
    rig.wait(lambda: not rig.script and (view(rig).get("state"), view(rig).get("tokens")) == ("idle", steps[-1].tokens))


def files_of_freeboard(rig):
    """What an agent's folders hold that names Freeboard."""
    found = [path for path in rig.config.rglob("*") if "freeboard" in path.name]
    return found + [path for path in rig.config.glob("*.json") if "freeboard" in path.read_text()]


def session_of_claude_code(rig, name, *contents):
    """Saves a transcript in which the user's side and the agent speak in turn."""
    common = {"sessionId": name, "cwd": str(rig.cwd), "timestamp": "2026-01-01T10:00:00Z"}
    transcript = rig.out / f"{name}.jsonl"
    with transcript.open("w") as file:
        for number, content in enumerate(contents):
            role = "assistant" if number % 2 else "user"
            place = {"uuid": f"u{number}", "parentUuid": f"u{number - 1}" if number else None}
            message = {"id": f"m{number}", "role": role, "content": content}
            print(json.dumps({"type": role, "message": message, **place, **common}), file=file)
    return str(transcript)


def send_handoff_from_claude_code(rig):
    freeboard(rig, "handoff", session_of_claude_code(rig, "earlier", EARLIER), "--to", ".", codes=[0])


def mend_an_error_in_claude_code(rig):
    def run(call, command, output, is_error):
        yield [{"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}]
        yield [{"type": "tool_result", "tool_use_id": call, "content": output, "is_error": is_error}]

    steps = [*run("a", "pytest", f"Exit code 1\n{UNSET}", True), *run("b", MEND, "3 passed", False)]
    transcript = session_of_claude_code(rig, "mended", "Run the tests.", *steps)
    stop = {"hook_event_name": "Stop", "session_id": "mended", "cwd": str(rig.cwd), "transcript_path": transcript}
    freeboard(rig, "hook", stdin=json.dumps(stop), codes=[0])


def journey(rig, act, *options):
    """A handoff, growth, a warning, an automatic compaction, the record, a pin, tools, a lesson, and uninstalling."""
    assert f"{rig.name}: hooks are installed." in freeboard(rig, "install")
    assert "FAULT" not in freeboard(rig, "doctor")
    send_handoff_from_claude_code(rig)
    rig.start(*options)

    turn(rig, f"Add discount codes. {RULE}", rig.run(20_000, FAILING), Step(21_000, FINDING))
    assert [request.text.count(EARLIER) > 0 for request in rig.sent("turn")] == [True, True]
    assert rig.sent("turn")[-1].text.count(MARKER) == 1
    assert json.loads(freeboard(rig, "handoff", "--list", "--json"))[0]["state"] == "delivered"
    assert (view(rig)["trigger"], view(rig)["risk"]) == (rig.trigger, "ok")

    turn(rig, "Look at the cart.", Step(rig.trigger * 85 // 100, LONG))
    assert view(rig)["risk"] == "warning"
    rig.wait(lambda: "% full" in rig.screen())

    steps = [
        rig.run(rig.trigger + 500, "echo 3 passed"),
        *rig.while_compacting(),
        rig.run(30_000, "true"),
        Step(31_000),
    ]
    turn(rig, "Run the tests.", *steps)
    first, second = [request for request in rig.sent("turn") if SUMMARY in request.text][-2:]
    assert first.text.count(MARKER) == 1, first.text
    for words in (RULE, FINDING, f"$ {FAILING}", "exit 2"):
        assert words in first.text, (words, first.text)
    # The prompt cache holds only while a request begins as the one before did.
    assert second.messages[: len(first.messages)] == first.messages
    assert (view(rig)["compactions"], view(rig)["record"]) == (1, "given_back")
    (audit,) = json.loads(freeboard(rig, "audit", "--json"))["compactions"]
    assert audit["trigger"] == "auto" and FINDING in audit["delivered"]

    freeboard(rig, "pin", PIN, codes=[0])
    search = Step(32_000, tool=rig.own_tool.format("search"), arguments={"query": "nginx"})
    note = rig.run(33_000, f"'{rig.out.parent}/my tools/freeboard' pin 'The agent says so.'")
    mend_an_error_in_claude_code(rig)
    failure = rig.run(33_500, f'sh -c "echo \\"{UNSET}\\"; exit 1" pytest')
    turn(rig, "Go on.", search, note, failure, Step(34_000))
    last = rig.sent("turn")[-1].text
    assert last.count(MEND) == 1, last
    assert (
        last.count(PIN) == 1 and last.count(MARKER) == 1 and last.count("runs nginx") > first.text.count("runs nginx")
    )
    pins = json.loads(freeboard(rig, "pins", "--json"))
    assert "agent" in json.dumps(pins)

    act(rig)
    assert not Path(rig.home, ".local/share/freeboard/hooks.log").exists()
    rig.quit()
    rig.wait(lambda: view(rig)["state"] == "ended")
    freeboard(rig, "uninstall", codes=[0])
    assert files_of_freeboard(rig) == []


def compacts_on_request(rig):
    asked = len(rig.sent("compaction"))
    freeboard(rig, "compact", view(rig)["id"], codes=[0])
    rig.wait(lambda: view(rig)["compactions"] == 2)
    assert len(rig.sent("compaction")) == asked + 1
    turn(rig, "Carry on.", Step(15_000))
    last = rig.sent("turn")[-1].text
    assert last.count(MARKER) == 1 and PIN in last and FINDING in last
    assert json.loads(freeboard(rig, "audit", "--json"))["compactions"][-1]["trigger"] == "manual"


def opencode(rig):
    journey(rig, compacts_on_request)


def gives_the_line_to_paste(rig):
    refusal = freeboard(rig, "compact", view(rig)["id"], codes=[2])
    assert "lets no other program" in refusal and "/compress" in refusal, refusal
    rig.prompt("freeboard:status")
    rig.wait(lambda: "34k" in rig.screen())


def gemini(rig):
    journey(rig, gives_the_line_to_paste)


def copilot(rig):
    journey(rig, compacts_on_request, "--experimental")
