"""What calls must answer under JAX's transformations, on whichever device is its default."""

import importlib.util

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

import autotune
from python.answers import A, B, normal

jax = importlib.util.find_spec("jax") and importlib.import_module("jax")


class Jitted:
    def test_a_search_gives_jax_its_own_width_of_index(self):
        for wide in (False, True):
            with jax.enable_x64(wide):
                found = jax.jit(lambda a, b: autotune.knn(2 * a, b, 5))(A / 2, B)
            self.assertEqual(found.indices.dtype, np.int64 if wide else np.int32)
            assert_array_equal(found.indices, cdist(A, B).argsort()[:, :5])
            assert_allclose(found.scores, np.sort(cdist(A, B))[:, :5], rtol=1e-5)

    def test_a_mask_is_traced_and_empty_places_keep_their_mark(self):
        corpus, allow = jax.numpy.asarray(B, "float16"), np.arange(len(B)) == 7
        with jax.enable_x64(False):
            found = jax.jit(lambda a, allow: autotune.knn(a, corpus, 2, allow=allow))(A, allow)
        assert_array_equal(found.indices, [[7, -1]] * len(A))

    def test_a_mask_alone_may_be_traced_and_k_may_be_zero(self):
        a, b = map(jax.numpy.asarray, (A, B))
        found = jax.vmap(lambda allow: autotune.knn(a, b, 1, allow=allow))(
            np.eye(3, len(B), 4, bool)
        )
        assert_array_equal(found.indices[..., 0], np.repeat([[4], [5], [6]], len(A), 1))
        for result in jax.jit(lambda a: autotune.knn(a, b, 0))(a):
            self.assertEqual(result.shape, (len(A), 0))

    def test_batches_epilogues_and_empty_sums_are_traced(self):
        a, b, bias = normal(3, 5, 19), normal(3, 19, 4), normal(4)

        def layer(a, b, bias):
            return autotune.matmul(a, b, epilogue="g * x + bias[j]", args={"g": 2, "bias": bias})

        assert_allclose(jax.jit(autotune.matmul)(a, b), a @ b, atol=1e-4)
        assert_allclose(jax.jit(layer)(a, b[0], bias), 2 * a @ b[0] + bias, atol=1e-4)
        assert_array_equal(jax.jit(autotune.matmul)(A[:, :0], B[:0]), np.zeros(A.shape))

    def test_vmap_maps_a_call_in_sixteen_bits(self):
        x = jax.numpy.asarray(normal(3, 4, 50), "bfloat16")
        found = jax.vmap(lambda rows: autotune.topk(rows, 3))(x)
        for ours, theirs in zip(found, jax.lax.top_k(x, 3), strict=True):
            assert_array_equal(np.asarray(ours, float), np.asarray(theirs, float))
