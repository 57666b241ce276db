"""Compacting on request and on autopilot, with the real Claude Code in a terminal."""

import json
import time

from claude_scenarios import ASK, BASH, FORGETFUL, RULE, begin, fill, freeboard, own, restored_once, sessions
from rig import Headless, Terminal, wait_for
from stub import Reply, summary

DRAFT = "half a thought about the foo"
FAILED = "The compaction failed: Credit balance is too low."
ECHO = ("Bash", {"command": "echo one more", "description": "Print"})


def kinds(rig):
    return [request["kind"] for request in rig.stub.requests if request["kind"] in ("main", "compact")]


def stage(rig):
    return sessions(rig, code=None)[0]["compaction"]


def on_autopilot(rig, *flags):
    rig.prepare()
    assert "spends them for you" in freeboard(rig, "install", "--autopilot")
    terminal = Terminal(rig, *flags)
    terminal.say(ASK, Reply("The cart is done.", 20_000))
    rig.stub.summaries.append(summary(FORGETFUL))
    return terminal


def idle_with_a_draft(rig):
    terminal = begin(rig, kind=Terminal)
    rig.stub.summaries.append(summary(FORGETFUL, delay=2))
    terminal.keys("-l", DRAFT)
    assert "Compacting now" in freeboard(rig, "compact")
    wait_for(lambda: stage(rig) == "done")
    assert DRAFT in terminal.screen(), terminal.screen()
    assert RULE in rig.stub.sent("compact")[-1].partition("Additional Instructions")[2]
    terminal.say("ter", Reply("Going on.", 26_000))
    assert DRAFT + "ter" in rig.stub.sent("main")[-1]
    restored_once(rig)


def busy_waits(rig):
    terminal = begin(rig, kind=Terminal)
    slow = [Reply("Running.", 40_000, [BASH], delay=6), Reply("Done.", 41_000)]
    for cancelled in (True, False):
        rig.stub.replies.extend(slow)
        terminal.keys("-l", "Once more.")
        terminal.keys("Enter")
        wait_for(lambda: len(rig.stub.replies) == 1)
        assert "Queued" in freeboard(rig, "compact") and stage(rig) == "queued"
        if cancelled:
            freeboard(rig, "compact", "--cancel")
            wait_for(lambda: sessions(rig)[0]["state"] == "idle")
            time.sleep(3)  # to see that no compaction starts
    wait_for(lambda: stage(rig) == "done")
    assert kinds(rig) == ["main"] * 6 + ["compact"], kinds(rig)


def a_request_dies_with_its_session(rig):
    terminal = begin(rig, kind=Terminal)
    rig.stub.replies.append(Reply("Late.", 40_000, delay=60))
    terminal.keys("-l", "Once more.")
    terminal.keys("Enter")
    wait_for(lambda: not rig.stub.replies)
    assert "Queued" in freeboard(rig, "compact")
    terminal.close()
    Terminal(rig, "--continue").say("Go on.", Reply("Going on.", 41_000), settle=4)
    assert "compact" not in kinds(rig)


def without_a_module(rig):
    begin(rig, "--model", "claude-opus-4-8")
    assert freeboard(rig, "compact", code=2).startswith("/compact ")


def held_until_the_turn_ends(rig):
    terminal = on_autopilot(rig)
    steps = [Reply("Running.", 370_000, [ECHO]), Reply("Again.", 385_000, [ECHO]), Reply("Done.", 390_000)]
    terminal.say("Tidy the imports.", *steps)
    wait_for(lambda: stage(rig) == "done")
    assert kinds(rig) == ["main"] * 4 + ["compact"], kinds(rig)
    assert "Autopilot" in terminal.screen(), terminal.screen()
    terminal.say("Go on.", Reply("Going on.", 26_000), settle=3)
    restored_once(rig)
    assert kinds(rig).count("compact") == 1
    stats = freeboard(rig, "stats", code=None)
    assert "Autopilot" in stats and "0 manual, 1 by autopilot" in stats, stats


def held_no_further_than_the_limit(rig):
    terminal = on_autopilot(rig)
    steps = [Reply("Running.", 370_000, [ECHO]), Reply("Again.", 430_000, [ECHO]), Reply("Done.", 26_000)]
    terminal.say("Tidy the imports.", *steps)
    assert kinds(rig) == ["main"] * 3 + ["compact", "main"], kinds(rig)


def a_forced_compaction_is_not_held(rig):
    terminal = on_autopilot(rig)
    refusal = Reply(error=(400, "prompt is too long: 372000 tokens > 371000 maximum"))
    screen = terminal.say("Tidy the imports.", Reply("Running.", 370_000, [ECHO]), refusal, Reply("All tidy.", 26_000))
    assert kinds(rig) == ["main"] * 3 + ["compact", "main"] and "All tidy." in screen, (kinds(rig), screen)


def deleted_in_mid_hold(rig):
    terminal = on_autopilot(rig)
    terminal.say(
        "Tidy the imports.", Reply("Running.", 370_000, [ECHO]), Reply("Again.", 380_000, [ECHO], delay=3), settle=0
    )
    (rig.out.parent / "my tools/freeboard").unlink()
    rig.stub.replies.append(Reply("All tidy.", 26_000))
    wait_for(lambda: "All tidy." in terminal.screen())
    assert kinds(rig) == ["main"] * 3 + ["compact", "main"], kinds(rig)


def autopilot_waits_for_a_typist(rig):
    terminal = on_autopilot(rig)
    rig.stub.replies.append(Reply("Tidied.", 360_000, delay=3))
    terminal.keys("-l", "Tidy the imports.")
    terminal.keys("Enter")
    terminal.keys("-l", DRAFT)
    wait_for(lambda: "Tidied." in terminal.screen())
    time.sleep(3)  # to see that no compaction starts
    assert "compact" not in kinds(rig) and DRAFT in terminal.screen()


def nothing_without_autopilot(rig):
    terminal = begin(rig, kind=Terminal)
    terminal.say("Tidy the imports.", Reply("Tidied.", 360_000), settle=3)
    terminal.say("Once more.", Reply("Running.", 370_000, [ECHO]), Reply("Done.", 26_000))
    assert kinds(rig) == ["main"] * 4 + ["compact", "main"], kinds(rig)


def headless_on_request(rig):
    session = begin(rig, kind=Headless)
    fill(session)
    rig.stub.summaries.append(summary(FORGETFUL))
    freeboard(rig, "compact", session.id)
    wait_for(lambda: stage(rig) == "done")
    assert kinds(rig).count("compact") == 1


def resumed_after_compact_was_pressed(rig):
    terminal = begin(rig, kind=Terminal)
    rig.stub.replies.append(Reply("Tidied.", 345_000, delay=6))
    terminal.keys("-l", "Tidy the imports.")
    terminal.keys("Enter")
    wait_for(lambda: not rig.stub.replies)
    assert "Queued" in freeboard(rig, "compact")
    freeboard(rig, "compact", "--cancel")
    assert "was cancelled" in freeboard(rig, "check", code=None)
    wait_for(lambda: "Tidied." in terminal.screen())
    terminal.say("/exit")
    Terminal(rig, "--continue")
    [notes] = own(rig).glob("sessions/*/notes.json")
    freeboard(rig, "autopilot", "off", "--session", notes.parent.name)
    # The module has reported once it has named the model.
    wait_for(lambda: json.loads(notes.read_text())["acting"]["client"]["model"])
    [view] = sessions(rig, code=1)
    assert (view["trigger"], view["percent"], view["risk"]) == (367_000, 94, "critical"), view


def refused(rig, kind):
    session = begin(rig, kind=kind)
    rig.stub.summaries.append(Reply(error=(400, "Your credit balance is too low")))
    freeboard(rig, "compact", code=None)
    wait_for(lambda: stage(rig) == "stopped")
    [view] = sessions(rig)
    assert view["need"] == {"kind": "compaction_failed", "text": FAILED}, view
    assert FAILED in freeboard(rig, "check")
    return session


def the_api_refuses_the_summary(rig):
    terminal = refused(rig, Terminal)
    wait_for(lambda: FAILED in terminal.screen())
    freeboard(rig, "compact")
    wait_for(lambda: stage(rig) == "done")


def the_api_refuses_a_scripts_summary(rig):
    refused(rig, Headless)
