"""Checks of the ops that give a number for each pair of rows, to the documented accuracy."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, product
from random import Random

from kernels import data
from kernels.exported import Buffer, Kernel
from kernels.jobs import Subject
from kernels.precision import BF16, FP16, FP32, FP64, Precision

Row = Sequence[float]

DISTANCE_ERROR = {FP16: 2.0**-9, BF16: 2.0**-6, FP32: 5e-5, FP64: 1e-11}
SMALL_INTEGER = 2048
MOST_CHECKED = 70_000  # results of one call


def sum_error(subject: Subject, d: int) -> float:
    """As a share of the sum of the terms' magnitudes."""
    fp32 = max(4e-6, 1.2e-7 * math.sqrt(d)) + (2.0**-10 if subject.math == "tf32" else 0)
    return {FP16: 2e-4, BF16: 2e-4, FP32: fp32, FP64: 1e-13}[subject.dtype]


# A reference returns the true result and the error that is allowed.


def dot(subject: Subject, x: Row, y: Row, alpha: float = 1, plus: float = 0) -> tuple[float, float]:
    terms = list(map(operator.mul, x, y))
    magnitude = abs(alpha) * sum(map(abs, terms)) + abs(plus)
    if not math.isfinite(magnitude):
        return alpha * sum(terms) + plus, 0
    value, result = alpha * math.fsum(terms) + plus, subject.result_type
    whole = all(map(float.is_integer, chain(x, y, map(float, (alpha, plus)))))
    if whole and magnitude < 2**24 and max(map(abs, chain(x, y)), default=0) < SMALL_INTEGER:
        return value, result.ulp(value) / 2  # exact, but for the result's own rounding
    return value, result.ulp(value) + sum_error(subject, len(x)) * magnitude + result.smallest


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


@functools.lru_cache(maxsize=1024)
def direction(row: Row) -> list[float]:
    largest = max(map(abs, row))
    scaled = [value / largest for value in row]  # or the length of subnormals would lose digits
    length = math.hypot(*scaled)
    return [value / length for value in scaled]


def cosine(subject: Subject, x: Row, y: Row) -> tuple[float, float]:
    if not all(map(math.isfinite, chain(x, y))):
        return math.nan, 0
    if not (any(x) and any(y)):
        return 1, 0
    value = 1 - math.fsum(map(operator.mul, direction(x), direction(y)))
    return value, DISTANCE_ERROR[subject.result_type]


REFERENCES = {"dot": dot, "euclid": euclid, "sqeuclid": sqeuclid, "cosine": cosine}


def acceptable(got: float, value: float, allowed: float, result: Precision) -> bool:
    if math.isnan(value):
        return math.isnan(got)
    if math.isinf(value):
        return got == value
    if math.isinf(got):
        return got * value > 0 and abs(value) + allowed > result.largest
    return abs(got - value) <= allowed


def places(rows: range, n: int) -> Iterator[tuple[int, int]]:
    """All of a small result. Of a large one, each column's near-duplicate and one in 32 x 32."""
    if len(rows) * n <= MOST_CHECKED:
        yield from product(rows, range(n))
        return
    random = Random(0)
    yield from ((rows[j % len(rows)], j) for j in range(n))
    for i, j in product(range(0, len(rows), 32), range(0, n, 32)):
        yield random.choice(rows[i : i + 32]), random.randrange(j, min(j + 32, n))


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

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        pair = self.kind(Random(self.m + self.n), subject.dtype, self.m, self.n, subject.d)
        a, b = (stored(subject, rows) for rows in pair)
        out = call(subject, kernel, a, b, self.rows_before, self.first_row)
        a_rows, b_rows, result = rows_of(subject, a), rows_of(subject, b), subject.result_type
        for i, j in places(range(self.first_row, self.m), self.n):
            start = ((i - self.first_row) * self.n + j) * result.size
            (got,) = result.decode(out[start : start + result.size])
            value, allowed = REFERENCES[subject.op](subject, a_rows[i], b_rows[j])
            assert acceptable(got, value, allowed, result), (
                f"result ({i}, {j}) is {got}, not {value} within {allowed:.3g}"
            )


@dataclass
class Known:
    """One pair of rows gives an answer that was worked out beforehand. Zeros fill them out."""

    x: list[float]
    y: list[float]
    answer: float
    relative_error: float = 0

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        a, b = (stored(subject, [row, [0] * (subject.d - len(row))]) for row in (self.x, self.y))
        (got,) = subject.result_type.decode(call(subject, kernel, a, b))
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
