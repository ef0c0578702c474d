"""The caller's arrays: finds their place, refuses those that cannot be read, and fills `out`."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy

from . import _dlpack, _jax
from ._library import InputError
from ._places import CuPy, Place, Torch
from ._types import common_type


@functools.cache
def _place(kind: Callable[..., Place], *arguments: Any) -> Place:
    """Each is made once, so that calls are quick and places compare by identity."""
    return kind(*arguments)


def _refuse_masked_or_sparse(array: Any) -> None:
    masked = sys.modules.get("numpy.ma")
    parts = array if isinstance(array, list | tuple) else [array]
    if masked and any(isinstance(it, masked.MaskedArray) and masked.is_masked(it) for it in parts):
        raise InputError("an array has masked elements; drop their rows, or use its filled()")
    for method in ("toarray", "todense"):
        if hasattr(type(array), method):
            kind = type(array).__name__
            raise InputError(f"an array is a sparse {kind}; make it dense with {method}()")


def _foreign_place(array: Any) -> Place:
    module, (kind, device) = _dlpack.namespace_of(array), array.__dlpack_device__()
    if kind in _dlpack.ON_A_GPU:
        return _place(_dlpack.OnDevice, module or _dlpack.Exported, device)
    if kind == _dlpack.CPU:
        return _place(_dlpack.OnHost, module or numpy)
    return _place(Place)  # NumPy copies it to the host, if it can


def place_of(array: Any) -> Place:
    if type(array) is numpy.ndarray:
        return _place(Place)
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch and isinstance(array, torch.Tensor):
        return _place(Torch, torch, array.device)
    if cupy and isinstance(array, cupy.ndarray):
        return _place(CuPy, cupy, array.device.id)
    if _jax.is_tracer(array):
        return _place(_jax.Traced, sys.modules["jax"])
    _refuse_masked_or_sparse(array)
    if isinstance(array, numpy.ndarray) or not hasattr(array, "__dlpack_device__"):
        return _place(Place)
    return _foreign_place(array)


def adopt(place: Place, array: Any) -> Any:
    """An array that must suit that place, and have a dimension or more."""
    own = place_of(array)
    if own is not place and isinstance(own, _jax.Traced):
        raise InputError(_jax.CANNOT_TRACE)
    if own is not place and not (own.mixes and place.mixes):
        raise InputError(f"one array is of {place} and one of {own}; move one of them")
    adopted = place.adopt(array)
    if adopted.ndim == 0:
        raise InputError(f"a {type(array).__name__} has no dimensions; give an array of numbers")
    return adopted


def gather(*given: Any, traced: Iterable[Any] | None = None) -> tuple[Place, list[Any], str]:
    """Checks that arrays are in one place. Returns it, them, and the type to work in.

    A call that JAX can trace gives its other arguments in `traced`, since any may be a tracer.
    """
    if traced is not None:
        place = place_of(next(filter(_jax.is_tracer, (*given, *traced)), given[0]))
    elif isinstance(place := place_of(given[0]), _jax.Traced):
        raise InputError(_jax.CANNOT_TRACE)
    arrays = [adopt(place, array) for array in given]
    return place, arrays, common_type(*map(place.type_of, arrays))


def require_rows(*arrays: Any) -> None:
    for array in arrays:
        if array.ndim < 2:
            raise InputError(f"an array has the shape {tuple(array.shape)}; give it two dimensions")


def mismatch(a: Any, b: Any, remedy: str) -> InputError:
    return InputError(f"the shapes {tuple(a.shape)} and {tuple(b.shape)} do not match; {remedy}")


def check_out(place: Place, out: Any, shape: tuple[int, ...], types: Sequence[str]) -> None:
    """`out` must have an array of that shape for each of the types."""
    if not place.takes_out:
        raise InputError(f"arrays of {place} are never written; drop `out`")
    if not isinstance(out, tuple | list) or len(out) != len(types):
        raise InputError("give `out` as a pair of arrays, for the values and their indices")
    for array, dtype in zip(out, types, strict=True):
        if place_of(array) is not place or not hasattr(array, "dtype"):
            raise InputError(f"`out` is a {type(array).__name__}; give an array of {place}")
        adopted = place.adopt(array)
        if (found := (tuple(adopted.shape), place.type_of(adopted))) != (shape, dtype):
            raise InputError("`out` is {} of {}; make it {} of {}".format(*found, shape, dtype))
        if not place.is_writable(array):
            raise InputError("`out` is read-only; give an array that can be written")


def fill_out(place: Place, out: Sequence[Any], results: Sequence[Any]) -> tuple[Any, ...]:
    """Copies those results that were not computed in `out` itself."""
    for array, result in zip(out, results, strict=True):
        if result is not array:
            place.write(array, result)
        place.mark_changed(array)
    return tuple(out)
