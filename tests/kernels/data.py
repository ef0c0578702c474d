"""Kinds of input. Each takes a random source, a precision and m, n and d, and returns a and b."""

from __future__ import annotations

import math
from collections.abc import Callable
from random import Random

from kernels.precision import BF16, FP16, FP32, FP64, Precision

Rows = list[list[float]]
Pair = tuple[Rows, Rows]
Kind = Callable[[Random, Precision, int, int, int], Pair]

# Products of two such factors stay in range; the squares of the extreme ones do not.
WIDE = {FP16: 16.0, BF16: 1e15, FP32: 1e15, FP64: 1e140}
EXTREME = {FP16: 1e3, BF16: 1e24, FP32: 1e24, FP64: 1e200}


def drawn(draw: Callable[[], float], m: int, n: int, d: int) -> Pair:
    rows = [[draw() for _ in range(d)] for _ in range(m + n)]
    return rows[:m], rows[m:]


def normal(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    return drawn(lambda: random.gauss(0, 1), m, n, d)


def uniform(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """Every product is positive, so a biased rounding adds up."""
    return drawn(random.random, m, n, d)


def integers(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    return drawn(lambda: random.randrange(10), m, n, d)


def off_centre(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """So far from the origin that |a|^2 + |b|^2 - 2ab loses most of its digits."""
    spread = 2.0 ** -(dtype.digits // 2)
    return drawn(lambda: random.gauss(8, 8 * spread), m, n, d)


def rows_times(factor: float, random: Random, pair: Pair) -> Pair:
    def scaled(row: list[float]) -> list[float]:
        scale = factor ** random.choice((-1, 0, 1))
        return [scale * value for value in row]

    return [scaled(row) for row in pair[0]], [scaled(row) for row in pair[1]]


def scaled_rows(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    return rows_times(WIDE[dtype], random, normal(random, dtype, m, n, d))


def extreme_rows(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    return rows_times(EXTREME[dtype], random, normal(random, dtype, m, n, d))


def scaled_columns(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """By s in a, and by 1 / s in b."""
    a, b = normal(random, dtype, m, n, d)
    for column in range(d):
        scale = WIDE[dtype] ** random.uniform(-1, 1)
        for row in a:
            row[column] *= scale
        for row in b:
            row[column] /= scale
    return a, b


def opposed_extremes(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """All of a is huge and all of b tiny, though their products are ordinary."""
    a, b = normal(random, dtype, m, n, d)
    huge = EXTREME[dtype]
    return [[x * huge for x in row] for row in a], [[y / huge for y in row] for row in b]


def wide_rows(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """A few rows have a large element that meets only zeros, so that their small ones decide.

    The ratios lie on both sides of the widest range that fp32 can be split over.
    """
    a, b = normal(random, dtype, m, n, d)
    for rows, others, column in ((a, b, 0), (b, a, d - 1)):
        for row in others:
            row[column] = 0
        for row in random.sample(rows, min(len(rows), 5)):
            row[column] = WIDE[dtype] ** random.uniform(0.3, 1)
    return a, b


def vanishing_rows(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """Among ordinary rows: zeros, subnormals, and the smallest number alone."""
    pair = normal(random, dtype, m, n, d)
    for rows in pair:
        faint = [dtype.smallest * random.randrange(-99, 99) for _ in range(d)]
        for row in ([0.0] * d, faint, [0.0] * (d - 1) + [dtype.smallest]):
            rows[random.randrange(len(rows))] = row
    return pair


def vanishing_by_large(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """The same in a, and b so large that no product underflows, as it would in any plain sum."""
    a, _ = vanishing_rows(random, dtype, m, n, d)
    return a, drawn(lambda: random.gauss(0, WIDE[dtype]), 0, n, d)[1]


def copies(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    a, _ = normal(random, dtype, m, 0, d)
    return a, [a[j % m] for j in range(n)]


def near_duplicates(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """At every scale from the last bit to the first, so on both sides of any threshold."""

    def moved(row: list[float]) -> list[float]:
        spread = 2.0 ** -random.uniform(0, dtype.digits)
        return [value + random.gauss(0, spread) for value in row]

    a, b = copies(random, dtype, m, n, d)
    return a, [moved(row) for row in b]


def not_finite(random: Random, dtype: Precision, m: int, n: int, d: int) -> Pair:
    """Also at the ends of rows, where a load that overruns would spread them to a neighbour."""
    pair = normal(random, dtype, m, n, d)
    for rows in pair:
        for value in (math.nan, math.inf, -math.inf):
            for column in (0, random.randrange(d), d - 1):
                random.choice(rows)[column] = value
    return pair


HARD: tuple[Kind, ...] = (
    normal,
    uniform,
    integers,
    off_centre,
    scaled_rows,
    scaled_columns,
    wide_rows,
    copies,
    near_duplicates,
    not_finite,
)
