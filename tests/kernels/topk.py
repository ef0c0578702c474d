"""Kinds of row for topk, and checks of its results against Python's own stable sort."""

from __future__ import annotations

import math
import struct
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from kernels.exported import Buffer, Kernel
from kernels.jobs import Subject
from kernels.precision import Precision

Kind = Callable[[Random, Precision, int], bytes]


def normal(random: Random, dtype: Precision, n: int) -> bytes:
    return dtype.encode([random.gauss(0, 1) for _ in range(n)])


def rising(random: Random, dtype: Precision, n: int) -> bytes:
    return dtype.encode(sorted(random.gauss(0, 1) for _ in range(n)))


def falling(random: Random, dtype: Precision, n: int) -> bytes:
    return dtype.encode(sorted((random.gauss(0, 1) for _ in range(n)), reverse=True))


def constant(random: Random, dtype: Precision, n: int) -> bytes:
    return dtype.encode([random.gauss(0, 1)]) * n


def few_values(random: Random, dtype: Precision, n: int) -> bytes:
    return dtype.encode(random.choices(range(-3, 4), k=n))


def last_bits(random: Random, dtype: Precision, n: int) -> bytes:
    upper = dtype.encode([random.choice((-1.5, 1.5))])[1:]
    return b"".join(bytes([random.randrange(8)]) + upper for _ in range(n))


def any_bits(random: Random, dtype: Precision, n: int) -> bytes:
    """Subnormals, and NaNs of both signs with every payload, among the rest."""
    return random.randbytes(n * dtype.size)


def zeros(random: Random, dtype: Precision, n: int) -> bytes:
    """Both zeros, and a very few of their nearest neighbours."""
    choices = (0.0, -0.0, dtype.smallest, -dtype.smallest)
    return dtype.encode(random.choices(choices, (n, n, 2, 2), k=n))


def mostly_nan(random: Random, dtype: Precision, n: int) -> bytes:
    choices = (math.nan, -math.nan, math.inf, -math.inf, 0.0, -0.0, dtype.largest)
    return dtype.encode(random.choices(choices, (n, n, 2, 2, 2, 2, 2), k=n))


def periodic(random: Random, dtype: Precision, n: int) -> bytes:
    """Large in the first 64 bytes of each sixteenth, where a sample looks; NaN here and there."""

    def number(i: int) -> float:
        sampled = i % (n // 16) * dtype.size < 64
        return random.uniform(5, 6) if sampled else random.choice((math.nan, random.random()))

    return dtype.encode([number(i) for i in range(n)])


KINDS = (normal, rising, falling, constant, few_values, last_bits, any_bits, zeros, mostly_nan)


def select(
    subject: Subject, kernel: Kernel, rows: Sequence[bytes], n: int, k: int, before: int = 0
) -> list[tuple[bytes, tuple[int, ...]]]:
    """Each row's values and indices. The matrix starts `before` elements into its allocation."""
    m, size, matrix = len(rows), subject.dtype.size, b"".join(rows)
    values, indices = kernel.call(
        Buffer(len(matrix), matrix, before * size),
        Buffer(m * k * size, returned_from=0),
        Buffer(m * k * 8, returned_from=0),
        *(m, n, k),
    )
    return [
        (values[i * k * size :][: k * size], struct.unpack_from(f"{k}q", indices, i * k * 8))
        for i in range(m)
    ]


def stable_order(subject: Subject, row: bytes) -> list[int]:
    numbers = subject.dtype.decode(row)
    order = [i for i, x in enumerate(numbers) if not math.isnan(x)]
    order.sort(key=numbers.__getitem__, reverse="--smallest" not in subject.more_flags)
    return order + [i for i, x in enumerate(numbers) if math.isnan(x)]


@dataclass(frozen=True)
class Exact:
    """A matrix with a row of each of these kinds gives what a stable sort does, bit for bit."""

    kinds: tuple[Kind, ...]
    n: int
    k: int
    before: int = 0

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        dtype, random = subject.dtype, Random(self.n * 100_000 + self.k)
        rows = [kind(random, dtype, self.n) for kind in self.kinds]
        results = select(subject, kernel, rows, self.n, self.k, self.before)
        for kind, row, (values, indices) in zip(self.kinds, rows, results, strict=True):
            wanted = stable_order(subject, row)[: self.k]
            absent = self.k - len(wanted)
            for place, pair in enumerate(zip(indices, wanted + [-1] * absent, strict=True)):
                assert pair[0] == pair[1], f"{kind.__name__}: place {place} has, wants {pair}"
            elements = b"".join(row[i * dtype.size : (i + 1) * dtype.size] for i in wanted)
            assert values.startswith(elements), f"{kind.__name__}: a value is not its element"
            assert all(map(math.isnan, dtype.decode(values[len(elements) :]))), "no NaN past n"


@dataclass(frozen=True)
class Known:
    row: Sequence[float]
    indices: Sequence[int]

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        rows = [subject.dtype.encode(self.row)]
        [(_, indices)] = select(subject, kernel, rows, len(self.row), len(self.indices))
        assert indices == tuple(self.indices), indices


@dataclass(frozen=True)
class LastRowOfMany:
    """The matrix is all NaN, as an argument is where no contents are given."""

    m: int
    n: int

    def __call__(self, subject: Subject, kernel: Kernel) -> None:
        m, n, size = self.m, self.n, subject.dtype.size
        values, indices = kernel.call(
            Buffer(m * n * size),
            Buffer(m * 3 * size, returned_from=(m - 1) * 3 * size),
            Buffer(m * 3 * 8, returned_from=(m - 1) * 3 * 8),
            *(m, n, 3),
        )
        assert struct.unpack("3q", indices) == (0, 1, 2)
        assert all(map(math.isnan, subject.dtype.decode(values)))
