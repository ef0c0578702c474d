"""Products, distances and top-k. Each checks its arguments, and describes itself as a job."""

from __future__ import annotations

import math
import operator
from typing import Any, Literal, NamedTuple, TypeVar

import numpy

from ._arrays import gather, mismatch, require_rows
from ._extras import Given, bind_epilogue
from ._job import Job
from ._library import InputError
from ._places import Place
from ._tracing import traceable
from ._types import INTEGERS, PRECISIONS, matrix_type, type_name

Array = TypeVar("Array")
Math = Literal["auto", "ieee", "tf32"]
SharedMetric = Literal["euclidean", "euclid", "l2", "cosine", "dot", "ip"]
SearchMetric = SharedMetric | Literal["hamming"]
Metric = SharedMetric | Literal["sqeuclidean", "sqeuclid"]

MOST_K = 1 << 16
SHARED_OPS = {
    "euclidean": "euclid",
    "euclid": "euclid",
    "l2": "euclid",
    "cosine": "cosine",
    "dot": "dot",
    "ip": "dot",
}
SEARCH_OPS = SHARED_OPS | {"hamming": "hamming"}
PAIRWISE_OPS = SHARED_OPS | {"sqeuclidean": "sqeuclid", "sqeuclid": "sqeuclid"}


class TopK(NamedTuple):
    values: Any
    indices: Any


def op_for(metric: str, ops: dict[str, str]) -> str:
    if metric not in ops:
        raise InputError(f"{metric!r} is not a metric here; use {', '.join(sorted(ops))}")
    return ops[metric]


def checked_k(k: int, most: int = MOST_K) -> int:
    if not 0 <= operator.index(k) <= most:
        raise InputError(f"k is {k}; give one from 0 to {most}")
    return int(k)


def _batch(a: Any, b: Any) -> tuple[int, ...]:
    if b.ndim <= 2:
        return tuple(a.shape[:-2])
    try:
        return numpy.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        raise mismatch(a, b, "their leading dimensions must be equal, or 1") from None


def job_on_rows(
    place: Place, dtype: str, a: Any, b: Any, settings: dict[str, object], k: int | None = None
) -> Job:
    """For an op on each pair of a row of `a`, which may be a single vector, and a row of `b`."""
    require_rows(b)
    if a.shape[-1] != b.shape[-1]:
        raise mismatch(a, b, "give vectors of the same dimension, one a row")
    batch, rows, (n, d) = _batch(a, b), a.shape[-2:-1], b.shape[-2:]
    result_shape = (*batch, *rows, n if k is None else k)
    if b.ndim == 2:  # then the whole batch is one call
        batch, rows = (), a.shape[:-1]
    a, b, shape = place.dense(a, dtype), place.dense(b, dtype), (math.prod(rows), n, d)
    return Job(place, dtype, a, b, shape, settings, k, batch=batch, result_shape=result_shape)


def _as_it_lies(place: Place, dtype: str, array: Any) -> tuple[Any, str]:
    """A dense operand of a product, and BLAS's letter for whether it is the array's transpose."""
    if array.ndim > 1 and not place.is_dense(array) and place.is_dense(array.swapaxes(-1, -2)):
        return place.dense(array.swapaxes(-1, -2), dtype), "t"
    return place.dense(array, dtype), "n"


def job_of_product(place: Place, dtype: str, a: Any, b: Any, settings: dict[str, object]) -> Job:
    d = a.shape[-1]
    if d != b.shape[-2:][0]:
        raise mismatch(a, b, "a must have as many columns as b has rows")
    batch, rows, columns = _batch(a, b), a.shape[-2:-1], b.shape[-2:][1:]
    result_shape = (*batch, *rows, *columns)
    (x, trans_a), (y, trans_b) = _as_it_lies(place, dtype, a), _as_it_lies(place, dtype, b)
    if b.ndim <= 2 and trans_a == "n":  # then the whole batch is one call
        batch, rows = (), a.shape[:-1]
    settings["trans"] = trans_a + (trans_b if columns else "t")  # a vector is held as a row
    shape = (math.prod(rows), math.prod(columns), d)
    return Job(place, dtype, x, y, shape, settings, batch=batch, result_shape=result_shape)


def job_of_topk(place: Place, dtype: str, x: Any, settings: dict[str, object], k: int) -> Job:
    *rows, n = x.shape
    shape = (math.prod(rows), n)
    return Job(
        place, dtype, place.dense(x, dtype), None, shape, settings, k, result_shape=(*rows, k)
    )


def _matrix(job: Job, out_dtype: Any, out: Any, epilogue: str | None, args: Given | None) -> Any:
    result_type = matrix_type(job.dtype, out_dtype)
    if result_type != job.dtype and job.dtype not in INTEGERS:
        job.settings["out-dtype"] = PRECISIONS[result_type]
    if epilogue is not None:
        job.settings["epilogue"] = epilogue
        job.extras = bind_epilogue(job.place, job.dtype, job.problem(), job.shape, args or {})
    elif args:
        raise InputError("`args` are the arguments of an epilogue; give one, or drop them")
    return job.run(result_type, None if out is None else [out])[0]


@traceable
def matmul(
    a: Array,
    b: Array,
    *,
    math: Math = "auto",
    out_dtype: Any = None,
    out: Array | None = None,
    epilogue: str | None = None,
    args: Given | None = None,
) -> Array:
    """`a @ b`, with vectors and batches as in NumPy and PyTorch. A transpose is read as it lies.

    `epilogue` is applied to each result x, as in `"gelu(x + bias[j])"`, and `args` has its others.
    """
    place, (x, y), dtype = gather(a, b, traced=(args or {}).values())
    job = job_of_product(place, dtype, x, y, {"op": "gemm", "math": math})
    product: Array = _matrix(job, out_dtype, out, epilogue, args)
    return product


@traceable
def cdist(
    a: Array,
    b: Array,
    metric: Metric = "euclidean",
    *,
    math: Math = "auto",
    out_dtype: Any = None,
    out: Array | None = None,
    epilogue: str | None = None,
    args: Given | None = None,
) -> Array:
    """The m x n distances, or dot products, between the rows of a and those of b.

    `out_dtype="int32"` gives the exact dot products of two int8 or two uint8 arrays.
    `epilogue` and `args` are as for `matmul`.
    """
    place, (x, y), dtype = gather(a, b, traced=(args or {}).values())
    require_rows(x)
    op = op_for(metric, PAIRWISE_OPS)
    if out_dtype is not None and type_name(out_dtype) == "int32":
        dtype = place.type_of(x)
        if op != "dot" or dtype not in INTEGERS or dtype != place.type_of(y):
            raise InputError("out_dtype int32 is for the dot metric, on two int8 or uint8 arrays")
    job = job_on_rows(place, dtype, x, y, {"op": op, "math": math})
    distances: Array = _matrix(job, out_dtype, out, epilogue, args)
    return distances


@traceable
def topk(
    x: Array, k: int = 10, *, smallest: bool = False, out: tuple[Array, Array] | None = None
) -> TopK:
    """The k largest or smallest values of each row, best first, and their columns."""
    place, (rows,), dtype = gather(x, traced=())
    job = job_of_topk(place, dtype, rows, {"op": "topk", "smallest": bool(smallest)}, checked_k(k))
    return TopK(*job.run(dtype, out))
