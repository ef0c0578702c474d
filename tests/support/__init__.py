"""What the Python tests share: a test case that runs the program in a home of its own."""

from __future__ import annotations

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = ROOT / "build/autotune"
SANITIZED_PROGRAM = ROOT / "build/sanitized/autotune"


def private_environment(home: Path) -> dict[str, str]:
    """This process's environment, with all that the program reads or keeps moved under `home`."""
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("AUTOTUNE_") or name.startswith("AUTOTUNE_TEST_")
    }
    return inherited | {
        "HOME": str(home),
        "XDG_CACHE_HOME": str(home / "cache"),
        "XDG_CONFIG_HOME": str(home / "config"),
        "XDG_DATA_HOME": str(home / "data"),
        "AUTOTUNE_DB": str(home / "results.sqlite"),
    }


class ProgramTest(unittest.TestCase):
    """Each test has an empty folder, `self.home`, where the program runs and keeps its files."""

    program = PROGRAM

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="autotune-test-")
        self.addCleanup(folder.cleanup)
        self.home = Path(folder.name)
        self.env = private_environment(self.home)
        self.database = Path(self.env["AUTOTUNE_DB"])

    def write(self, name: str, content: str) -> Path:
        """Writes a file under `self.home`, with the folders that lead to it."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8")
        return path

    def autotune(
        self,
        *arguments: object,
        status: int | None = 0,
        env: dict[str, str] | None = None,
        stdin: str = "",
    ) -> subprocess.CompletedProcess[str]:
        """Runs the program, and fails unless it exits with `status` (None accepts any)."""
        result = subprocess.run(
            [self.program, *map(str, arguments)],
            cwd=self.home,
            env=self.env | (env or {}),
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        if status is not None:
            self.assertEqual(result.returncode, status, f"{result.args}\n{result.stderr}")
        return result
