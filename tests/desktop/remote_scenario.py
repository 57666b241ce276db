"""For the client rig: an interactive session with the plugin, which is compacted from outside each time it is full."""

import subprocess
import sys

from rig import Terminal, wait_for
from stub import Reply, summary


def scenario(rig):
    rig.prepare()
    subprocess.run([sys.stdin.readline().strip(), "install"], env=rig.env, check=True, capture_output=True)
    session = Terminal(rig)
    session.say("Begin the work.", Reply(tokens=20_000))
    print("done", flush=True)
    for line in sys.stdin:
        if line == "fill\n":
            rig.stub.summaries.append(summary("The user asked to begin the work and to carry on with it."))
            session.say("Carry on with the work.", Reply(tokens=345_000))
        else:
            wait_for(lambda: not rig.stub.summaries)
            session.say("Carry on with the work.", Reply(tokens=25_000), settle=3)
        print("done", flush=True)
