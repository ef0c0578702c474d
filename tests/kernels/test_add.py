"""add is correctly rounded, at every alignment and length."""

import math
from dataclasses import dataclass
from itertools import product
from random import Random

from kernels.exported import Buffer
from kernels.jobs import Job, KernelTest, Subject, jobs
from kernels.precision import FP16, PRECISIONS
from shim import has_gpu


class AddSubject(Subject):
    def shape(self):
        return "1000000"


def rounded(dtype, value):
    """To nearest, ties to even. An fp64 sum is so much longer that rounding twice is harmless."""
    if not math.isfinite(value) or value == 0:
        return value
    nearest = round(value / dtype.ulp(value)) * dtype.ulp(value)
    return nearest if abs(nearest) <= dtype.largest else math.copysign(math.inf, value)


def addends(random, dtype, n):
    """Close in size, so that there are ties; at the ends of the range; and any bits at all."""
    ends = [0.0, dtype.smallest, dtype.largest, dtype.ulp(dtype.largest) / 2, math.inf, math.nan]
    draws = [
        lambda: dtype.encode([random.gauss(0, 1)]),
        lambda: dtype.encode([random.choice(ends) * random.choice((1, -1))]),
        lambda: random.randbytes(dtype.size),
    ]
    return b"".join(draws[index % 3]() for index in range(n))


@dataclass
class Rounded:
    n: int
    before: tuple[int, int, int] = (0, 0, 0)  # elements that precede a, b and out

    def __call__(self, subject, kernel):
        dtype, random = subject.dtype, Random(self.n)
        a, b = (addends(random, dtype, self.n) for _ in range(2))
        buffers = [
            Buffer(len(a), contents, before * dtype.size)
            for contents, before in zip((a, b, b""), self.before, strict=True)
        ]
        buffers[2].returned_from = 0
        (out,) = kernel.call(*buffers, self.n)
        for x, y, got in zip(*map(dtype.decode, (a, b, out)), strict=True):
            assert got.hex() == rounded(dtype, x + y).hex(), f"{x} + {y} is not {got}"


@dataclass
class ReachesTheEnd:
    """The last results are written, though the buffers are too large to fill or fetch."""

    n: int
    before: int

    def __call__(self, subject, kernel):
        size, count = subject.dtype.size, 9
        start = (self.n - count) * size
        addend = Buffer(self.n * size, b"", self.before * size)
        out = Buffer(self.n * size, b"", self.before * size, start)
        (tail,) = kernel.call(addend, addend, out, self.n)
        untouched = b"\xff" * size  # a NaN too, but not the one that a GPU's addition gives
        assert untouched not in {tail[i : i + size] for i in range(0, len(tail), size)}


class AddTest(KernelTest):
    @jobs
    def test_every_precision_alignment_and_length(self):
        checks = [Rounded(n) for n in (*range(18), 4095, 4096, 4097, 33_003)]
        checks += [Rounded(300, before) for before in product((0, 1, 2, 4, 8), repeat=3)]
        checks.append(Rounded(9001, (3, 5, 7)))
        for seed, dtype in zip((None, 1, 2, 3), PRECISIONS, strict=True):
            yield Job(AddSubject("add", dtype, None, "stream", config_seed=seed), checks)

    @jobs
    def test_more_than_two_billion_elements(self):
        if has_gpu():
            checks = [ReachesTheEnd(2**31 + 4101, before) for before in (0, 1)]
            yield Job(AddSubject("add", FP16, None, "stream"), checks)
