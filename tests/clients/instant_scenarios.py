"""Instant compactions with the real Claude Code in a terminal. The proof is the scripted API's request log."""

import json
import re

from claude_scenarios import ASK, BASH, BRIEF, FORGETFUL, begin, freeboard, own, sessions
from rig import Terminal, wait_for
from stub import Reply, summary

FAILING = ("Bash", {"command": "ls apache2-of-the-shop", "description": "Look"})
LINE = "compacted in an instant"


def compactions(rig):
    return sessions(rig, code=None)[0]["compactions"]


def audits(rig):
    return json.loads(freeboard(rig, "audit", "--json", code=None))["compactions"]


def work(terminal, name, tokens=200_000):
    calls = [("Bash", {"command": f"echo {name}-{step}"}) for step in (1, 2)]
    terminal.say(f"Do {name}.", Reply("On it.", 40_000, calls, thinking=f"About {name}."), Reply("Done.", tokens))


def assert_well_formed(rig):
    """Roles alternate, each call has its result, and the first prompt and the early failure are there once."""
    sent = rig.stub.sent("main")[-1]
    messages = [message for message in json.loads(sent) if message["role"] != "system"]
    assert [message["role"] for message in messages] == ["user", "assistant"] * (len(messages) // 2) + ["user"], sent
    blocks = [block for message in messages if isinstance(message["content"], list) for block in message["content"]]
    calls = [block["id"] for block in blocks if block["type"] == "tool_use"]
    assert sorted(calls) == sorted(block["tool_use_id"] for block in blocks if block["type"] == "tool_result"), sent
    # After a typed /compact, the client repeats what the hook told the summariser.
    unechoed = re.sub(r"<local-command-stdout>.*?</local-command-stdout>", "", sent)
    assert [unechoed.count(words) for words in (BRIEF, ASK, "ls apache2")] == [1, 1, 1], sent
    return unechoed


def with_a_failure(rig, *flags):
    terminal = begin(rig, *flags, kind=Terminal)
    terminal.say("Look at the server.", Reply("", 31_000, [FAILING]), Reply("It is not Apache.", 32_000))
    for name in ("alpha", "bravo", "charlie"):
        work(terminal, name, 100_000)
    return terminal


def five_then_a_resume_a_rewind_and_a_summary(rig):
    terminal = with_a_failure(rig)
    sizes = []
    for number in range(1, 6):
        work(terminal, f"part{number}")
        if number == 3:
            terminal.say("/freeboard:compact")
        else:
            assert "Compacted" in freeboard(rig, "compact", "--instant")
        wait_for(lambda number=number: compactions(rig) == number)
        assert sessions(rig)[0]["tokens"] < 60_000
        screen = terminal.say("Go on.", Reply("Going on.", 30_000))
        sent = assert_well_formed(rig)
        assert f"About part{number}." in sent and sent.count(f"Do part{number}.") == 1, sent
        assert f"{LINE}: 200k" in screen and "not a new request" not in screen, screen
        sizes.append(len(sent))
    assert not rig.stub.sent("compact") and max(sizes) < min(sizes) + 3_000, sizes
    assert [(audit["instant"], audit["verdict"]) for audit in audits(rig)] == [(True, "passed")] * 5
    assert sessions(rig)[0]["record"] == "given_back"
    assert json.loads(freeboard(rig, "stats", "--json"))["metrics"]["compaction.instant"] == 5
    assert "5 instant compactions, all given back" in freeboard(rig, "report", code=None)

    session = sessions(rig)[0]["id"]
    terminal.say("/exit")
    terminal = Terminal(rig, "--resume", session)
    terminal.say("Where were we?", Reply("At part five.", 31_000))
    assert_well_formed(rig)

    # Four entries back is "Do part5.", a turn that the last compaction kept.
    terminal.say("/rewind")
    for key in ("Up", "Up", "Up", "Up", "Enter", "Enter"):
        terminal.keys(key)
    terminal.keys("C-u")
    terminal.say("Do the footer instead.", Reply("Done.", 32_000))
    assert "Do part5." not in assert_well_formed(rig)

    rig.stub.summaries.append(summary(FORGETFUL))
    terminal.say("/compact")
    wait_for(lambda: compactions(rig) == 6)
    terminal.say("Go on.", Reply("Going on.", 26_000))
    sent = assert_well_formed(rig)
    assert "Do part5." not in sent and sent.count("Do part4.") == 1 and "by Freeboard" not in sent, sent
    assert not (own(rig) / "hooks.log").exists(), (own(rig) / "hooks.log").read_text()


def twice_on_an_older_client(rig):
    """It marks neither the record nor the kept turns."""
    terminal = with_a_failure(rig, "--model", "claude-opus-4-8")
    for _ in range(2):
        freeboard(rig, "compact", "--instant")
        terminal.say("Go on.", Reply("Going on.", 30_000))
        assert_well_formed(rig)
    said = json.loads(freeboard(rig, "state", "--json"))["conversation"]
    words = ["".join(piece for piece, _ in turn["pieces"]) for turn in said]
    assert words[3:] == ["Do alpha.", "Do bravo.", "Do charlie.", "Go on.", "Go on."], words
    assert "the user" not in freeboard(rig, "recall", "no summary", code=None)


def refused_where_it_would_lose_something(rig):
    terminal = begin(rig, "--permission-mode", "plan", kind=Terminal)
    assert "plan mode" in refusal(rig)
    terminal.keys("BTab")
    sleeper = ("Bash", {"command": "sleep 60", "description": "Wait", "run_in_background": True})
    terminal.say("Start the server.", Reply("", 31_000, [sleeper]), Reply("Started.", 32_000))
    assert "background" in refusal(rig)
    assert compactions(rig) == 0 and not rig.stub.sent("compact")


def refusal(rig):
    assert freeboard(rig, "compact", "--instant", code=2) == ""
    return sessions(rig, code=None)[0]["compaction_stop"]["why"]


def autopilot_until_the_api_refuses(rig):
    rig.prepare()
    freeboard(rig, "install", "--autopilot")
    config = rig.out / "home/.config/freeboard/config.toml"
    config.write_text("[autopilot]\nenabled = true\ninstant = true\n")
    terminal = with_a_failure(rig)
    terminal.say("Once more.", Reply("Running.", 300_000, [BASH]), Reply("Done.", 360_000))
    wait_for(lambda: LINE in terminal.screen())
    assert compactions(rig) == 1 and not rig.stub.sent("compact")

    rig.stub.summaries.append(summary(FORGETFUL))
    # The client tries again by itself, with less in the request, before it gives up.
    rig.stub.replies.extend([Reply(error=(400, "messages.1: the history is not acceptable"))] * 9)
    terminal.keys("-l", "Go on.")
    terminal.keys("Enter")
    wait_for(lambda: compactions(rig) == 2)
    rig.stub.replies.clear()
    assert "instant = false" in config.read_text() and "About charlie" not in rig.stub.sent("compact")[0]
    terminal.say("Go on.", Reply("Going on.", 30_000))
    assert "About charlie" not in assert_well_formed(rig)
