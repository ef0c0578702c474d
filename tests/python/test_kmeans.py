"""k-means on the CPU, and against scikit-learn."""

import os
import unittest
from pathlib import Path

import numpy as np
from numpy.testing import assert_array_equal

import autotune
from python import foreign
from python.clustering import RandomShapes, Starts, Steps, X, blobs
from shim import hide_gpu

hide_gpu()
SIFT = Path(os.environ.get("AUTOTUNE_TEST_DATA", "/nonexistent")) / "sift/base.bvecs"


class OnTheCpu(Steps, Starts, RandomShapes, unittest.TestCase):
    def test_other_kinds_of_array(self):
        rows = [[0, 0], [0, 2], [9, 9]]
        centres, labels, inertia = autotune.kmeans(rows, 2, init=[[0, 0], [1, 1]])
        assert_array_equal(centres, np.array([[0.0, 1], [9, 9]]), strict=True)
        self.assertEqual((labels.tolist(), inertia), ([0, 0, 1], 2))
        found = autotune.kmeans(foreign.on_the_host(X[::9]), 4)
        assert_array_equal(found.labels.source, autotune.kmeans(X[::9].copy(), 4).labels)

    def test_a_huge_row_does_not_blur_the_other_centres(self):
        x = np.float32([[1e-20], [3e-20], [1e30]])
        assert_array_equal(autotune.kmeans(x, 2, init=x[1:]).centres[:, 0], [x[:2].mean(), x[2, 0]])

    def test_as_many_clusters_as_rows(self):
        x = np.random.default_rng(0).normal(size=(500, 3))
        found = autotune.kmeans(x, 500)
        assert_array_equal(found.centres[found.labels], x)

    def test_too_few_distinct_rows_get_a_warning(self):
        x = np.repeat(np.eye(3), 20, 0)
        with self.assertLogs("autotune", "WARNING") as log:
            found = autotune.kmeans(x, 5)
        self.assertIn("only 3 distinct rows", log.output[0])
        self.assertEqual((len(found.centres), len(set(found.labels)), found.inertia), (5, 3, 0))

    def test_a_sample_of_sorted_rows_has_every_group(self):
        x, groups = blobs([100] * 200, 4)
        order = groups.argsort()
        labels = autotune.kmeans(x[order], 200, iterations=0).labels
        assert_array_equal(np.bincount(labels), 100)

    def test_mistakes_are_named(self):
        x = X[:10]
        for message, rows, clusters, options in [
            (r"more clusters \(11\) than rows \(10\)", x, 11, {}),
            (r"than rows \(0\)", x[:0], 1, {}),
            ("clusters is 0", x, 0, {}),
            ("two dimensions", x[0], 2, {}),
            ("vectors are empty", x[:, :0], 2, {}),
            ("iterations is -1", x, 2, {"iterations": -1}),
            ("seed is -1", x, 2, {"seed": -1}),
            (r"init has the shape \(3, 6\); make it \(2, 6\)", x, 2, {"init": x[:3]}),
            (r"init has the shape \(2, 5\)", x, 2, {"init": x[:2, :5]}),
            ("init is 'random'", x, 2, {"init": "random"}),
            ("complex", x, 2, {"init": x[:2] * 1j}),
            ("too large", x.astype(float) * 1e200, 2, {}),
            ("too large", x.astype(float) * 1e200, 2, {"init": x[:2]}),
        ]:
            with self.subTest(message), self.assertRaisesRegex(autotune.InputError, message):
                autotune.kmeans(rows, clusters, **options)


@unittest.skipUnless(SIFT.exists(), "AUTOTUNE_TEST_DATA has no sift")
class OnSift(unittest.TestCase):
    def setUp(self):
        self.x = np.fromfile(SIFT, np.uint8).reshape(-1, 132)[:, 4:].astype(np.float32)

    def scikit_learns_inertia(self, **start):
        from sklearn.cluster import KMeans  # which takes seconds

        return KMeans(100, n_init=1, max_iter=20, tol=0, **start).fit(self.x).inertia_

    def test_the_same_start_reaches_scikit_learns_inertia(self):
        init = self.x[::100]
        ours = autotune.kmeans(self.x, 100, init=init).inertia
        self.assertAlmostEqual(ours / self.scikit_learns_inertia(init=init), 1, delta=1e-3)

    def test_our_start_is_about_as_good_as_scikit_learns(self):
        ours = autotune.kmeans(self.x, 100).inertia
        self.assertLess(ours, 1.01 * self.scikit_learns_inertia(random_state=0))
