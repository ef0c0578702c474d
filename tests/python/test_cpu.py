"""The package on a machine with no GPU."""

import signal
import subprocess
import sys
import time
import tracemalloc
import unittest

import numpy as np
import scipy.sparse

import autotune
from python import foreign
from python.answers import A, Answers, B, CoreAnswers, OutAnswers, normal
from shim import hide_gpu
from support import ROOT, ProgramTest

hide_gpu()


class OnTheCpu(Answers, OutAnswers, unittest.TestCase):
    def test_lists_and_odd_arrays_are_taken(self):
        unaligned = np.frombuffer(b"." + A.tobytes(), A.dtype, offset=1).reshape(A.shape)
        for a in (unaligned, A.astype(">f4"), A[::-1].copy()[::-1]):
            np.testing.assert_array_equal(autotune.cdist(a, B), autotune.cdist(A, B), strict=True)
        self.assertEqual(autotune.cdist([[0, 0]], [[3, 4]]).tolist(), [[5]])

    def test_the_examples_are_accurate(self):
        for name, allowed in (("rbf", 0.01), ("linear", 1e-5)):
            printed = subprocess.check_output([sys.executable, ROOT / f"examples/{name}.py"])
            self.assertLess(float(printed.split()[-1]), allowed)

    def test_the_fp32_screen_gives_the_list_that_fp64_does(self):
        """A k over 512 is never screened. Each corpus is two tiles, and some fall back midway."""
        base, nan = normal(4300, 35), np.float32("nan")
        odd = base.copy()
        odd[::500] *= np.float32([0, 1e-30, 1e25, nan, np.inf, 1e-20, 1e18, 1e-12, 1e-13])[:, None]
        corpora = [
            base.astype(np.float16),
            odd,
            base * np.logspace(-9, 9, len(base), dtype=np.float32)[:, None],
            np.round(base[:, :6]),
            np.vstack([base[:4096], base[:204] / 1000 + base[7]]),
            np.vstack([base[:4270], base[:30] * 1e-7 + base[7]]) + np.float32(3),
            base + np.float32(1000),
        ]
        for number, corpus in enumerate(corpora):
            for metric in ("euclidean", "cosine", "dot"):
                queries = corpus[[7, 0, 1000, 4299, 33, 2100]]
                expected = [it[:, :10] for it in autotune.knn(queries, corpus, 513, metric)]
                for rows in ([0], [0, 3, 4, 5, 0, 3], [1, 2] + [0] * 150):
                    found = autotune.knn(queries[rows], corpus, 10, metric)
                    for ours, theirs in zip(found, expected, strict=True):
                        np.testing.assert_array_equal(ours, theirs[rows], (number, metric))

    def test_masked_elements_are_refused(self):
        masked = np.ma.masked_greater(A, 1)
        for call in (
            autotune.topk,
            autotune.Index,
            autotune.Index(B).add,
            autotune.Index(B).search,
        ):
            for given in (masked, list(masked)):
                self.assertRaisesRegex(autotune.InputError, "masked .* filled", call, given)
        np.testing.assert_array_equal(autotune.topk(np.ma.array(A)), autotune.topk(A))

    def test_a_sparse_matrix_is_named_with_its_remedy(self):
        for kind in (scipy.sparse.csr_matrix, scipy.sparse.coo_array, scipy.sparse.dok_array):
            with self.assertRaisesRegex(ValueError, f"sparse {kind.__name__}; .* toarray"):
                autotune.knn(A, kind(B))

    def test_out_dtype_may_be_a_type_of_numpy(self):
        half = A.astype(np.float16)
        for given in (np.float32, np.dtype("f4"), "float32", np.float16):
            self.assertEqual(autotune.cdist(half, half, out_dtype=given).dtype, given)

    def test_wider_queries_do_not_copy_the_corpus(self):
        corpus = np.ones((40_000, 256), np.float16)
        tracemalloc.start()
        self.addCleanup(tracemalloc.stop)
        autotune.knn(normal(256), corpus)
        autotune.Index(corpus).search(normal(256))
        self.assertLess(tracemalloc.get_traced_memory()[1], corpus.nbytes / 2)

    def test_adding_rows_seldom_moves_the_corpus_and_never_writes_the_callers(self):
        given = B.copy()
        index, addresses = autotune.Index(given[:1]), []
        for row in range(1000):
            index.add(A[row % len(A)])
            addresses.append(index._corpus.rows.ctypes.data)
        self.assertLess(np.count_nonzero(np.diff(addresses)), 20)
        np.testing.assert_array_equal(given, B)

    def test_the_log_says_where_it_ran(self):
        with self.assertLogs("autotune", "INFO") as log:
            autotune.cdist(A, B)
        self.assertIn("on the CPU", log.output[0])

    def test_mistakes_are_value_errors_that_say_what_to_do(self):
        for words, mistake in [
            ("same dimension", lambda: autotune.cdist(A, B[:, 1:])),
            ("as many columns", lambda: autotune.matmul(A, B)),
            ("two dimensions", lambda: autotune.knn(A, B[0])),
            ("no dimensions", lambda: autotune.topk(3.0)),
            ("leading dimensions", lambda: autotune.cdist(normal(2, 1, 5), normal(3, 1, 5))),
            ("give float32", lambda: autotune.cdist(A, B, out_dtype=np.float16)),
            (r"make it \(21, 150\) of float32", lambda: autotune.cdist(A, B, out=A)),
            ("a pair", lambda: autotune.topk(A, 19, out=A.copy())),
            ("read-only", lambda: autotune.cdist(A, B, out=np.broadcast_to(A[0, 0], (21, 150)))),
            ("corpus's dimension", lambda: autotune.Index(B).add(A[:, 1:])),
            ("complex64", lambda: autotune.cdist(A * 1j, B)),
            ("use cosine, dot", lambda: autotune.knn(A, B, metric="manhattan")),
            ("from 0 to 65536", lambda: autotune.topk(A, -1)),
            ("empty", lambda: autotune.cdist(A[:, :0], B[:, :0])),
            ("ieee", lambda: autotune.cdist(A, B, math="iee")),
            ("euclid", lambda: autotune.tune("euclis")),
        ]:
            with self.subTest(words), self.assertRaisesRegex(autotune.InputError, words):
                mistake()

    def test_tune_compiles_and_can_insist_on_a_gpu(self):
        rows = autotune.tune("add", [1000], variants=1)
        self.assertIn("compiled", [row["role"] for row in rows])
        self.assertEqual({row["problem"] for row in rows}, {"--op add --fp32 --shape 1000"})
        with self.assertRaisesRegex(autotune.Error, "no NVIDIA device"):
            autotune.tune("dot", "20x30x40", require_gpu=True)


class ThroughDlpack(CoreAnswers, unittest.TestCase):
    put = staticmethod(foreign.on_the_host)
    get = staticmethod(lambda array: array.source)

    def test_with_numpy_the_first_argument_gives_the_kind(self):
        self.check_neighbours(autotune.knn(A, self.put(B), 5), "euclidean")
        self.check_neighbours(tuple(map(self.get, autotune.knn(self.put(A), B, 5))), "euclidean")

    def test_its_arrays_are_never_written(self):
        with self.assertRaisesRegex(ValueError, "never written"):
            autotune.cdist(self.put(A), self.put(A), out=self.put(normal(len(A), len(A))))


INTERRUPTED = """
import autotune, logging
logging.basicConfig(level="INFO")
try:
    autotune.tune("euclid", (8, 8, 8), budget="100s")
except KeyboardInterrupt:
    print(autotune.cdist([[0, 0]], [[3, 4]]))
"""


class Programs(ProgramTest):
    def test_using_the_package_imports_no_framework(self):
        script = "import autotune, sys; autotune.knn([1], [[1]]); print(*sys.modules)"
        loaded = subprocess.check_output([sys.executable, "-c", script], env=self.env, text=True)
        self.assertFalse({"torch", "cupy", "jax", "sklearn", "scipy"} & set(loaded.split()))

    def test_ctrl_c_ends_a_tune_and_the_next_call_works(self):
        with subprocess.Popen(
            [sys.executable, "-c", INTERRUPTED],
            env=self.env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process:
            process.stderr.readline()
            start = time.monotonic()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate()[0], "[[5.]]\n")
        self.assertLess(time.monotonic() - start, 20)
