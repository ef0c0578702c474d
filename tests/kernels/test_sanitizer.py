"""The shipped winners under compute-sanitizer, on the small trials of their self-tests."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kernels.exported import build_with_nvcc, export_edited, gpu_architecture
from support import ProgramTest

SANITIZER = shutil.which("compute-sanitizer")
TOOLS = ("memcheck", "racecheck")

# The first trial is the whole problem, which would take minutes under a tool.
SMALL_TRIALS_ALONE = (
    (r"\A", "#define AUTOTUNE_MAIN\n"),
    (r"(const Trial TRIALS\[\] = \{\n).*\n", r"\1"),
    (r"median_us\(TRIALS\[0\]\)", "0.0"),
)


def complaints(problem: str, edits=()) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        source = export_edited(problem.split(), SMALL_TRIALS_ALONE + edits, Path(folder))
        program = build_with_nvcc(source)
        found = []
        for tool in TOOLS:
            command = [SANITIZER, "--tool", tool, "--error-exitcode", "1", "--print-limit", "2"]
            command += ["--show-backtrace", "no", "--kernel-name-exclude", "kns=harness", program]
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            if done.returncode != 0:
                found.append(f"{tool} {problem}\n{done.stdout}{done.stderr}")
        return found


@unittest.skipUnless(
    SANITIZER and gpu_architecture() == "sm_90a", "needs compute-sanitizer and capability 9.0"
)
class SanitizerTest(ProgramTest):
    def test_every_shipped_winner_is_clean(self):
        listing = self.autotune("query", "--format", "json", "--sql", "SELECT problem FROM winners")
        problems = [row["problem"] for row in json.loads(listing.stdout)]
        self.assertTrue(problems)
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            found = [text for texts in pool.map(complaints, problems) for text in texts]
        self.assertFalse(len(found), "\n".join(found))

    def test_too_little_shared_memory_is_reported(self):
        halved = (r"(dynamicSmemBytes = size_t\(shape.shared_bytes\))", r"\1 / 2")
        found = complaints("--op dot --fp32 --family fma", (halved,))
        self.assertIn("Invalid __shared__", "\n".join(found))
