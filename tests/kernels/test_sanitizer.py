"""Shipped winners and other families under compute-sanitizer, on their self-tests' small trials."""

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

# Families for special shapes, of which none need be shipped.
SPECIAL = (
    "--op gemm --bf16 --shape 4x1024x8192 --family skinny",
    "--op dot --fp32 --shape 20x9000x100 --family skinny",
    "--op euclid --fp16 --shape 19x9000x200 --family skinny",
    "--op euclid --fp64 --shape 3x500x1000 --family skinny",
    "--op euclid --fp16 --shape 6000x600x3 --family direct",
    "--op knn-euclid --fp16 --shape 9000x1024x64 --k 1 --family nearest",
    "--op knn-cosine --fp32 --shape 9000x512x25 --k 1 --family nearest",
    "--op knn-cosine --fp16 --shape 9000x700x96 --k 50 --family dense",
    "--op knn-dot --fp32 --shape 100x9000x24 --k 300 --family dense",
    "--op knn-euclid --bf16 --shape 900x700x1536 --k 50 --family sddmm",
    "--op knn-euclid --fp32 --shape 4x9000x128 --k 10 --family scan",
    "--op knn-euclid --fp16 --shape 2001x50000x100 --k 10 --family wgmma",
    "--op euclid --fp16 --shape 2001x50000x300 --family wgmma",
    "--op topk --fp16 --shape 100x9000 --k 1 --family argmax",
    "--op topk --fp32 --shape 8x90000 --k 500 --family sampled",
)

# The 8-bit screens, integers and bits, masks, radius searches and users' epilogues.
OPTIONS = (
    "--op knn-euclid --fp16 --shape 300x70000x100 --k 10 --fixed-b --family wgmma-int8",
    "--op knn-cosine --fp32 --shape 2000x70000x600 --k 10 --with-allow --family wgmma-int8",
    "--op knn-dot --bf16 --shape 9x70000x200 --k 10 --fixed-b --family mma-int8",
    "--op knn-euclid --uint8 --shape 300x300000x128 --k 10 --family wgmma",
    "--op knn-hamming --shape 300x9000x32 --k 10 --family mma",
    "--op knn-cosine --int8 --shape 4x90000x100 --k 10 --family scan",
    "--op dot --int8 --shape 500x600x300 --family wgmma",
    "--op radius-cosine --fp16 --shape 2000x9000x96 --family wgmma",
    "--op gemm --bf16 --shape 500x600x304 --epilogue gelu(x+bias[j])",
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
    def assert_clean(self, problems):
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            found = [text for texts in pool.map(complaints, problems) for text in texts]
        self.assertFalse(len(found), "\n".join(found))

    def test_the_families_for_special_shapes_are_clean(self):
        self.assert_clean(SPECIAL)

    def test_the_kernels_for_other_types_and_options_are_clean(self):
        self.assert_clean(OPTIONS)

    def test_every_shipped_winner_is_clean(self):
        sql = "SELECT DISTINCT problem FROM winners"
        listing = self.autotune("query", "--format", "json", "--sql", sql)
        problems = [row["problem"] for row in json.loads(listing.stdout)]
        self.assertTrue(problems)
        self.assert_clean(problems)

    def test_too_little_shared_memory_is_reported(self):
        halved = (r"(dynamicSmemBytes = size_t\(shape.shared_bytes\))", r"\1 / 2")
        found = complaints("--op dot --fp32 --family fma", (halved,))
        self.assertIn("Invalid __shared__", "\n".join(found))
