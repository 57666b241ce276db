"""Runs scenarios against a real client through its rig, each in a network namespace of its own."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

TESTS = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("FREEBOARD_TEST_PROGRAM", TESTS.parent / "target/debug/freeboard")).resolve()


def client(variable):
    """The client's path. Where it cannot run, the test is skipped aloud; in CI it fails."""
    path = os.environ.get(variable)
    user = [] if sys.platform == "linux" and os.geteuid() == 0 else ["--map-root-user"]
    if not path:
        reason = f"{variable} does not name a client; scripts/test installs one"
    elif sys.platform != "linux" or subprocess.run(["unshare", "--net", *user, "true"]).returncode:
        reason = "this machine cannot make a network namespace"
    else:
        return path
    raise AssertionError(reason) if os.environ.get("CI") else unittest.SkipTest(reason)


def play(rig, variable, scenarios, name, options=(), **links):
    """The rig passes on no environment, so the scenario finds the program and any `links` beside its output folder."""
    with tempfile.TemporaryDirectory(prefix="fb", ignore_cleanup_errors=True) as folder:
        (Path(folder) / "my tools").mkdir()
        program = Path(folder) / "my tools/freeboard"
        program.write_bytes(PROGRAM.read_bytes())
        program.chmod(0o755)
        for link, target in links.items():
            Path(folder, link).symlink_to(target)
        scenario = f"{Path(__file__).with_name(scenarios)}:{name}"
        runner = [sys.executable, "-B", TESTS / "rigs" / rig / "run.py", *options]
        command = [*runner, client(variable), scenario, f"{folder}/run"]
        ran = subprocess.run(command, capture_output=True, text=True, timeout=300)
        assert ran.returncode == 0, ran.stdout + ran.stderr
