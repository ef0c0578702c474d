"""Radius search. How many pairs it finds is not known beforehand, so a call guesses generously, and
is made again if the true offsets show that it lacked room."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from . import _library, _session
from ._arrays import gather, place_of, require_rows
from ._extras import checked_mask, scalar_of
from ._job import EMPTY_VECTORS, Job, queue
from ._kernel import Packer
from ._library import HostArray, InputError, OutOfMemory
from ._ops import Array, Math, SearchMetric, job_on_rows
from ._places import Place
from ._search import search_settings, slice_rows
from ._types import score_type, search_type

# The first guess is so many pairs for each query, or fewer for each where that would be so many in
# all. A pair takes 28 or 40 bytes while a call lasts.
USUAL_EACH, LEAST_EACH, LEAST_PAIRS, USUAL_PAIRS = 256, 16, 1 << 18, 1 << 24


class Within(NamedTuple):
    """Query i's scores and indices are those from `offsets[i]` up to `offsets[i + 1]`."""

    offsets: Any
    scores: Any
    indices: Any


def checked_radius(r: Any) -> float:
    number = scalar_of(r)
    if number is None or math.isnan(number):
        raise InputError(f"the radius is {'NaN' if number else repr(r)}; give one number")
    return number


@functools.lru_cache(maxsize=256)
def _packer(*problem: tuple[str, object]) -> Packer:
    return Packer(_session.BUILT_IN.signature(dict(problem)))


def _call(job: Job, limits: dict[str, float], capacity: int) -> Within:
    place, (m, n, d) = job.place, job.shape
    found = Within(
        place.empty((m + 1,), "int64"),
        place.empty((capacity,), score_type(job.settings["op"], job.dtype)),
        place.empty((capacity,), "int64"),
    )
    a, b, offsets, scores, indices = map(place.address, (job.a, job.b, *found))
    arguments = {**job.extras.values(place), **limits, "offsets": offsets}
    if place.device is None:
        arrays = [(a, m, d), (b, n, d), (scores, 1, capacity), (indices, 1, capacity)]
        problem = job.problem()
        packed = _packer(*problem.items()).pack(arguments)
        hosted = [HostArray(*it) for it in arrays]
        _session.BUILT_IN.perform(_library.run_arrays, problem, *hosted, packed)
        return found
    arguments |= {"a": a, "b": b, "scores": scores, "indices": indices}
    arguments |= {"m": m, "n": n, "d": d, "capacity": capacity}
    if job.prepared is not None:
        arguments["prepared"] = place.address(job.prepared)
    queue(place, _library.workspace, _library.launch, job.kernel or job.find_kernel(), arguments)
    return found


def _shortened(place: Place, array: Any, length: int) -> Any:
    """A copy, since a view would keep all the memory."""
    if len(array) == length:
        return array
    copy = place.empty((length,), place.type_of(array))
    place.write(copy, array[:length])
    return copy


def _search(job: Job, limits: dict[str, float]) -> list[Any]:
    """The offsets, scores and indices, in the job's place."""
    place, (m, n, _) = job.place, job.shape
    guess = max(min(USUAL_EACH * m, USUAL_PAIRS), LEAST_EACH * m, LEAST_PAIRS)
    found = place.if_it_fits(_call, job, limits, min(guess, m * n)) or _call(job, limits, 0)
    total = place.last_of(found.offsets)
    if total > len(found.indices):
        del found
        again = place.if_it_fits(_call, job, limits, total)
        if again is None:
            raise OutOfMemory(
                f"the radius takes in {total} pairs, which is more than memory holds; "
                "narrow it, or give fewer queries"
            )
        found = again
    return [found.offsets, *(_shortened(place, it, total) for it in found[1:])]


def run_within(job: Job, r: float, self_row: int | None = None) -> Within:
    """Query i leaves out the row `self_row` + i, unless that is None."""
    place = job.place
    if job.a.ndim > 2 or job.b.ndim > 2:
        raise InputError("a radius search takes no batch; give a matrix of queries, and one corpus")
    if job.shape[2] == 0:
        raise InputError(EMPTY_VECTORS)
    limits = {"radius": r, "exclude_self": int(self_row is not None), "self_row": self_row or 0}
    if place.device is None and (gpu := job.gpu_for_whole()):
        with contextlib.suppress(OutOfMemory):  # then the search is streamed in tiles
            found = _search(job.uploaded_to(gpu), limits)
            return Within(*place.publish_all(gpu.download(place, it) for it in found))
    return Within(*place.publish_all(_search(job, limits)))


def _merged(parts: Sequence[Within], n: int) -> Within:
    """The lists of slices of a corpus of n rows, as one."""
    place = place_of(parts[0].scores)
    module = place.module
    queries = module.concatenate(
        [module.searchsorted(it.offsets, place.arange(len(it.indices)) + 1) for it in parts]
    )
    offsets, scores, indices = zip(*parts, strict=True)
    rows = module.concatenate(indices)
    order = module.argsort(queries * n + rows)
    return Within(sum(offsets), module.concatenate(scores)[order], rows[order])


def search_within(
    place: Place,
    dtype: str,
    queries: Any,
    corpus: Any,
    settings: dict[str, object],
    r: float,
    mask: Any,
    exclude_self: bool = False,
) -> Within:
    """A search in `dtype`, which makes no whole copy of a large corpus of another type."""
    n, step, parts = len(corpus), slice_rows(place, dtype, corpus), []
    if step is None:
        job = job_on_rows(place, dtype, queries, corpus, settings).restrict(mask)
        return run_within(job, r, 0 if exclude_self else None)
    queries = place.dense(queries, dtype)
    for start in range(0, n, step):
        rows = slice(start, start + step)
        job = job_on_rows(place, dtype, queries, corpus[rows], settings)
        job.restrict(None if mask is None else mask[rows])
        found = run_within(job, r, -start if exclude_self else None)
        del job  # and with it the widened slice, before the next is made
        parts.append(found._replace(indices=found.indices + start))
    return _merged(parts, n)


def radius(
    queries: Array,
    corpus: Array,
    r: float,
    metric: SearchMetric = "euclidean",
    *,
    math: Math = "auto",
    allow: Array | None = None,
    exclude_self: bool = False,
) -> Within:
    """The rows of the corpus whose score in `knn` is at most r, or for "dot" at least r.

    Query i's are `indices[offsets[i] : offsets[i + 1]]`, in order of row. `allow` and
    `exclude_self` are as for `knn`. On a device, the call waits for its work.
    """
    settings = search_settings(metric, math, "radius")
    place, (a, b), _ = gather(queries, corpus)
    dtype = search_type(settings["op"], place.type_of(a), place.type_of(b))
    require_rows(b)
    mask = checked_mask(place, allow, b.shape[-2])
    return search_within(place, dtype, a, b, settings, checked_radius(r), mask, exclude_self)
