"""A user's op, from its op file. All that is known of it here comes from its signature."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Mapping
from typing import Any

from . import _library, _session
from ._arrays import gather
from ._driver import Mirror
from ._job import queue
from ._library import InputError, Row
from ._places import Place
from ._tune import tune_among
from ._types import FLOATING, PRECISIONS, TYPE_NAMES, type_name


def _extent(text: object, sizes: Mapping[str, Any]) -> int:
    """The library has checked that an extent is only sums and products of sizes."""
    arithmetic = re.sub(r"[A-Za-z_]\w*", lambda name: f"({int(sizes[name[0]])})", str(text))
    return int(eval(arithmetic, {"__builtins__": {}}))


def _shape_of(buffer: Row, values: Mapping[str, Any]) -> tuple[int, ...]:
    """A buffer that is declared as one row or one column is a vector."""
    extents = [it for it in (buffer["rows"], buffer["columns"]) if it != "1"]
    return tuple(_extent(it, values) for it in extents or ["1"])


def _sizes_in(buffer: Row, shape: tuple[int, ...]) -> dict[str, int]:
    """Those of a buffer's extents that are plain sizes, as an array of that shape has them."""
    extents = [str(it) for it in (buffer["rows"], buffer["columns"]) if it != "1"]
    if len(extents) != len(shape):
        return {}
    return {name: size for name, size in zip(extents, shape, strict=True) if name.isidentifier()}


class Op:
    """Call it with its input and inout arrays, in their declared order. It returns its outputs and
    changed copies of its inouts, as a tuple if there are several."""

    def __init__(self, path: str) -> None:
        self._ops = _session.Ops(path)
        self._signature = functools.cache(lambda *problem: self._ops.signature(dict(problem)))
        self._signature()  # so that a mistake in the file is reported now

    def tune(self, shape: Any = None, dtype: Any = None, **flags: Any) -> list[Row]:
        """As `autotune.tune`, whose keywords it takes, with `options` for the op's own."""
        precision = dtype and PRECISIONS.get(type_name(dtype), dtype)
        return tune_among(self._ops, flags | {"shape": shape, "dtype": precision})

    def __call__(
        self, *arrays: Any, dtype: Any = None, options: str | None = None, **given: float
    ) -> Any:
        """`given` has scalars, and any size that the arrays' shapes do not show. The precision is
        by default that of the first floating array."""
        if not arrays:
            raise InputError("give the op its input arrays")
        place, adopted, _ = gather(*arrays)
        floating = [it for it in map(place.type_of, adopted) if it in FLOATING]
        chosen = type_name(dtype) if dtype else next(iter(floating), "")
        problem = {"dtype": PRECISIONS.get(chosen, chosen or None), "options": options}
        rows = self._signature(*problem.items())
        read = [it for it in rows if it["kind"] in ("input", "inout")]
        if len(read) != len(arrays):
            names = ", ".join(str(it["name"]) for it in read)
            raise InputError(f"the op takes {len(read)} arrays ({names}), not {len(arrays)}")
        values = self._values(rows, [tuple(it.shape) for it in adopted], given)
        for row, array in zip(read, adopted, strict=True):
            wanted = (_shape_of(row, values), TYPE_NAMES[str(row["dtype"])])
            if (found := (tuple(array.shape), place.type_of(array))) != wanted:
                raise InputError(
                    "{!r} is {} of {}; make it {} of {}".format(row["name"], *found, *wanted)
                )
        adopted = [place.dense(it, place.type_of(it)) for it in adopted]
        if place.device is None:
            place = Mirror(place)
            adopted = list(map(place.adopt, adopted))
        buffers = {str(row["name"]): it for row, it in zip(read, adopted, strict=True)}
        results = self._launch(place, problem, rows, buffers, values, given)
        return results[0] if len(results) == 1 else tuple(results)

    @staticmethod
    def _values(
        rows: list[Row], shapes: list[tuple[int, ...]], given: Mapping[str, float]
    ) -> dict[str, Any]:
        """Every size and scalar. Where arrays disagree, the first one's size stands."""
        numbers = {str(it["name"]): it["default"] for it in rows if it["dtype"] is None}
        for name in given.keys() - numbers.keys():
            raise InputError(f"the op has no size or scalar {name!r}; it has {', '.join(numbers)}")
        read = [it for it in rows if it["kind"] in ("input", "inout")]
        for row, shape in reversed(list(zip(read, shapes, strict=True))):
            numbers |= _sizes_in(row, shape)
        values = {**numbers, **given}
        for name in (name for name, value in values.items() if value is None):
            raise InputError(f"the arrays' shapes do not show the size {name!r}; give it by name")
        return values

    def _launch(
        self,
        place: Place,
        problem: dict[str, Any],
        rows: list[Row],
        buffers: dict[str, Any],
        values: Mapping[str, Any],
        given: Mapping[str, float],
    ) -> list[Any]:
        assert place.device is not None
        written = [it for it in rows if it["kind"] in ("output", "inout")]
        for row in written:
            name = str(row["name"])
            result = place.empty(_shape_of(row, values), TYPE_NAMES[str(row["dtype"])])
            if name in buffers:
                place.write(result, buffers[name])
            buffers[name] = result
        sizes = {
            str(it["name"]): values[str(it["name"])]
            for it in rows
            if it["kind"] == "size" and not it["optional"]
        }
        shape = tuple(size for name, size in sizes.items() if name != "k")
        kernel = _session.kernel(
            place.device, shape, *problem.items(), ("k", sizes.get("k")), ops=self._ops
        )
        # A scalar that is not given is left to the library, since its default may go by the shape.
        arguments = {**sizes, **given, **{name: place.address(it) for name, it in buffers.items()}}
        queue(place, _library.workspace, _library.launch, kernel, arguments)
        return [place.publish(buffers[str(it["name"])]) for it in written]


def load(path: str | os.PathLike[str]) -> Op:
    """The op that an op file declares (docs/kernels.md). Calling it needs a GPU."""
    return Op(os.path.abspath(path))
