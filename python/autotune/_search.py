"""Nearest neighbours: one search, and what is done with its lists afterwards."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ._arrays import check_out, fill_out, gather, place_of, require_rows
from ._extras import checked_mask
from ._jax import Traced
from ._ops import (
    MOST_K,
    SEARCH_OPS,
    Array,
    Math,
    SearchMetric,
    checked_k,
    job_on_rows,
    op_for,
    topk,
)
from ._places import Place
from ._tracing import traceable
from ._types import BYTES, score_type, search_type, type_name

# A corpus of a narrower type than the queries is widened in about so many slices, of such sizes.
SLICES, LEAST_SLICE_BYTES, MOST_SLICE_BYTES = 16, 8 << 20, 1 << 30


class Neighbours(NamedTuple):
    scores: Any
    indices: Any


def search_settings(metric: str, math: str, kind: str = "knn") -> dict[str, object]:
    return {"op": f"{kind}-{op_for(metric, SEARCH_OPS)}", "math": math}


def slice_rows(place: Place, dtype: str, corpus: Any) -> int | None:
    """How many rows to widen to `dtype` at a time, or None to take the corpus whole."""
    n, row_bytes = len(corpus), int(corpus.shape[-1]) * BYTES[dtype]
    slice_bytes = min(max(n * row_bytes // SLICES, LEAST_SLICE_BYTES), MOST_SLICE_BYTES)
    if place.type_of(corpus) == dtype or corpus.ndim != 2 or n * row_bytes <= slice_bytes:
        return None
    return max(slice_bytes // row_bytes, 1)


def merge(lists: Sequence[Neighbours], k: int, op: object) -> Neighbours:
    """The k best of lists that come in order of their rows, and have no empty places.

    A score depends on its two rows alone and top-k is stable, so this is one search's very answer.
    """
    place = place_of(lists[0].scores)
    join = place.module.concatenate
    scores, indices = (join(parts, axis=-1) for parts in zip(*lists, strict=True))
    best, columns = topk(scores, k, smallest=op != "knn-dot")
    *rows, width = indices.shape
    if width == 0:
        return Neighbours(best, columns)
    starts = (place.arange(math.prod(rows)) * width).reshape((*rows, 1))
    found = indices.reshape(-1)[starts + columns]
    return Neighbours(best, place.module.where(columns < 0, columns, found))


def without_rows(module: Any, found: Neighbours, rows: Any) -> Neighbours:
    """Drops a row from each list, or the last place if the row's copies have crowded it out."""
    moves_up = module.cumsum(found.indices[..., :-1] == rows, -1) > 0
    return Neighbours(*(module.where(moves_up, x[..., 1:], x[..., :-1]) for x in found))


def allowed_count(place: Place, mask: Any, start: int, end: int) -> int:
    """How many places those rows can fill in a list."""
    return end - start if mask is None else int(place.module.sum(place.publish(mask[start:end])))


def search(
    place: Place,
    dtype: str,
    queries: Any,
    corpus: Any,
    settings: dict[str, object],
    k: int,
    mask: Any,
    out: Sequence[Any] | None = None,
) -> Neighbours:
    """A search in `dtype`, which makes no whole copy of a large corpus of another type."""
    n = len(corpus)
    step = None if isinstance(place, Traced) else slice_rows(place, dtype, corpus)
    result_type = score_type(settings["op"], dtype)
    if step is None:
        job = job_on_rows(place, dtype, queries, corpus, settings, k).restrict(mask)
        return Neighbours(*job.run(result_type, out))
    queries = place.dense(queries, dtype)
    lists: list[Neighbours] = []
    searched = 0
    for start in range(0, n, step):
        end = min(start + step, n)
        count = allowed_count(place, mask, start, end)
        searched += count
        job = job_on_rows(place, dtype, queries, corpus[start:end], settings, k)
        job.restrict(None if mask is None else mask[start:end])
        scores, indices = (x[..., :count] for x in job.run(result_type))
        del job  # and with it the widened slice, before the next is made
        lists.append(Neighbours(scores, indices + start))
        lists = [merge(lists, k if end == n else min(k, searched), settings["op"])]
    return _copied_to(out, place, lists[0])


def _copied_to(out: Sequence[Any] | None, place: Place, found: Neighbours) -> Neighbours:
    if out is None:
        return found
    check_out(place, out, tuple(found.scores.shape), [type_name(found.scores.dtype), "int64"])
    return Neighbours(*fill_out(place, out, found))


@traceable
def knn(
    queries: Array,
    corpus: Array,
    k: int = 10,
    metric: SearchMetric = "euclidean",
    *,
    math: Math = "auto",
    allow: Array | None = None,
    exclude_self: bool = False,
    out: tuple[Array, Array] | None = None,
) -> Neighbours:
    """The scores and the row numbers of each query's k nearest rows of the corpus, best first.

    `allow` is a boolean for each row of the corpus, and leaves out those that are false.
    `exclude_self` drops row i from query i's list, which still has k places. Its copies stay.
    """
    settings = search_settings(metric, math)
    place, (a, b), _ = gather(queries, corpus, traced=[allow])
    dtype = search_type(settings["op"], place.type_of(a), place.type_of(b))
    require_rows(b)
    mask = checked_mask(place, allow, b.shape[-2])
    if not exclude_self:
        return search(place, dtype, a, b, settings, checked_k(k), mask, out)
    found = search(place, dtype, a, b, settings, checked_k(k, MOST_K - 1) + 1, mask)
    own_rows = 0 if a.ndim == 1 else place.arange(a.shape[-2])[:, None]
    return _copied_to(out, place, without_rows(place.module, found, own_rows))
