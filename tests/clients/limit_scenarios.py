"""Freeboard's idea of the client's limits and instruction files, held against the real Claude Code."""

import json
import re
import subprocess

from claude_scenarios import ASK, RULE, freeboard, sessions
from rig import Headless
from stub import Reply

TEAM_RULE = "Always indent with tabs."
# The client's strings lie end to end in its program, so an id is known by its form.
FAMILY = "(?:opus|sonnet|haiku|fable|mythos)"
MODEL = re.compile(
    rf"claude-(?:3(?:-\d)?-{FAMILY}|{FAMILY}-(?:preview|\d(?:-\d(?!\d))?))(?:-latest|(?:-v\d)?[-@]20\d{{6}})?".encode()
)


def spellings(model):
    """As Anthropic, a gateway and Bedrock write it, and with the larger window."""
    dotted = re.sub(r"(?<=-\d)-(?=\d\b)", ".", model)
    return {model, f"anthropic/{dotted}", f"us.anthropic.{model}-v1:0", f"{model}[1m]"}


def disagreement(rig, session):
    """After a reply, the client's own trigger and Freeboard's, if they differ. No hook or plugin tells Freeboard."""
    session.say("Go on.", Reply())
    client = session.context()
    view = next(view for view in sessions(rig) if view["id"] == session.id)
    fires = client["isAutoCompactEnabled"] and client["autocompactSource"] != "auto"
    theirs = (client.get("autoCompactThreshold") if client["isAutoCompactEnabled"] else None, fires)
    ours = (view["trigger"] if view["at_trigger"] != "stops" else None, view["fires_at_trigger"])
    return None if theirs == ours else f"the client has {theirs}, and Freeboard {ours}"


def every_model(rig):
    named = {match.decode() for match in MODEL.findall(rig.client.read_bytes())}
    assert len(named) > 30 and "claude-opus-5-6" in named, named
    session = Headless(rig)
    wrong = []
    for model in sorted({spelling for name in named for spelling in spellings(name)}):
        session.control("set_model", model=model)
        if fault := disagreement(rig, session):
            wrong.append(f"{model}: {fault}")
    assert not wrong, "\n".join(wrong)


def git(rig, *args):
    identity = ["-c", "user.name=Dev", "-c", "user.email=dev@example.com"]
    subprocess.run(["git", *identity, *args], cwd=rig.cwd, env=rig.env, check=True, capture_output=True)


def local_settings_at_the_top(rig):
    top = rig.cwd
    git(rig, "init")
    git(rig, "commit", "--allow-empty", "-m", "Begin")
    git(rig, "worktree", "add", "../side")
    for folder in (".claude", "api"):
        (top / folder).mkdir()
    (top / ".claude/settings.local.json").write_text('{"autoCompactWindow": 150000}')
    for rig.cwd in (top / "api", top.parent / "side"):
        session = Headless(rig)
        assert not (fault := disagreement(rig, session)), fault
        assert session.context()["autoCompactThreshold"] == 117_000


def switches(rig):
    rig.prepare()
    for value in ("1", "True", "yes", "on", "0", "off", "2"):
        (rig.config / "settings.json").write_text(json.dumps({"env": {"DISABLE_AUTO_COMPACT": value}}))
        session = Headless(rig)
        assert not (fault := disagreement(rig, session)), f"{value}: {fault}"
        session.close()


def a_promoted_rule_arrives(rig):
    git(rig, "init")
    (rig.cwd / "AGENTS.md").write_text(f"{TEAM_RULE}\n")
    session = Headless(rig)
    session.say(ASK, Reply())
    rule = next(item for item in json.loads(freeboard(rig, "state", "--json"))["items"] if item["text"] == RULE)
    freeboard(rig, "promote", rule["id"])
    freeboard(rig, "init")
    Headless(rig).say("Hello.", Reply())
    request = rig.stub.sent("main")[-1]
    assert [request.count(words) for words in (TEAM_RULE, RULE, "Compact instructions")] == [1, 1, 1], request
