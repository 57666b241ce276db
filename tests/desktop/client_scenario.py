"""For the client rig: an interactive session that gets one reply of each size read from standard input."""

import sys

from rig import Terminal
from stub import Reply, summary


def scenario(rig):
    rig.stub.summaries.append(summary("The user asked to carry on with the work, several times."))
    session = Terminal(rig, "--model", "opus")
    for line in sys.stdin:
        session.say("Carry on with the work.", Reply(tokens=int(line)))
        print("replied", flush=True)
    assert len(rig.stub.sent("compact")) == 1
