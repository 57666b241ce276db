"""usage: run.py RIG CLIENT SCENARIO.py:FUNCTION OUT   Runs `FUNCTION(rig)`, cut off from the network and the real home."""

import importlib
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path


def main(args: list[str]) -> None:
    if len(args) != 4:
        raise SystemExit(__doc__)
    if os.getpid() != 1:
        user = [] if os.geteuid() == 0 else ["--map-root-user"]
        unshare = ["unshare", *user, "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        node = Path(shutil.which("node") or "/usr/bin/node").parent
        bare = {"PATH": f"/usr/sbin:/usr/bin:/sbin:/bin:{node}", "LANG": "C.UTF-8"}
        os.execvpe("unshare", [*unshare, sys.executable, "-Bu", __file__, *args], bare)
    name, client, scenario, out = args
    path, _, function = scenario.rpartition(":")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    # Every process that the rig starts ends with this one, which is the first of its namespace.
    rig = importlib.import_module(name).Rig(Path(client).resolve(), Path(out).resolve())
    runpy.run_path(path)[function](rig)


if __name__ == "__main__":
    main(sys.argv[1:])
