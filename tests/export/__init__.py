"""What the export tests share: exporting into a test's home, and building what comes out."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from pathlib import Path

from support import ProgramTest

HERE = Path(__file__).resolve().parent
SCALE = ["--op-file", str(HERE / "scale/scale.lua")]
NVCC = shutil.which("nvcc") or shutil.which(
    "nvcc", path=f"{os.environ.get('CUDA_HOME', '/usr/local/cuda')}/bin"
)


def stated(source: Path, label: str) -> str:
    """What the opening comment gives under that label."""
    return re.search(rf"^// {label} +(.*)$", source.read_text(), re.MULTILINE)[1]


class ExportTest(ProgramTest):
    def export(self, *flags: object, name: str = "subject") -> Path:
        """Returns the source; the header is beside it."""
        self.autotune("export", *flags, "--name", name, "--header", f"{name}.h")
        return self.home / f"{name}.cu"

    def quietly(self, *command: object) -> str:
        """Runs a command that must succeed without a warning, and returns what it printed."""
        done = subprocess.run(
            list(map(str, command)), cwd=self.home, capture_output=True, text=True, check=False
        )
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout
