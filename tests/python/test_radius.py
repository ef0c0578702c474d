"""Radius searches on the CPU, and on a GPU if there is one."""

import math
import os
import unittest
from itertools import product
from pathlib import Path
from unittest import mock

import numpy as np
from numpy.testing import assert_array_equal

import autotune
from autotune import _search
from python.answers import A, B, CoreAnswers, normal
from python.radius_answers import RadiusAnswers

SIFT = Path(os.environ.get("AUTOTUNE_TEST_DATA", "/nonexistent")) / "sift"


def sift(name):
    return np.fromfile(SIFT / name, np.uint8).reshape(-1, 4 + 128)[:, 4:]


class RadiusTest(RadiusAnswers, unittest.TestCase):
    put = get = staticmethod(CoreAnswers.put)
    call = CoreAnswers.call

    def check(self, b, metric, seed):
        """At some pairs' own scores and just inside them, and at both ends."""
        random, sign = np.random.default_rng(seed), -1 if metric == "dot" else 1
        a, mask = b[:7], random.random(len(b)) < 0.8
        ranked, rows = autotune.knn(a, b, len(b), metric)
        scores = np.take_along_axis(ranked, rows.argsort(1), 1)
        costs = sign * scores.astype(float)
        ordered = np.sort(costs[~np.isnan(costs)])
        ties = ordered[[0, 9, *random.integers(400, size=3), len(ordered) // 2]]
        for cost in (*ties, *np.nextafter(ties[1:3], -np.inf), -math.inf, math.inf):
            self.assert_lists(autotune.radius(a, b, sign * cost, metric), scores, costs <= cost)
        found = autotune.radius(a, b, sign * ties[-1], metric, allow=mask, exclude_self=True)
        self.assert_lists(
            found, scores, (costs <= ties[-1]) & mask & ~np.eye(7, len(b), dtype=bool)
        )

    def test_every_type_and_metric_finds_the_pairs_of_knn(self):
        """Each corpus is two of the CPU's tiles."""
        base = normal(4200, 12)
        odd = base.copy()
        odd[3::700] *= np.float32([0, 1e-30, 1e25, np.nan, np.inf, 1e18])[:, None]
        corpora = [base.astype(np.float16), odd, np.round(base), base + np.float32(1000)]
        corpora += [
            base.astype(float),
            (base * 20).astype(np.int8),
            abs(base * 50).astype(np.uint8),
        ]
        cases = [*product(corpora, ("euclidean", "cosine", "dot")), (corpora[-1], "hamming")]
        for seed, (corpus, metric) in enumerate(cases):
            with self.subTest(seed=seed, metric=metric):
                self.check(corpus, metric, seed)

    def test_wider_queries_search_the_corpus_in_slices(self):
        corpus, mask = B.astype(np.float16), np.arange(len(B)) % 7 > 0
        queries, settings = B[:90], {"allow": mask, "exclude_self": True}
        whole = autotune.radius(queries, corpus.astype(np.float32), 5, **settings)
        self.assertGreater(len(whole.indices), 100)
        with mock.patch.object(_search, "LEAST_SLICE_BYTES", 3000):
            for part, expected in zip(
                autotune.radius(queries, corpus, 5, **settings), whole, strict=True
            ):
                assert_array_equal(part, expected, strict=True)
            self.assertEqual(
                autotune.Index(corpus).radius(A.astype(float), 5).scores.dtype, "float32"
            )

    def test_empty_arrays_give_empty_lists(self):
        for a, b in ((A[:0], B), (A, B[:0])):
            scores = np.empty((len(a), len(b)), np.float32)
            self.assert_lists(autotune.radius(a, b, 9), scores, scores < 9)

    def test_bad_arguments_are_refused(self):
        for arguments, settings, complaint in [
            ((A, B, math.nan), {}, "the radius is NaN"),
            ((A, B, "1"), {}, "the radius is '1'; give one number"),
            ((A, B, A[0]), {}, "give one number"),
            ((A[None], B, 1), {}, "takes no batch"),
            ((A, B[:, 1:], 1), {}, "same dimension"),
            ((A[:, :0], B[:, :0], 1), {}, "the vectors are empty"),
            ((A, B, 1), {"allow": np.ones(3, bool)}, "each of the corpus's 150 rows"),
            ((A, B, 1, "hamming"), {}, "give bits as uint8"),
        ]:
            with self.assertRaisesRegex(autotune.InputError, complaint):
                autotune.radius(*arguments, **settings)

    def test_an_error_from_the_library_is_raised(self):
        with (
            mock.patch("autotune._radius.HostArray", lambda *_: autotune._library.HostArray()),
            mock.patch("autotune._job.gpu_for", return_value=None),
            self.assertRaises(autotune.InputError),
        ):
            autotune.radius(A, B, 1)

    def test_pairs_that_do_not_fit_are_refused_with_their_count(self):
        def empty(shape, dtype):
            if shape[0] > 1000:
                raise MemoryError
            return np.zeros(shape, dtype)

        with mock.patch.object(np, "empty", empty):
            self.assertEqual(len(autotune.radius(B, B, 0).indices), len(B))
            with self.assertRaisesRegex(autotune.Error, "takes in 22500 pairs"):
                autotune.radius(B, B, math.inf)

    def test_a_fault_that_only_speaks_of_memory_is_reported_as_it_is(self):
        fault = autotune.Error("an illegal memory access was encountered")
        with (
            mock.patch("autotune._library.run_arrays", side_effect=fault) as run,
            self.assertRaisesRegex(autotune.Error, "illegal memory access"),
        ):
            autotune.radius(B, B, 1)
        run.assert_called_once()

    @unittest.skipUnless(SIFT.exists(), "AUTOTUNE_TEST_DATA has no sift")
    def test_sift_gets_what_exact_integers_give(self):
        queries, corpus = sift("query.bvecs"), sift("base.bvecs")
        x, y = queries.astype(float), corpus.astype(float)
        squares = (x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T
        mask = np.random.default_rng(1).random(len(corpus)) < 0.1
        nearest = np.argsort(np.where(mask, squares, np.inf), axis=1, kind="stable")[:, :10]
        for dtype, score_type in ((np.uint8, np.float64), (np.float16, np.float32)):
            a, b, scores = (
                queries.astype(dtype),
                corpus.astype(dtype),
                np.sqrt(squares).astype(score_type),
            )
            self.assert_lists(autotune.radius(a, b, 270), scores, squares <= 270**2)
            found = autotune.Index(b).radius(a, 300, allow=mask)
            self.assert_lists(found, scores, (squares <= 300**2) & mask)
            assert_array_equal(autotune.knn(a, b, 10, allow=mask).indices, nearest)
