"""A call's extra arguments: those of an epilogue, or a search's mask of allowed rows."""

from __future__ import annotations

import functools
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from . import _session
from ._arrays import adopt
from ._jax import is_tracer
from ._kernel import Packer
from ._library import InputError, Row, Settings
from ._places import Place
from ._types import common_type

Given = Mapping[str, Any]


@dataclass(frozen=True)
class Arguments:
    scalars: Mapping[str, float]
    arrays: Mapping[str, Any]
    pack: Callable[[Mapping[str, float]], bytes]

    def values(self, place: Place) -> dict[str, float]:
        """An array's is its address."""
        return {**self.scalars, **{name: place.address(it) for name, it in self.arrays.items()}}


NO_ARGUMENTS = Arguments({}, {}, Packer([]).pack)


def checked_mask(place: Place, allow: Any, n: int) -> Any:
    """`allow` as n bytes with no gaps, or None."""
    if allow is None:
        return None
    mask = adopt(place, allow)
    if tuple(mask.shape) != (n,) or (n > 0 and place.type_of(mask) != "bool"):
        raise InputError(
            f"`allow` is {tuple(mask.shape)} of {place.type_of(mask)}; "
            f"give a boolean for each of the corpus's {n} rows"
        )
    return mask if place.is_dense(mask) else place.dense(mask, "uint8")


@functools.lru_cache(maxsize=256)
def _signature(*problem: tuple[str, object]) -> tuple[dict[str, Row], Packer]:
    rows = [row for row in _session.BUILT_IN.signature(dict(problem)) if row["extra"]]
    return {str(row["name"]): row for row in rows}, Packer(rows)


def _refusal(text: object, name: str, complaint: str) -> InputError:
    use = re.search(rf"\b{name}\b", str(text))
    return InputError(f"epilogue, column {use.start() + 1 if use else 1}: {name!r} {complaint}")


def scalar_of(value: Any) -> float | None:
    if isinstance(value, str | bytes) or getattr(value, "ndim", 0) > 0:
        return None
    if is_tracer(value):
        raise InputError("JAX is tracing a scalar of the epilogue; make that argument static")
    if getattr(value, "requires_grad", False):
        raise InputError("an epilogue has no gradients; detach its arguments")
    try:
        return float(value)
    except TypeError:
        return None


def _has_shape(array: Any, rows: int, columns: int) -> bool:
    """Leading dimensions count as rows, as `a`'s do, and a vector may lie either way."""
    if math.prod(array.shape) != rows * columns:
        return False
    return 1 in (rows, columns) or array.shape[-1] == columns


def bind_epilogue(
    place: Place, dtype: str, problem: Settings, shape: Sequence[int], given: Given
) -> Arguments:
    text = problem["epilogue"]
    if not isinstance(text, str) or "\0" in text:
        raise InputError("`epilogue` is the text of an expression, such as 'relu(x + bias[j])'")
    wanted, packer = _signature(*problem.items())
    for name in given.keys() - wanted.keys():
        raise InputError(f"the epilogue has no argument {name!r}; drop it from `args`")
    sizes, scalars, arrays = {"m": shape[0], "n": shape[1], "1": 1}, {}, {}
    for name, row in wanted.items():
        if name not in given:
            raise _refusal(text, name, "has no value; give it one in `args`")
        number = scalar_of(given[name])
        if row["kind"] != "input":
            if number is None:
                raise _refusal(text, name, "is a number; give one, or index it with [i] or [j]")
            scalars[name] = number
            continue
        rows, columns = sizes[str(row["rows"])], sizes[str(row["columns"])]
        array = None if number is not None else adopt(place, given[name])
        if array is None or not _has_shape(array, rows, columns):
            found = "a number" if array is None else tuple(array.shape)
            raise _refusal(text, name, f"must be {rows} x {columns}, and is {found}")
        common_type(place.type_of(array))  # which refuses all but real numbers
        arrays[name] = place.dense(array, dtype)
    return Arguments(scalars, arrays, packer.pack)
