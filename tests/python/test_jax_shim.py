"""Traced JAX calls that launch kernels, on the CPU shim, which can use XLA's host buffers."""

import ctypes
import os
import unittest
from types import SimpleNamespace
from unittest import mock

from autotune import _dlpack
from python.jitted import Jitted, jax
from shim import LIBRARIES, shim_environment


def setUpModule():
    os.environ.update(shim_environment())
    ctypes.CDLL(str(LIBRARIES / "libcuda.so.1"))


@unittest.skipUnless(jax, "needs JAX")
class OnTheShim(Jitted, unittest.TestCase):
    def setUp(self):
        jax.config.update("jax_platforms", "cpu")
        from jax.experimental import buffer_callback as module

        real, self.launches = module.buffer_callback, 0

        def with_a_stream(callback, *arguments, **keywords):
            def called(_context, *buffers):
                self.launches += 1
                callback(SimpleNamespace(stream=0), *buffers)

            return real(called, *arguments, **keywords)

        self.enterContext(mock.patch.object(module, "buffer_callback", with_a_stream))
        self.enterContext(mock.patch.object(jax, "default_backend", return_value="gpu"))
        self.enterContext(mock.patch.object(_dlpack, "CPU", None))

    def tearDown(self):
        self.assertGreater(self.launches, 0)
