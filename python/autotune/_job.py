"""One op on dense arrays: launches if they are on a device, else runs through the host."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Mapping, Sequence
from ctypes import c_int64, c_size_t
from dataclasses import dataclass, field, replace
from typing import Any

from . import _library, _session
from ._arrays import check_out, fill_out
from ._driver import Driver, first_gpu
from ._extras import NO_ARGUMENTS, Arguments
from ._jax import Traced
from ._kernel import Kernel
from ._library import Batch, HostArray, InputError, OutOfMemory, Strides
from ._places import Place
from ._types import BYTES, PRECISIONS

# Host arrays up to this size in all go to the GPU whole, with kernels and buffers that are kept
# between calls. Larger ones are streamed in tiles, which takes tens of milliseconds to set up.
# tuner/run/tiling.c has the same limit.
WHOLE_BYTES = 64 << 20

EMPTY_VECTORS = "the vectors are empty; give each one element or more"


def gpu_for(host_bytes: int) -> Driver | None:
    """Where host arrays can go whole, if they are small enough and there is a GPU."""
    return first_gpu(os.getpid()) if host_bytes <= WHOLE_BYTES else None


@dataclass
class Job:
    place: Place
    dtype: str  # of `a` and `b`
    a: Any
    b: Any
    shape: tuple[int, ...]  # m, n, and d if the op has one
    settings: dict[str, object]  # the problem's, less its precision and sizes
    k: int | None = None
    # The leading dimensions that the op is repeated over. Without them, all of an array's
    # dimensions but the last count as rows.
    batch: tuple[int, ...] = field(default=(), kw_only=True)
    result_shape: tuple[int, ...] | None = field(default=None, kw_only=True)  # if not m x n or k
    kernel: Kernel | None = field(default=None, kw_only=True)  # if it is chosen already
    prepared: Any = field(default=None, kw_only=True)
    extras: Arguments = field(default=NO_ARGUMENTS, kw_only=True)

    def run(self, result_type: str, out: Sequence[Any] | None = None) -> tuple[Any, ...]:
        """Returns the values, and their indices if the op selects, in `out` if that is given."""
        place = self.place
        types = [result_type] if self.k is None else [result_type, "int64"]
        shape = (self.shape[0], self._columns()) if self.result_shape is None else self.result_shape
        if out is not None:
            check_out(place, out, shape, types)
        if isinstance(place, Traced):
            return self._stage(place, shape, types)
        if out is not None and all(map(self._can_write_into, out)):
            results = list(out)
        else:
            results = [place.empty(shape, dtype) for dtype in types]
        self._compute(results)
        return place.publish_all(results) if out is None else fill_out(place, out, results)

    def restrict(self, mask: Any) -> Job:
        """Lets a search return only the rows that a mask allows, unless that is None."""
        if mask is not None:
            self.settings = self.settings | {"with-allow": True}
            self.extras = replace(NO_ARGUMENTS, arrays={"allow": mask})
        return self

    def prepare(self, kernel: Kernel) -> Any:
        return queue(self.place, _library.prepared_size, _library.prepare, kernel, self._corpus())

    def prepared_size(self, kernel: Kernel) -> int:
        size = c_size_t()
        _library.prepared_size(kernel.handle, kernel.pack(self._corpus()), size)
        return size.value

    def find_kernel(self) -> Kernel:
        return _session.kernel(self.place.device, self.shape, *self.problem().items())

    def problem(self) -> dict[str, object]:
        return {"dtype": PRECISIONS[self.dtype], "k": self.k, **self.settings}

    def gpu_for_whole(self, result_bytes: int = 0) -> Driver | None:
        return gpu_for(result_bytes + sum(x.nbytes for x in self._arrays()))

    def uploaded_to(self, gpu: Driver) -> Job:
        """An array that is given twice is sent once."""
        distinct = {id(x): x for x in self._arrays()}
        copies = {key: gpu.upload(self.place, x) for key, x in distinct.items()}
        return self._moved(gpu, [copies[id(x)] for x in self._arrays()])

    def _moved(self, place: Place, arrays: Sequence[Any]) -> Job:
        """The same job on other arrays, which are in the order of `_arrays`."""
        count = len(self._inputs())
        a, b, *_ = *arrays[:count], None
        extras = replace(
            self.extras, arrays=dict(zip(self.extras.arrays, arrays[count:], strict=True))
        )
        return replace(self, place=place, a=a, b=b, extras=extras)

    def _stage(self, place: Traced, shape: tuple[int, ...], types: list[str]) -> tuple[Any, ...]:
        if self._sums_nothing() or self.k == 0:
            return tuple(place.module.zeros(shape, int if it == "int64" else it) for it in types)
        size, kernel = c_size_t(), None if place.device is None else self.find_kernel()
        if kernel:
            arguments = self._arguments(kernel, [None] * len(types))  # sizing needs no addresses
            _library.workspace(kernel.handle, kernel.pack(arguments), size)
        bare = self._moved(place, [() for _ in self._arrays()])  # a step must keep no tracer

        def step(where: Place, inputs: list[Any], results: list[Any]) -> None:
            job = bare._moved(where, inputs)
            job.kernel = kernel if where.device == place.device else None
            job._compute(results)

        return place.stage(step, self._arrays(), shape, types, max(size.value, 1))

    def _corpus(self) -> dict[str, int]:
        _, n, d = self.shape
        return {"b": self.place.address(self.b), "n": n, "d": d}

    def _columns(self) -> int:
        return self.shape[1] if self.k is None else self.k

    def _inputs(self) -> list[Any]:
        return [self.a] if self.b is None else [self.a, self.b]

    def _arrays(self) -> list[Any]:
        return [*self._inputs(), *self.extras.arrays.values()]

    def _span(self, array: Any) -> tuple[int, int]:
        start = self.place.address(array)
        return start, start + math.prod(array.shape) * BYTES.get(self.place.type_of(array), 1)

    def _can_write_into(self, array: Any) -> bool:
        place = self.place
        if array.ndim == 0 or not place.is_dense(array) or not place.is_aligned(array):
            return False
        if place.dense(array, place.type_of(array)) is not array:  # as with swapped bytes
            return False
        start, end = self._span(array)
        return all(end <= low or high <= start for low, high in map(self._span, self._arrays()))

    def _sums_nothing(self) -> bool:
        """Whether it is a product over no terms, which gives zeros. No other op allows that."""
        if self.shape[2:] != (0,):
            return False
        if self.settings["op"] != "gemm" or "epilogue" in self.settings:
            raise InputError(EMPTY_VECTORS)
        return True

    def _compute(self, results: list[Any]) -> None:
        if self._sums_nothing():
            self.place.clear(results[0])
        elif self.k != 0:
            if self.place.device is not None and not self.kernel:
                self.kernel = self.find_kernel()
            if self.kernel:
                self._launch(self.kernel, results)
            elif not self._run_whole_on_gpu(results):
                self._run_on_host(results)

    def _run_whole_on_gpu(self, results: list[Any]) -> bool:
        """False if the host arrays are too large for that, or there is no GPU with room."""
        host, gpu = self.place, self.gpu_for_whole(sum(x.nbytes for x in results))
        if not gpu:
            return False
        try:
            found = [gpu.empty(tuple(x.shape), host.type_of(x)) for x in results]
            self.uploaded_to(gpu)._compute(found)
        except OutOfMemory:
            return False
        for array, result in zip(found, results, strict=True):
            gpu.download(host, array, result)
        return True

    def _batch(
        self, inputs: Sequence[str], outputs: Sequence[str], results: list[Any]
    ) -> Batch | None:
        """The strides of the arrays that have those names, broadcast to the batch."""
        if not self.batch:
            return None
        rank = len(self.batch)
        stacks = [(name, x, x.shape[:-2]) for name, x in zip(inputs, self._inputs(), strict=False)]
        stacks += [(name, x, self.batch) for name, x in zip(outputs, results, strict=False)]
        numbers, strides = c_int64 * rank, []
        for name, array, leading in stacks:
            size = BYTES[self.place.type_of(array)]
            steps = [
                size * math.prod(array.shape[axis + 1 :]) if extent > 1 else 0
                for axis, extent in enumerate(leading)
            ]
            strides.append(Strides(name.encode(), numbers(*[0] * (rank - len(steps)), *steps)))
        return Batch(rank, numbers(*self.batch), (Strides * (len(strides) + 1))(*strides))

    def _run_on_host(self, results: list[Any]) -> None:
        address = self.place.address
        rows = slice(-2 if self.batch else 0, -1)
        inputs = [
            HostArray(address(x), math.prod(x.shape[rows]), x.shape[-1]) for x in self._inputs()
        ]
        outputs = [HostArray(address(x), self.shape[0], self._columns()) for x in results]
        a, b, *_ = *inputs, None
        values, indices, *_ = *outputs, None
        arguments = self.extras.pack(self.extras.values(self.place))
        batch = self._batch(("a", "b"), ("out", "indices"), results)
        _session.BUILT_IN.perform(
            _library.run_batch, self.problem(), a, b, values, indices, arguments, batch
        )

    def _arguments(self, kernel: Kernel, results: list[Any]) -> dict[str, float]:
        """An op takes as many of the job's arrays and sizes as it has parameters for, and its
        scalars keep their defaults."""
        arguments = self.extras.values(self.place)
        arguments.update(zip(kernel.sizes, (*self.shape, self.k or 0), strict=False))
        for names, arrays in ((kernel.inputs, self._inputs()), (kernel.outputs, results)):
            arguments.update(zip(names, map(self.place.address, arrays), strict=False))
        if self.prepared is not None:
            arguments["prepared"] = self.place.address(self.prepared)
        return arguments

    def _launch(self, kernel: Kernel, results: list[Any]) -> None:
        arguments = self._arguments(kernel, results)
        batch = self._batch(kernel.inputs, kernel.outputs, results)

        def launch(handle: Any, call: bytes, workspace: int, stream: int) -> None:
            _library.launch_batch(handle, call, batch, workspace, stream)

        queue(
            self.place, _library.workspace, launch if batch else _library.launch, kernel, arguments
        )


def queue(
    place: Place,
    measure: Callable[..., None],
    start: Callable[..., None],
    kernel: Kernel,
    arguments: Mapping[str, float],
) -> Any:
    """Returns the memory that the work was given. The framework's allocator reuses memory only on
    the stream that it was taken for, so a workspace can be dropped at once."""
    call = kernel.pack(arguments)
    size = c_size_t()
    measure(kernel.handle, call, size)
    # An empty array has no address, and a prepared corpus is known by having one.
    memory = place.empty((max(size.value, 1),), "uint8")
    start(kernel.handle, call, place.address(memory), place.stream())
    return memory
