"""The package on a GPU: with NumPy, and with and against CuPy, JAX and PyTorch."""

import importlib.util
import os
import unittest

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

import autotune
from python.answers import A, Answers, B, OutAnswers, normal
from python.custom_ops import CustomOps
from python.jitted import Jitted
from python.radius_answers import RadiusAnswers
from shim import has_gpu


def on_a_gpu(name):
    return importlib.import_module(name) if has_gpu() and importlib.util.find_spec(name) else None


os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
cupy, jax, torch = map(on_a_gpu, ("cupy", "jax", "torch"))
if jax:
    jax.config.update("jax_enable_x64", True)


@unittest.skipUnless(has_gpu(), "needs a GPU")
class WithNumPy(Answers, OutAnswers, unittest.TestCase):
    pass


@unittest.skipUnless(cupy, "needs a GPU and CuPy")
class WithCuPy(Answers, RadiusAnswers, OutAnswers, unittest.TestCase):
    put = staticmethod(lambda array: cupy.asarray(array))
    get = staticmethod(lambda array: array.get())

    def test_a_graph_captures_a_call_on_the_current_stream(self):
        a, b = self.put(A), self.put(B)
        with cupy.cuda.Stream(non_blocking=True) as stream:
            autotune.cdist(a, b)
            stream.begin_capture()
            found = autotune.cdist(a, b)
            graph = stream.end_capture()
            a *= 2
            graph.launch(stream)
            expected = cupy.linalg.norm(a[:, None].astype(float) - b, axis=2)
            assert_allclose(found.get(), expected.get(), rtol=5e-5)


@unittest.skipUnless(torch, "needs a GPU and PyTorch")
class WithTorch(Answers, RadiusAnswers, OutAnswers, unittest.TestCase):
    put = staticmethod(lambda array: torch.from_numpy(array).cuda())
    get = staticmethod(lambda tensor: tensor.cpu().numpy())

    def test_a_graph_captures_a_call_and_sees_new_inputs(self):
        a, b = self.put(A), self.put(B)
        autotune.knn(a, b, 5)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            scores, indices = autotune.knn(a, b, 5)
        a.mul_(-2)
        graph.replay()
        expected = torch.cdist(a.double(), b.double()).topk(5, largest=False)
        assert_array_equal(self.get(indices), self.get(expected.indices))
        assert_allclose(self.get(scores), self.get(expected.values), rtol=1e-5)

    def test_an_index_may_be_dropped_while_another_stream_searches_it(self):
        corpus, a, side = self.put(B), self.put(A), torch.cuda.Stream()
        index = autotune.Index(corpus, k=5, batch=len(A))
        with torch.cuda.stream(side):
            torch.cuda._sleep(1 << 30)
            found = index.search(a)
        del index, corpus
        litter = [torch.full((size,), 255, dtype=torch.uint8).cuda() for size in [512] * 2000]
        side.synchronize()
        del litter
        self.check_neighbours(tuple(map(self.get, found)), "euclidean")

    def test_only_the_result_and_the_workspace_are_allocated(self):
        a, b = self.put(A), self.put(B)
        before = torch.cuda.memory_stats()["allocation.all.allocated"]
        autotune.cdist(a, b)
        self.assertEqual(torch.cuda.memory_stats()["allocation.all.allocated"] - before, 2)

    def test_bfloat16_agrees_with_torch_on_the_device_and_from_the_host(self):
        a, b = (
            torch.from_numpy(4 * normal(*it)).round().bfloat16() for it in [(70, 64), (64, 200)]
        )
        expected = a.float() @ b.float()
        self.assertTrue(torch.equal(autotune.matmul(a, b, out_dtype="fp32"), expected))
        self.assertTrue(torch.equal(autotune.matmul(a.cuda(), b.cuda()).cpu(), expected.bfloat16()))


@unittest.skipUnless(torch, "needs a GPU and PyTorch")
class TorchOps(CustomOps, unittest.TestCase):
    device = "cuda"


@unittest.skipUnless(jax, "needs a GPU and JAX")
class WithJax(Answers, RadiusAnswers, Jitted, unittest.TestCase):
    put = staticmethod(lambda array: jax.numpy.asarray(array))
    get = staticmethod(np.asarray)

    def test_results_are_on_the_gpu_and_wait_for_their_inputs(self):
        ones = jax.numpy.ones((4096, 4096), "bfloat16")
        found = autotune.matmul(ones @ ones @ ones, ones[:, :8])
        self.assertEqual({it.platform for it in found.devices()}, {"gpu"})
        self.assertEqual(found.dtype, ones.dtype)
        self.assertTrue((found == 4096.0**3).all())
