"""The plugin in the real Claude Code, with its default permissions."""

import json
import subprocess
from pathlib import Path

from claude_scenarios import ASK, BRIEF, FORGETFUL, RULE, begin, fill, freeboard, own, restored_once, sessions
from rig import Headless, Terminal, wait_for
from stub import Reply, summary

REPOSITORY = Path(__file__).resolve().parents[2]
DETAIL = "the staging port is 48213"
ECHO = ("Bash", {"command": "echo one more", "description": "Print"})


def client(rig, *args):
    ran = subprocess.run([rig.client, *args], env=rig.env, cwd=rig.cwd, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout + ran.stderr


def from_the_marketplace(rig):
    rig.prepare()
    client(rig, "plugin", "marketplace", "add", str(REPOSITORY))
    client(rig, "plugin", "install", "freeboard@freeboard")


def onto_the_path(rig):
    (rig.out / "home/.local/bin").mkdir(parents=True)
    (rig.out / "home/.local/bin/freeboard").symlink_to(rig.out.parent / "my tools/freeboard")


def tool(name, **arguments):
    return (f"mcp__plugin_freeboard_freeboard__{name}", arguments)


def last_result(rig):
    return json.dumps(json.loads(rig.stub.sent("main")[-1])[-2:]).partition("tool_result")[2]


def a_removed_detail_is_found(rig, *flags):
    session = begin(rig, "--permission-mode", "default", *flags)
    echo = ("Bash", {"command": f"echo {DETAIL}", "description": "Print"})
    session.say("Look at staging.", Reply("Looking.", 31_000, [echo]), Reply("Seen.", 32_000))
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("/compact")
    session.say("Which port?", Reply("Searching.", 26_000, [tool("search", query="staging port")]), Reply("Found."))
    assert DETAIL in last_result(rig), last_result(rig)
    assert not session.messages[-1]["permission_denials"]


def a_removed_detail_is_found_by_an_older_client(rig):
    a_removed_detail_is_found(rig, "--model", "claude-opus-4-8")


def tools_know_their_session(rig):
    """Five sessions are open in one folder, and one of them has been cleared."""
    fruits = ["apricot", "blueberry", "cherry", "damson", "elderberry", "feijoa"]
    terminal = begin(rig, "--permission-mode", "default", kind=Terminal)
    terminal.say(f"Add {fruits[-1]} jam.", Reply("Added."))
    terminal.say("/clear")
    running = [terminal, *(Headless(rig, "--permission-mode", "default") for _ in range(4))]
    for session, fruit in zip(running, fruits, strict=False):
        session.say(f"Add {fruit} jam.", Reply("Added."))
    for session, fruit in zip(running, fruits, strict=False):
        session.say("What did I ask for?", Reply("Looking.", 21_000, [tool("state")]), Reply("Jam."))
        assert [named for named in fruits if named in last_result(rig)] == [fruit], last_result(rig)


def slash_commands(rig, *flags):
    terminal = begin(rig, *flags, kind=Terminal)
    asked = len(rig.stub.sent("main"))
    assert "30k of" in terminal.say("/freeboard:status", settle=3), terminal.screen()
    assert "Pinned" in terminal.say("/freeboard:pin Prices are in cents; $(date) stays text.", settle=3), (
        terminal.screen()
    )
    screen = terminal.say("/freeboard:recall payments", settle=3)
    assert "payments table" in screen.partition("stays text")[2], screen
    assert len(rig.stub.sent("main")) == asked
    terminal.say("/compact", settle=3)
    terminal.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig, "Prices are in cents; $(date) stays text.")


def slash_commands_in_an_older_client(rig):
    slash_commands(rig, "--model", "claude-opus-4-8")


def with_the_settings_hooks_everything_happens_once(rig):
    from_the_marketplace(rig)
    onto_the_path(rig)
    (rig.out / "home/.config/freeboard").mkdir(parents=True)
    (rig.out / "home/.config/freeboard/config.toml").write_text('[advice.reminder]\ntools = "*"\n')
    terminal = begin(rig, kind=Terminal)
    terminal.say("Tidy the imports.", *[Reply("Running.", 40_000, [ECHO])] * 3, Reply("Tidied.", 340_000))
    # The client sometimes writes the last reply only after the stop hooks. The warning then comes with this prompt.
    screen = terminal.say("Thank you.", Reply("Welcome.", 340_100), settle=3)
    assert screen.count("92% full") == 1, screen
    [state] = own(rig).glob("sessions/*/notes.json")
    assert '"calls":3' in state.read_text().replace(" ", ""), state.read_text()
    rig.stub.summaries.append(summary(FORGETFUL))
    terminal.say("/compact", settle=3)
    terminal.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig)
    assert rig.stub.sent("compact")[-1].partition("Additional Instructions")[2].count(RULE) == 1


def alone(rig):
    from_the_marketplace(rig)
    onto_the_path(rig)
    session = Headless(rig)
    session.say(ASK, Reply("The cart is done.", 20_000))
    fill(session)
    rig.stub.summaries.append(summary(FORGETFUL))
    session.say("Go on.", Reply("Going on.", 26_000))
    restored_once(rig)


def alone_without_the_program(rig):
    from_the_marketplace(rig)
    terminal = Terminal(rig)
    screen = terminal.say(ASK, Reply("Running.", 20_000, [ECHO]), Reply("Done.", 21_000))
    assert screen.count("the freeboard program is not") == 1 and "error" not in screen.lower(), screen
    screen = Terminal(rig).say(ASK, Reply("Done.", 20_000))
    assert "freeboard program" not in screen and BRIEF not in rig.stub.sent("main")[-1], screen


def the_client_names_its_own_trigger(rig):
    rig.env["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "250000"
    terminal = begin(rig, kind=Terminal)
    wait_for(lambda: "reports" in freeboard(rig, "explain"))
    [view] = sessions(rig)
    assert view["trigger"] == 217_000 and view["cache_expires_at"] and view["can_compact"], view
    assert "cache cold in" in freeboard(rig, "statusline", view["id"])
    terminal.say("/exit")


def valid_and_removable(rig):
    def files():
        return {
            path: path.read_bytes() if path.is_file() else None
            for path in rig.config.rglob("*")
            if ".freeboard-" not in path.name
        }

    rig.prepare()
    before = files()
    freeboard(rig, "install")
    [placed] = rig.config.glob("**/placed-by-freeboard")
    freeboard(rig, "uninstall")
    assert files() == before, files().keys() ^ before.keys()
    freeboard(rig, "install")
    for folder in (REPOSITORY, REPOSITORY / "plugin", placed.parent):
        said = client(rig, "plugin", "validate", str(folder))
        assert said.rstrip().endswith("Validation passed") and (folder == placed.parent or "⚠" not in said), said
