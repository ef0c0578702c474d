"""The lifelike kinds of --data: their statistics, and where they are refused."""

import math
import struct
from collections import Counter
from itertools import chain
from statistics import fmean, pstdev

from moody import MoodyTest, taking

from support import ProgramTest

ROWS, D = 900, 64


def dot(x, y):
    return sum(p * q for p, q in zip(x, y, strict=True))


class Statistics(MoodyTest):
    def inputs(self, kind, rows=ROWS, d=D):
        """The rows of a and of b, as the timed kernel saw them."""
        self.plant(data_dependent=False, only=taking("SAVES"))
        self.tune("--shape", f"{rows}x{d}", "--data", kind)
        both = list(struct.iter_unpack(f"{d}f", (self.home / "inputs").read_bytes()))
        return both[:rows], both[rows:]

    def test_embeddings_are_unit_rows_with_a_common_direction_topics_and_a_falling_spectrum(self):
        a, b = self.inputs("embeddings", rows=600, d=96)
        self.assertLess(max(abs(dot(row, row) - 1) for row in a + b), 1e-6)
        self.assertAlmostEqual(fmean(map(dot, a, b)), 0.75, delta=0.03)
        means = [fmean(column) for column in zip(*a, strict=True)]
        rows = [[x - mean for x, mean in zip(row, means, strict=True)] for row in a + b]
        columns = list(zip(*rows, strict=True))
        spread = [math.hypot(*column) for column in columns]
        self.assertLess(max(spread) / min(spread), 1.3, "a column stands out")

        # The more the spectrum falls, the more a product of two rows varies.
        products = list(map(dot, rows[:600], rows[600:]))
        flat_variance = fmean(dot(row, row) for row in rows) ** 2 / 96
        self.assertTrue(4 < pstdev(products) ** 2 / flat_variance < 8)

        # The leading directions repeat every 32 columns, but for their signs. Without them, only
        # rows of one topic are correlated, by a half.
        signs = [math.copysign(1, dot(columns[c], columns[c + 32])) for c in range(64)]
        flat = [[row[c] - signs[c] * row[c + 32] for c in range(64)] for row in rows]
        flat = [[x / math.hypot(*row) for x in row] for row in flat]
        alike = fmean(dot(x, y) > 0.42 for x in flat[:60] for y in flat[600:])
        self.assertTrue(0.5 / 200 < alike < 1.5 / 200, alike)

    def test_a_very_long_row_is_several_embeddings(self):
        ((row,), _) = self.inputs("embeddings", rows=1, d=10000)
        for part in (row[:8192], row[8192:]):
            self.assertAlmostEqual(dot(part, part), 1, places=5)

    def test_clusters_are_a_hundred_tight_ones_that_both_inputs_share(self):
        a, b = self.inputs("clusters")
        leaders, distances = [], []
        for row in a + b:
            distance = min((math.dist(row, leader) for leader in leaders), default=math.inf)
            if distance < 1:
                distances.append(distance)
            else:
                leaders.append(row)
        self.assertEqual(len(leaders), 100)
        self.assertAlmostEqual(fmean(distances), math.sqrt(2 * D) / 20, delta=0.02)
        self.assertAlmostEqual(pstdev(chain(*leaders)), 1, delta=0.05)
        self.assertFalse(set(a) & set(b))

    def test_a_third_of_the_rows_are_copies_of_popular_ones_that_both_inputs_share(self):
        a, b = self.inputs("copies")
        counts = Counter(a + b)
        for rows in (a, b):
            self.assertEqual({counts[row] for row in rows[1::3] + rows[2::3]}, {1})
            share = rows.count(counts.most_common(1)[0][0]) / (ROWS / 3)
            self.assertAlmostEqual(share, math.log(2, 1000), delta=0.05)
        self.assertAlmostEqual(fmean(row in b for row in a[::3]), 0.6, delta=0.1)
        self.assertAlmostEqual(pstdev(chain(*counts)), 1, delta=0.02)

    def test_offset_is_normal_about_thirty(self):
        a, b = self.inputs("offset")
        self.assertFalse(set(a) & set(b))
        for rows in (a, b):
            self.assertAlmostEqual(fmean(chain(*rows)), 30, delta=0.02)
            self.assertAlmostEqual(pstdev(chain(*rows)), 1, delta=0.02)


class Overflow(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["CUDA_VISIBLE_DEVICES"] = ""

    def complaint(self, op, d, kind, *flags, status):
        problem = ["--op", op, "--fp16", "--shape", f"8x8x{d}", "--data", kind, *flags]
        return self.autotune(*problem, "--require-gpu", status=status).stderr

    def test_data_whose_results_would_overflow_is_refused(self):
        for case in (("dot", 73, "offset"), ("gemm", 300, "offset"), ("dot", 66000, "copies")):
            self.assertRegex(self.complaint(*case, status=2), "overflow.*65504.*--out-dtype fp32")
        self.assertIn("overflow", self.complaint("sqeuclid", 33000, "clusters", status=2))

    def test_other_data_gets_as_far_as_needing_a_gpu(self):
        for case in (
            ("dot", 64, "offset"),
            ("dot", 300, "offset", "--out-dtype", "fp32"),
            ("dot", 66000, "embeddings"),
            ("sqeuclid", 300, "offset"),
            ("knn-dot", 300, "offset"),
        ):
            self.assertIn("no NVIDIA device", self.complaint(*case, status=1))

    def test_a_suite_is_refused_before_any_row_is_tuned(self):
        suite = self.write("suite.csv", "op,dtype,data\ndot,fp16,copies\ndot,fp16,offset\n")
        (line,) = self.autotune("--suite", suite, status=2).stderr.splitlines()
        self.assertRegex(line, r"suite\.csv:3.*overflow")
