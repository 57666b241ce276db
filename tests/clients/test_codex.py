"""The real Codex client with Freeboard's hooks, against the scripted API."""

import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import PROGRAM, client


class Codex(unittest.TestCase):
    def test_scenarios(self):
        command = Path(client("FREEBOARD_TEST_CODEX")).resolve()
        packages = next(folder for folder in command.parents if folder.name == "node_modules")
        vendor = next(packages.glob("**/vendor/*-linux-musl"))
        with tempfile.TemporaryDirectory() as work:
            Path(work, "my tools").mkdir()
            shutil.copy(PROGRAM, Path(work, "my tools/freeboard"))
            scenarios = [sys.executable, "-B", Path(__file__).with_name("codex_scenarios.py"), vendor, work]
            ran = subprocess.run(scenarios, capture_output=True, text=True, timeout=600, check=False)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)
