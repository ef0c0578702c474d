"""The sanitized program tunes on the shim's device: harness, variant and baselines all run."""

import json

from shim import ShimTest
from support import SANITIZED_PROGRAM


class TuningTest(ShimTest):
    program = SANITIZED_PROGRAM

    def test_a_variant_wins_and_cublas_agrees_with_the_reference(self):
        trace = self.home / "trace"
        problem = ["--op", "euclid", "--fp16", "--shape", "20x30x9", "--variants", 1]
        self.autotune(*problem, *self.device_flags, env={"AUTOTUNE_SHIM_TRACE": str(trace)})

        query = "SELECT family, baseline FROM winners WHERE device = 'CPU shim'"
        (winner,) = json.loads(self.autotune("query", "--sql", query, "--format", "json").stdout)
        self.assertEqual(winner["family"], "fma")
        self.assertIn("cuBLAS", winner["baseline"])
        self.assertRegex(trace.read_text(), r"launch product grid=\d+,1 block=\d+ .* 20 30 ")
