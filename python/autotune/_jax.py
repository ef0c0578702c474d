"""Calls as steps of a JAX program: on XLA's stream, with XLA's memory, and with no wait.

JAX is never imported here unless the caller has done so.
"""

from __future__ import annotations

import functools
import importlib
import sys
from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import Any

import numpy

from . import _dlpack
from ._driver import DeviceArray
from ._library import InputError, OutOfMemory
from ._places import Place
from ._session import KERNEL_CACHES
from ._types import FLOATING

CANNOT_TRACE = "JAX can trace only matmul, cdist, topk and knn; call this outside jax.jit"

# Given a place, and a step's inputs and results there, it fills the results.
Step = Callable[[Place, list[Any], list[Any]], None]


class InCallback(Place):
    """The GPU during one step, which has only the workspace that it asked for when traced."""

    def __init__(self, device: int, stream: int, workspace: DeviceArray) -> None:
        super().__init__()
        self.device, self._stream, self._workspace = device, stream, workspace

    def type_of(self, array: DeviceArray) -> str:
        return array.dtype

    def address(self, array: DeviceArray) -> int:
        return array.address

    def empty(self, shape: tuple[int, ...], dtype: str) -> DeviceArray:
        if DeviceArray(0, shape, dtype, None).nbytes > self._workspace.nbytes:
            raise OutOfMemory(
                "this GPU needs more workspace than the first; put it first in CUDA_VISIBLE_DEVICES"
            )
        return self._workspace

    def stream(self) -> int:
        return self._stream


class Traced(Place):
    """The arrays of a function that JAX is tracing, which have shapes and types but no memory."""

    takes_out = False

    def __init__(self, jax: Any) -> None:
        super().__init__(jax.numpy)
        self.jax = jax
        self.device = 0 if jax.default_backend() == "gpu" else None

    def __str__(self) -> str:
        return "a function that JAX is tracing"

    def adopt(self, array: Any) -> Any:
        return self.module.asarray(array)

    def is_dense(self, array: Any) -> bool:
        return True

    def dense(self, array: Any, dtype: str) -> Any:
        return array.astype(self._offered(dtype))

    def address(self, array: Any) -> int:
        return 0

    def stage(
        self,
        step: Step,
        inputs: Sequence[Any],
        shape: tuple[int, ...],
        types: Sequence[str],
        workspace_bytes: int,
    ) -> tuple[Any, ...]:
        """Adds a step to the program. It has a result of that shape for each of the types."""
        shapes = [tuple(it.shape) for it in inputs] + [shape] * len(types) + [(workspace_bytes,)]
        dtypes = [*map(self.type_of, inputs), *types, "uint8"]

        def callback(context: Any, outputs: list[Any], *given: Any) -> None:
            capsules = [it.__dlpack__() for it in (*given, *outputs)]
            tensors = list(map(_dlpack.tensor_in, capsules))
            if tensors[0].device_type == _dlpack.CPU:
                results = zip(outputs, types, strict=False)
                views = [numpy.asarray(it).view(dtype).reshape(shape) for it, dtype in results]
                return step(Place(), list(map(numpy.asarray, given)), views)
            addresses = [it.address() for it in tensors]
            *arrays, workspace = map(DeviceArray, addresses, shapes, dtypes, capsules)
            place = InCallback(tensors[0].device_id, context.stream, workspace)
            return step(place, arrays[: len(given)], arrays[len(given) :])

        # JAX has no int64 unless it is told to. An index is then the low word of a pair.
        paired = [it == "int64" and not self.jax.config.jax_enable_x64 for it in types]
        declare = self.jax.ShapeDtypeStruct
        declared = [
            declare((*shape, 2), "int32") if is_pair else declare(shape, self._offered(dtype))
            for dtype, is_pair in zip(types, paired, strict=True)
        ]
        declared.append(declare((workspace_bytes,), "uint8"))
        callbacks = importlib.import_module("jax.experimental.buffer_callback")
        found = callbacks.buffer_callback(callback, declared, vmap_method="sequential")(*inputs)
        return tuple(x[..., 0] if is_pair else x for x, is_pair in zip(found, paired, strict=False))

    def _offered(self, dtype: str) -> str:
        if self.jax.dtypes.canonicalize_dtype(dtype) != dtype:
            raise InputError(f"this call works in {dtype}; turn on jax_enable_x64 to trace it")
        return dtype


def is_tracer(array: Any) -> bool:
    jax = sys.modules.get("jax")
    return jax is not None and isinstance(array, jax.core.Tracer)


@functools.cache
def _jitted(function: Callable[..., Any], static: tuple[int | str, ...]) -> Any:
    positions = [it for it in static if isinstance(it, int)]
    names = [it for it in static if isinstance(it, str)]
    fresh = functools.partial(function)  # or JAX would find its old traces, and their kernels
    return sys.modules["jax"].jit(fresh, static_argnums=positions, static_argnames=names)


KERNEL_CACHES.append(_jitted)


def compiled(
    function: Callable[..., Any], arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> Callable[..., Any]:
    """The function under `jax.jit` if its arrays are JAX's, on a GPU and of one floating type.

    That spares the call a wait, and DLPack's round trips. Any other call gets the function itself.
    """
    jax = sys.modules.get("jax")
    if jax is None or not arguments or not isinstance(first := arguments[0], jax.Array):
        return function
    if is_tracer(first) or [it.platform for it in first.devices()] != ["gpu"]:
        return function
    static: list[int | str] = []
    given: list[tuple[int | str, Any]] = [*enumerate(arguments), *keywords.items()]
    for name, value in given:
        if isinstance(value, jax.Array):
            if value.dtype != (bool if name == "allow" else first.dtype) or value.ndim == 0:
                return function
        elif isinstance(value, Hashable) and not isinstance(value, tuple):
            static.append(name)
        else:
            return function
    return _jitted(function, tuple(static)) if _is_floating(first.dtype) else function


@functools.cache
def _is_floating(dtype: Any) -> bool:
    return dtype.name in FLOATING
