"""JAX on the CPU: calls inside functions that it traces."""

import unittest

import autotune
from python.jitted import Jitted, jax
from shim import hide_gpu
from support import ROOT

hide_gpu()


@unittest.skipUnless(jax, "needs JAX")
class UnderJit(Jitted, unittest.TestCase):
    def test_a_bad_call_is_refused_while_it_is_traced(self):
        x = jax.numpy.ones((4, 3))
        index, softmax = autotune.Index(x), autotune.load(ROOT / "examples/softmax.lua")
        for call, words in [
            (lambda x: autotune.cdist(x, x.T), "do not match"),
            (lambda x: autotune.cdist(x, x, out=x), "drop `out`"),
            (lambda x: autotune.radius(x, x, 1), "outside jax.jit"),
            (lambda x: autotune.kmeans(x, 2), "outside jax.jit"),
            (lambda x: autotune.Index(x), "outside jax.jit"),
            (index.search, "outside jax.jit"),
            (lambda x: softmax(x), "outside jax.jit"),
            (lambda x: autotune.cdist(x, x, epilogue="g * x", args={"g": x[0, 0]}), "static"),
            (lambda x: autotune.topk(x.astype("int32")), "jax_enable_x64"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(autotune.InputError, words):
                jax.jit(call)(x)
