"""For the client rig: an interactive session that gets one reply of each size read from standard input."""

import subprocess
import sys

from rig import Headless, Terminal
from stub import Reply, summary


def scenario(rig):
    rig.stub.summaries.append(summary("The user asked to carry on with the work, several times."))
    session = Terminal(rig, "--model", "opus")
    for line in sys.stdin:
        session.say("Carry on with the work.", Reply(tokens=int(line)))
        print("replied", flush=True)
    assert len(rig.stub.sent("compact")) == 1


def install(rig):
    """The first line of standard input is Freeboard's program, and the second its folder."""
    program, rig.env["FREEBOARD_HOME"] = input(), input()
    rig.prepare()
    subprocess.run([program, "install"], env=rig.env, check=True, capture_output=True)


def compacted_from_the_panel(rig):
    install(rig)
    session = Terminal(rig)
    session.say("Add discount codes to checkout.", Reply(tokens=20_000))
    session.say("Carry on with the work.", Reply(tokens=345_000))
    session.keys("-l", "half a thought")
    rig.stub.summaries.append(summary("The user wants discount codes.", delay=3))
    print("ready", flush=True)
    input()
    assert len(rig.stub.sent("compact")) == 1 and "half a thought" in session.screen()


def queued_from_the_window(rig):
    install(rig)
    session = Terminal(rig)
    session.say("Add discount codes to checkout.", Reply(tokens=20_000))
    session.say("Carry on with the work.", Reply(tokens=310_000))
    rig.stub.summaries.append(summary("The user wants discount codes.", delay=3))
    session.say("Finish it.", Reply(tokens=311_000, delay=25), settle=0)
    print("ready", flush=True)
    input()
    assert len(rig.stub.sent("compact")) == 1 and rig.stub.sent("main")[-1].count("Finish it.") == 1


def pinned_from_the_window(rig):
    """A rule is lost before Freeboard is installed, so only a pin can give it back."""
    first = Headless(rig)
    first.say("Add discount codes to checkout. Never touch the payments table.", Reply(tokens=20_000))
    first.say("Carry on with the work.", Reply(tokens=30_000))
    rig.stub.summaries.append(
        summary("The user asked to add discount codes to checkout, and to carry on with the work.")
    )
    first.say("/compact")
    first.say("Go on.", Reply(tokens=21_000))
    first.close()
    install(rig)
    session = Terminal(rig, "--resume", first.id)
    print("ready", flush=True)
    input()
    session.say("Go on.", Reply(tokens=22_000))
    assert "Never touch the payments table." in rig.stub.sent("main")[-1]
    print("replied", flush=True)
    input()
