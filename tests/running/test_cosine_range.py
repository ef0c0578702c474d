"""Cosine distances lie from 0 to 2, also where rounding would take them past an end."""

import json
import random

from running import RunTest, flat, npy
from support import PROGRAM


def rows_and_their_negations():
    rng = random.Random(1)
    rows = [[rng.gauss(0, 1) for _ in range(19)] for _ in range(40)]
    return rows + [[-value for value in row] for row in rows]


class CosineRangeTest(RunTest):
    program = PROGRAM

    def assert_spans_the_range(self, descr, *flags):
        self.save("rows.npy", npy(rows_and_their_negations(), descr))
        self.run_op("cosine", "rows.npy", "-o", "all.npy", *flags)
        self.run_op("knn-cosine", "rows.npy", "--k", 80, "-o", "i.npy", "--scores", "best.npy")
        for name in ("all.npy", "best.npy"):
            distances = flat(self.rows(name))
            self.assertTrue(0 <= min(distances) < 1e-6, (name, min(distances)))
            self.assertEqual(max(distances), 2, name)

    def test_on_the_cpu(self):
        for descr in ("<f2", "<f4", "<f8"):
            self.assert_spans_the_range(descr)

    def test_on_a_device(self):
        self.use_device()
        self.assert_spans_the_range("<f4", "--family", "naive")

    def test_a_winner_from_before_the_clamp_gives_its_configuration_and_no_code(self):
        for op in ("cosine", "knn-cosine"):
            flags = ["--op", op, "--fp32", "--shape", "2000x50000x300", "--format", "json"]
            flags += ["--device", "H100"]
            (winner,) = json.loads(self.autotune("query", *flags).stdout)
            (taken,) = json.loads(self.autotune("show", *flags).stdout)
            self.assertEqual(taken["config"], winner["config"])
            self.assertIn("> 2 ? 2", taken["source"])
            self.assertEqual(taken["time_us"] is None, winner["stale"] is not None)
