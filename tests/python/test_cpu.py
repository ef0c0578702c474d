"""The package on a machine with no GPU."""

import os
import signal
import subprocess
import sys
import time
import unittest

import numpy as np

import autotune
from python.answers import A, Answers, B
from support import ProgramTest

os.environ["CUDA_VISIBLE_DEVICES"] = ""


class OnTheCpu(Answers, unittest.TestCase):
    def test_lists_and_odd_arrays_are_taken(self):
        unaligned = np.frombuffer(b"." + A.tobytes(), A.dtype, offset=1).reshape(A.shape)
        for a in (unaligned, A.astype(">f4"), A[::-1].copy()[::-1]):
            np.testing.assert_array_equal(autotune.cdist(a, B), autotune.cdist(A, B), strict=True)
        self.assertEqual(autotune.cdist([[0, 0]], [[3, 4]]).tolist(), [[5]])

    def test_the_log_says_where_it_ran(self):
        with self.assertLogs("autotune", "INFO") as log:
            autotune.cdist(A, B)
        self.assertIn("on the CPU", log.output[0])

    def test_mistakes_are_value_errors_that_say_what_to_do(self):
        for words, mistake in [
            ("same dimension", lambda: autotune.cdist(A, B[:, 1:])),
            ("as many columns", lambda: autotune.matmul(A, B)),
            ("two dimensions", lambda: autotune.knn(A[0], B)),
            ("complex64", lambda: autotune.cdist(A * 1j, B)),
            ("use cosine, dot", lambda: autotune.knn(A, B, metric="manhattan")),
            ("from 1 to 65536", lambda: autotune.topk(A, 0)),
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


INTERRUPTED = """
import autotune, logging
logging.basicConfig(level="INFO")
try:
    autotune.tune("euclid", (8, 8, 8), budget="100s")
except KeyboardInterrupt:
    print(autotune.cdist([[0, 0]], [[3, 4]]))
"""


class Interrupts(ProgramTest):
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
