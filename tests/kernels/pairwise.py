"""Checks of the ops that give a number for each pair of rows, to the documented accuracy."""

from __future__ import annotations

import math
import operator
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, product
from random import Random

from kernels import data
from kernels.exported import Buffer, Kernel
from kernels.jobs import Subject
from kernels.precision import BF16, FP16, FP32, FP64, Precision

Row = Sequence[float]

DISTANCE_ERROR = {FP16: 2.0**-9, BF16: 2.0**-6, FP32: 5e-5, FP64: 1e-11}


def sum_error(dtype: Precision, d: int) -> float:
    """As a share of the sum of the terms' magnitudes."""
    return {FP16: 2e-4, BF16: 2e-4, FP32: max(4e-6, 1.2e-7 * math.sqrt(d)), FP64: 1e-13}[dtype]


# A reference returns the true result and the error that is allowed.


def dot(subject: Subject, x: Row, y: Row) -> tuple[float, float]:
    terms = list(map(operator.mul, x, y))
    magnitude = sum(map(abs, terms))
    if not math.isfinite(magnitude):
        return sum(terms), 0
    value, result = math.fsum(terms), subject.result_type
    if magnitude < 2**24 and all(map(float.is_integer, chain(x, y))):
        return value, result.ulp(value) / 2  # exact, but for the result's own rounding
    return value, result.ulp(value) + sum_error(subject.dtype, len(x)) * magnitude + result.smallest


def distance(x: Row, y: Row) -> float:
    value = math.dist(x, y)  # scales, so no square overflows; but lets Inf hide a NaN
    return sum(abs(p - q) for p, q in zip(x, y, strict=True)) if math.isinf(value) else value


def euclid(subject: Subject, x: Row, y: Row) -> tuple[float, float]:
    value, result = distance(x, y), subject.result_type
    return value, (DISTANCE_ERROR[result] * value + result.smallest if value else 0)


def sqeuclid(subject: Subject, x: Row, y: Row) -> tuple[float, float]:
    root, result = distance(x, y), subject.result_type
    value = root * root
    return value, (2 * DISTANCE_ERROR[result] * value + result.smallest if root else 0)


REFERENCES = {"dot": dot, "euclid": euclid, "sqeuclid": sqeuclid}


def acceptable(got: float, value: float, allowed: float, result: Precision) -> bool:
    if math.isnan(value):
        return math.isnan(got)
    if math.isinf(value):
        return got == value
    if math.isinf(got):
        return got * value > 0 and abs(value) + allowed > result.largest
    return abs(got - value) <= allowed


def stored(subject: Subject, rows: data.Rows) -> bytes:
    return subject.dtype.encode(list(chain.from_iterable(rows)))


def rows_of(subject: Subject, matrix: bytes) -> list[Row]:
    values = subject.dtype.decode(matrix)
    return [values[i : i + subject.d] for i in range(0, len(values), subject.d)]


def call(
    subject: Subject,
    kernel: Kernel,
    a: bytes,
    b: bytes,
    rows_before: int = 0,
    first_row: int = 0,
    junk: int = 0xFF,
) -> bytes:
    """Returns the result from `first_row` on. Each matrix starts `rows_before` rows in."""
    pitch = subject.d * subject.dtype.size
    m, n = len(a) // pitch, len(b) // pitch
    out_pitch = n * subject.result_type.size
    inputs = [Buffer(len(matrix), matrix, rows_before * pitch) for matrix in (a, b)]
    out = Buffer(m * out_pitch, b"", rows_before * out_pitch, first_row * out_pitch)
    return kernel.call(*inputs, out, m, n, subject.d, junk=junk)[0]


@dataclass
class Accurate:
    """Every result from `first_row` on is within its bound."""

    kind: data.Kind
    m: int
    n: int
    rows_before: int = 0
    first_row: int = 0

    def places(self) -> Iterable[tuple[int, int]]:
        return product(range(self.first_row, self.m), range(self.n))

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        pair = self.kind(Random(self.m + self.n), subject.dtype, self.m, self.n, subject.d)
        a, b = (stored(subject, rows) for rows in pair)
        out = call(subject, kernel, a, b, self.rows_before, self.first_row)
        a_rows, b_rows, result = rows_of(subject, a), rows_of(subject, b), subject.result_type
        for i, j in self.places():
            start = ((i - self.first_row) * self.n + j) * result.size
            (got,) = result.decode(out[start : start + result.size])
            value, allowed = REFERENCES[subject.op](subject, a_rows[i], b_rows[j])
            assert acceptable(got, value, allowed, result), (
                f"result ({i}, {j}) is {got}, not {value} within {allowed:.3g}"
            )


class AccurateInSample(Accurate):
    """For large results: each column's near-duplicate, and one result in every 32 x 32."""

    def places(self) -> Iterable[tuple[int, int]]:
        random = Random(0)
        yield from ((j % self.m, j) for j in range(self.n))
        for i, j in product(range(0, self.m, 32), range(0, self.n, 32)):
            yield (
                min(i + random.randrange(32), self.m - 1),
                min(j + random.randrange(32), self.n - 1),
            )


@dataclass
class Known:
    """One pair of rows gives an answer that was worked out beforehand."""

    x: list[float]
    y: list[float]
    answer: float
    relative_error: float = 0

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        out = call(subject, kernel, stored(subject, [self.x]), stored(subject, [self.y]))
        (got,) = subject.result_type.decode(out)
        assert math.isclose(got, self.answer, rel_tol=self.relative_error), f"the result is {got}"


@dataclass
class Repeatable:
    """The same arguments give the same bits, whatever the workspace held."""

    m: int
    n: int

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        pair = data.near_duplicates(Random(0), subject.dtype, self.m, self.n, subject.d)
        a, b = (stored(subject, rows) for rows in pair)
        results = {call(subject, kernel, a, b, junk=junk) for junk in (0x00, 0x5A, 0xFF)}
        assert len(results) == 1, "the results differ"
