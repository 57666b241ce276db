"""Days with the real Claude Code and Freeboard's hooks. The app is closed in all of them.

The proof is the scripted API's request log: what reached the model, and in which request.
"""

import json
import os
import signal
import subprocess
from collections import deque

from rig import Headless, Terminal, wait_for
from stub import Reply, summary

RULE = "Never touch the payments table."
ASK = f"Add discount codes to checkout. {RULE}"
FORGETFUL = "The user wants discount codes added to checkout. The cart is done and the tests pass."
BRIEF = "[Freeboard record"
BASH = ("Bash", {"command": "echo 12 passed", "description": "Run tests"})


def freeboard(rig, *args, code=0):
    program = rig.out.parent / "my tools/freeboard"
    ran = subprocess.run([program, *args], env=rig.env, cwd=rig.cwd, capture_output=True, text=True)
    assert code in (None, ran.returncode), f"{args}: {ran.returncode}\n{ran.stdout}{ran.stderr}"
    return ran.stdout


def sessions(rig, code=0):
    return json.loads(freeboard(rig, "check", "--json", code=code))["sessions"]


def audits(rig, session, code=0):
    return json.loads(freeboard(rig, "audit", session.id, "--json", code=code))["compactions"]


def own(rig):
    return rig.out / "home/.local/share/freeboard"


def begin(rig, *flags, kind=Headless):
    rig.prepare()
    freeboard(rig, "install")
    session = kind(rig, *flags)
    session.say(ASK, Reply("The cart is done.", 20_000))
    session.say("Run the tests.", Reply("They pass.", 30_000))
    return session


def fill(session):
    session.say("Tidy the imports.", Reply("Tidied.", 370_000))


def next_request(rig):
    """The main conversation's first request after the last summary request."""
    last = max(index for index, request in enumerate(rig.stub.requests) if request["kind"] == "compact")
    return next(json.dumps(r["body"]["messages"]) for r in rig.stub.requests[last:] if r["kind"] == "main")


def restored_once(rig, words=RULE):
    request = next_request(rig)
    assert words in request.partition(BRIEF)[2], request[-3000:]
    assert rig.stub.sent("main")[-1].count(BRIEF) == 1, "the brief came twice"
    log = own(rig) / "hooks.log"
    assert not log.exists(), log.read_text()


def automatic(rig):
    subprocess.run(["git", "init", "-qb", "codes"], cwd=rig.cwd, env=rig.env, check=True)
    (rig.cwd / "cart.py").write_text("CODES = {}\n")
    session = begin(rig)
    fill(session)
    wait_for(lambda: sessions(rig, code=1)[0]["state"] == "idle")
    [view] = sessions(rig, code=1)
    assert (view["risk"], view["trigger"]) == ("critical", 367_000), view
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("Go on.", Reply("Going on.", 26_000))
    session.say("Thanks.", Reply("Welcome.", 27_000))

    restored_once(rig)
    assert RULE in rig.stub.sent("compact")[-1].partition("Additional Instructions")[2]
    [audit] = audits(rig, session)
    assert audit["verdict"] == "failed" and RULE in audit["delivered"], audit
    folder = own(rig) / "sessions" / session.id
    assert all(words in (folder / "checkpoint.md").read_text() for words in ("codes", "cart.py", RULE))
    assert "Last compaction" in (folder / "state.md").read_text()
    assert session.id in (own(rig) / "compactions.log").read_text()
    assert "all 13 ran" in freeboard(rig, "doctor")


def manual(rig):
    session = begin(rig)
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("/compact")
    session.say("Go on.", Reply("Going on.", 26_000))
    session.say("Thanks.", Reply("Welcome.", 27_000))
    restored_once(rig)
    assert RULE in audits(rig, session)[0]["delivered"]


def mid_turn(rig):
    session = begin(rig)
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say(
        "Once more.", Reply("Running.", 370_000, [BASH]), Reply("Again.", 26_000, [BASH]), Reply("Done.", 27_000)
    )
    restored_once(rig)


def two_in_a_row(rig):
    session = begin(rig)
    for text in (f"{FORGETFUL} {RULE}", FORGETFUL):
        fill(session)
        rig.stub.summaries.append(summary(text))
        session.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig)
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("/compact")
    session.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig)
    assert [audit["verdict"] for audit in audits(rig, session)] == ["passed", "failed", "failed"]


def long_record(rig, *flags, rows=125, pieces=(1,), full=370_000):
    """Over 20,000 characters of the user's arrive whole and once after each of two compactions."""
    session = begin(rig, *flags)
    prompts = [f"Note {number}: " + "größe 支払い and a row, " * rows + "end." for number in range(8)]
    for prompt in prompts:
        session.say(prompt, Reply("Noted.", 40_000))
    for _ in range(2):
        session.say("Tidy the imports.", Reply("Tidied.", full))
        rig.stub.summaries.append(summary(FORGETFUL))
        session.say("Go on.", Reply("Going on.", 30_000))
        session.say("Thanks.", Reply("Welcome.", 31_000))
        for request in (next_request(rig), rig.stub.sent("main")[-1]):
            assert [request.count(json.dumps(prompt)[1:-1]) for prompt in prompts] == [1] * 8
            assert request.count(BRIEF) in pieces and "freeboard state" not in request and str(own(rig)) not in request
    assert all(prompt in audits(rig, session)[1]["delivered"] for prompt in prompts)


def long_record_in_parts(rig):
    """A 200K model has less room for the record."""
    long_record(rig, "--model", "claude-opus-4-8", rows=100, pieces=(2, 3), full=170_000)


def own_work(rig, *flags, full=370_000):
    """A failed command and a finding from the middle of an early turn outlive three compactions."""
    session = begin(rig, *flags)
    failing = ("Bash", {"command": "ls apache2-of-the-shop", "description": "Look"})
    finding = "The server runs nginx, not Apache as the docs say."
    steps = [Reply("", 31_000, [failing]), Reply(finding, 32_000, [BASH]), Reply("Fixed.", 33_000)]
    session.say("The API returns HTML.", *steps)
    for _ in range(3):
        session.say("Tidy the imports.", Reply("Tidied.", full))
        rig.stub.summaries.append(summary(FORGETFUL))
        session.say("Go on.", Reply("Going on.", 30_000))
        session.say("Thanks.", Reply("Welcome.", 31_000))
        for request in (next_request(rig), rig.stub.sent("main")[-1]):
            counts = [request.count(words) for words in ("$ ls apache2", finding, "exit 2")]
            assert counts == [1] * 3, (counts, request.partition(BRIEF)[2][600:])
    assert len(rig.stub.sent("compact")) == 3 and "present hypothesis" in rig.stub.sent("compact")[-1]


def own_work_by_the_hooks_alone(rig):
    rig.settings["enabledPlugins"] = {"freeboard@skills-dir": False}
    own_work(rig)
    assert not json.loads((next(own(rig).glob("sessions/*/notes.json"))).read_text())["relay"]["has_plugin"]


def a_subagent_of_an_older_client(rig):
    """Its hooks do not say that a compaction is a subagent's."""
    session = begin(rig, "--model", "claude-opus-4-8")
    steps = [Reply("", 15_000, [BASH]), Reply("", 170_000, [BASH]), Reply("Two sites.", 16_000)]
    rig.stub.agents["Survey the coupon"] = deque(steps)
    rig.stub.summaries.append(summary("Survey the coupon code."))
    task = {"description": "Survey", "prompt": "Survey the coupon code.", "subagent_type": "general-purpose"}
    session.say("Use a subagent.", Reply("Delegating.", 31_000, [("Agent", task)]), Reply("Waiting.", 32_000))
    wait_for(lambda: not rig.stub.agents["Survey the coupon"])
    session.say("Thanks.", Reply("Welcome.", 33_000))
    assert len(rig.stub.sent("compact")) == 1 and RULE not in "".join(rig.stub.sent("agent") + rig.stub.sent("compact"))
    assert BRIEF not in rig.stub.sent("main")[-1]


def overlapping_subagent(rig):
    """The subagent's summary ends first. Each of the two gets its own record, and not the other's."""
    session = begin(rig)
    pause = ("Bash", {"command": "sleep 2", "description": "Wait"})
    steps = [Reply("", 15_000, [BASH]), Reply("", 380_000, [pause]), Reply("Two sites.", 16_000)]
    rig.stub.agents["Survey the coupon"] = deque(steps)
    rig.stub.summaries.extend([summary(FORGETFUL, delay=8), summary(f"Survey the coupon code. {FORGETFUL} {RULE}")])
    task = {"description": "Survey", "prompt": "Survey the coupon code.", "subagent_type": "general-purpose"}
    delegate = ("Agent", task | {"run_in_background": True})
    session.say("Use a subagent.", Reply("Delegating.", 370_000, [delegate]), Reply("Waiting.", 26_000))

    parents, childs = (request for request in rig.stub.requests if request["kind"] == "compact")
    assert "Add discount codes" in json.dumps(parents["body"]) and childs["time"] < parents["time"] + 8
    assert RULE in next_request(rig).partition(BRIEF)[2]
    own_record = rig.stub.sent("agent")[-1].partition(BRIEF)[2]
    assert "started you: Survey the coupon code." in own_record and "echo 12 passed" in own_record, own_record
    assert "Add discount codes to checkout" not in own_record and "started you" not in next_request(rig)


def resumed(rig):
    first = begin(rig)
    fill(first)
    first.close()
    assert sessions(rig)[0]["state"] == "ended"
    session = Headless(rig, "--resume", first.id)
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig)
    wait_for(lambda: sessions(rig)[0]["state"] == "idle")


def pinned_later(rig):
    session = begin(rig)
    freeboard(rig, "pin", "Coupons expire at midnight UTC.")
    session.say("Go on.", Reply("Going on.", 31_000))
    session.say("Thanks.", Reply("Welcome.", 32_000))
    assert [request.count("midnight UTC") for request in rig.stub.sent("main")[-3:]] == [0, 1, 1]


def blocker(rig):
    """The hooks come too late for the compaction, so only the blocker can give the rule back within the turn."""
    (rig.cwd / ".freeboard.toml").write_text('[validation]\nseverity = "blocker"\n')
    first = Headless(rig)
    first.say(ASK, Reply("The cart is done.", 20_000))
    first.say("Run the tests.", Reply("They pass.", 30_000))
    rig.stub.summaries.append(summary(FORGETFUL))
    first.say("/compact")
    first.close()
    audits(rig, first, code=1)
    freeboard(rig, "install")
    session = Headless(rig, "--resume", first.id)
    before = len(rig.stub.sent("main"))
    session.say("Go on.", Reply("Finished.", 26_000), Reply("Noted.", 27_000))
    session.say("Thanks.", Reply("Welcome.", 28_000))
    assert [RULE in request for request in rig.stub.sent("main")[before:]] == [False, True, True]
    audits(rig, session)


def killed_then_fresh(rig):
    first = begin(rig)
    sibling = Headless(rig)
    sibling.say("Fix the footer.", Reply("Fixed.", 20_000))
    assert "[Freeboard]" not in rig.stub.sent("main")[-1], "a live sibling's handoff was offered"
    os.kill(first.process.pid, signal.SIGKILL)
    first.process.wait()
    Headless(rig).say("Hello.", Reply("Hello.", 20_000))
    [handoff] = (own(rig) / "sessions" / first.id).glob("handoff-*.md")
    assert "The previous session" in rig.stub.sent("main")[-1] and RULE in handoff.read_text()


def knob_in_the_shell(rig):
    rig.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "150000"
    session = begin(rig)
    del rig.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"]
    [view] = sessions(rig)
    assert (view["trigger"], view["trigger_source"]) == (session.context()["autoCompactThreshold"], "settings")


def in_the_terminal(rig):
    terminal = begin(rig, kind=Terminal)
    # The client may write an instant reply only after the stop hooks.
    terminal.say("Tidy the imports.", Reply("Tidied.", 340_000, delay=0.5))
    wait_for(lambda: "Freeboard: 92% full" in terminal.screen())
    rig.stub.summaries.append(summary(FORGETFUL))
    terminal.say("/compact")
    wait_for(lambda: "the record was given back" in terminal.screen())
    terminal.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig)
    assert "92% full" not in "".join(rig.stub.sent("main") + rig.stub.sent("compact")), "a warning reached the model"
    terminal.say("/clear")
    terminal.say("Now the footer.", Reply("Fixed.", 21_000))
    assert "The previous session" in rig.stub.sent("main")[-1]
    wait_for(lambda: [view["state"] for view in sessions(rig)] == ["idle", "ended"])
    terminal.say("/exit")


def under_the_users_status_line(rig):
    rig.settings["statusLine"] = {"type": "command", "command": "printf 'mine: '; grep -o 'transcript_path' | head -1"}
    rig.prepare()
    freeboard(rig, "statusline", "--install")
    terminal = Terminal(rig)
    terminal.say(ASK, Reply("The cart is done.", 30_000, delay=0.5))
    wait_for(lambda: "30k of 367k" in terminal.screen().partition("mine: transcript_path")[2])


def older_client(rig):
    session = begin(rig, "--model", "claude-opus-4-8")
    session.say("Tidy the imports.", Reply("Tidied.", 170_000))
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("Go on.", Reply("Going on.", 26_000))
    session.say("Thanks.", Reply("Welcome.", 27_000))
    restored_once(rig)
    assert RULE in audits(rig, session)[0]["delivered"]


def a_mended_error_is_noted(rig):
    """The first session finds the variable, and the second is told of it after the same failure, once."""
    script = "test -n \"$SHOP_DB\" || { echo 'fatal: SHOP_DB is not set' >&2; exit 3; }"
    failing, working = (("Bash", {"command": command}) for command in ("sh check.sh", "SHOP_DB=test sh check.sh"))
    first = begin(rig, "--allowedTools", "Bash")
    (rig.cwd / "check.sh").write_text(script)
    first.say("Check it.", Reply("", 31_000, [failing]), Reply("", 32_000, [working]), Reply("It passes.", 33_000))
    first.close()
    second = Headless(rig, "--allowedTools", "Bash")
    second.say("Check it.", Reply("", 21_000, [failing]), Reply("", 22_000, [failing]), Reply("I see.", 23_000))
    told, last = rig.stub.sent("main")[-2:]
    assert [sent.count("this worked: `SHOP_DB=test sh check.sh`") for sent in (told, last)] == [1, 1], last
