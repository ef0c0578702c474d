"""PyTorch on the CPU: plain calls, the custom ops, their gradients, and its compilers."""

import io
import unittest
import warnings
from unittest import mock

import autotune
from python.answers import Answers, OutAnswers
from python.custom_ops import CustomOps, model, torch
from shim import hide_gpu

hide_gpu()
needs_torch = unittest.skipUnless(torch, "needs PyTorch")


@needs_torch
class Tensors(Answers, OutAnswers, unittest.TestCase):
    put = staticmethod(lambda array: torch.from_numpy(array.copy(order="K")))
    get = staticmethod(lambda tensor: tensor.numpy())

    def test_out_dtype_may_be_a_type_of_torch(self):
        x = torch.ones(2, 3, dtype=torch.bfloat16)
        self.assertIs(autotune.cdist(x, x, out_dtype=torch.float32).dtype, torch.float32)

    def test_a_sparse_tensor_is_named_with_its_remedy(self):
        with self.assertRaisesRegex(autotune.InputError, "sparse_coo; .* to_dense"):
            autotune.topk(torch.eye(3).to_sparse())

    def test_pairs_that_do_not_fit_are_refused_with_their_count(self):
        x, allocate = torch.eye(50), torch.empty

        def empty(shape, **settings):
            return allocate((1 << 50,) if shape[0] > 1000 else shape, **settings)

        with mock.patch.object(torch, "empty", empty):
            self.assertEqual(len(autotune.radius(x, x, 0).indices), len(x))
            self.assertRaisesRegex(autotune.Error, "takes in 2500 pairs", autotune.radius, x, x, 9)

    def test_autograd_sees_that_out_was_written(self):
        weights, x = torch.ones(2, 2, requires_grad=True), torch.ones(2, 2)
        loss = (weights * x).sum()
        autotune.matmul(torch.eye(2), torch.eye(2), out=x)
        self.assertRaisesRegex(RuntimeError, "modified by an inplace", loss.backward)

    def test_calls_that_have_no_gradients_say_so(self):
        x = torch.eye(3, requires_grad=True)
        self.assertRaisesRegex(ValueError, "no gradients", autotune.Index, x)
        self.assertRaisesRegex(ValueError, "no gradients", autotune.cdist, x, x, out=x.detach())


@needs_torch
class Ops(CustomOps, unittest.TestCase):
    device = "cpu"

    def test_an_exported_program_is_right_for_another_batch_once_it_is_loaded(self):
        module = torch.nn.Module()
        module.forward = model
        shapes = ({0: torch.export.Dim("m")}, None)
        program = torch.export.export(module, self.rows(5, 9), dynamic_shapes=shapes)
        torch.export.save(program, saved := io.BytesIO())
        inputs = self.rows(7, 9)
        torch.testing.assert_close(torch.export.load(saved).module()(*inputs), model(*inputs))

    def test_a_trace_is_right_on_new_inputs(self):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DeprecationWarning)
            traced = torch.jit.trace(model, self.rows(5, 9))
        inputs = self.rows(7, 12)
        torch.testing.assert_close(traced(*inputs), model(*inputs))
