"""What every family of kernels is put through. A kernel is built for one d, so jobs share them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, product

from kernels import data
from kernels.jobs import Check, Job, KernelTest, Subject, jobs
from kernels.pairwise import DISTANCE_ERROR, Accurate, AccurateInSample, Known, Repeatable
from kernels.precision import FP16, FP32, Precision
from shim import has_gpu

OPS = ("euclid", "dot", "sqeuclid")


def hard_data(op: str, m: int, n: int) -> list[Check]:
    kinds = data.HARD if op == "dot" else (*data.HARD, data.extreme_rows)
    return [Accurate(kind, m, n) for kind in kinds]


def small_shapes() -> list[Check]:
    """Empty and single rows, and slices, whose addresses are only as aligned as a row's length."""
    shapes = [Accurate(data.normal, m, n) for m, n in product((0, 1, 5), repeat=2)]
    return shapes + [Accurate(data.normal, 9, n, rows_before=1) for n in (7, 16)]


def tile_edges() -> list[Check]:
    counts = [rows + more for rows in (128, 256, 512) for more in (-1, 0, 1)]
    shapes = [(rows, 8) for rows in counts] + [(3, rows) for rows in counts]
    return [Accurate(data.near_duplicates, m, n) for m, n in shapes]


def ragged_tiles() -> list[Check]:
    """Several tiles each way, with rows of results that are aligned and rows that are not."""
    return [Accurate(data.near_duplicates, 261, 264), Accurate(data.normal, 131, 301)]


def many_tiles(n: int) -> list[Check]:
    """More than a GPU has SMs, so that a persistent block takes several. Too slow for the shim."""
    return [AccurateInSample(data.near_duplicates, 2100, n)] if has_gpu() else []


class FamilyTest(KernelTest):
    family: str
    precisions: tuple[Precision, ...]
    gives_fp32 = True  # from 16-bit inputs
    configurations = 12  # how many to draw

    def job(self, op: str, dtype: Precision, d: int, checks: list[Check], **more: object) -> Job:
        return Job(Subject(op, dtype, d, self.family, **more), checks)

    @jobs
    def test_every_op_and_precision_is_accurate_on_hard_data(self) -> Iterator[Job]:
        for op, dtype in product(OPS, self.precisions):
            checks = [*hard_data(op, 21, 40), *small_shapes(), Repeatable(21, 40)]
            yield self.job(op, dtype, 301, checks + many_tiles(4200))

    @jobs
    def test_sixteen_bit_inputs_give_accurate_fp32_results(self) -> Iterator[Job]:
        narrow = [dtype for dtype in self.precisions if dtype.size == 2 and self.gives_fp32]
        for op, dtype, d in zip(OPS, cycle(narrow), (300, 64, 33)):
            yield self.job(op, dtype, d, hard_data(op, 21, 40) + small_shapes(), out_dtype=FP32)

    @jobs
    def test_short_rows_at_the_edges_of_tiles(self) -> Iterator[Job]:
        for d, op, dtype in zip((1, 3, 7, 8), cycle(OPS), cycle(self.precisions)):
            yield self.job(op, dtype, d, tile_edges() + small_shapes() + hard_data(op, 21, 40))

    @jobs
    def test_rows_longer_than_one_chain_of_sums(self) -> Iterator[Job]:
        checks = [Accurate(kind, 3, 4) for kind in (data.uniform, data.near_duplicates)]
        for (op, d), dtype in zip(cycle([("euclid", 8200), ("dot", 20001)]), self.precisions):
            yield self.job(
                op,
                dtype,
                d,
                checks,
                out_dtype=FP32 if dtype.size == 2 and self.gives_fp32 else None,
            )

    @jobs
    def test_distances_that_other_tools_get_wrong(self) -> Iterator[Job]:
        if FP32 in self.precisions:
            error = DISTANCE_ERROR[FP32]
            lone = [Known([700001], [700090], 89)]
            lone += [Known([x], [0], x, error) for x in (3e19, 1e-23)]
            yield self.job("euclid", FP32, 1, lone)
            yield self.job("euclid", FP32, 2, [Known([1, 0.0005], [1, -0.0005], 0.001, error)])
        if FP16 in self.precisions:
            yield self.job("euclid", FP16, 128, [Known([0] * 128, [100] * 128, 1131)])

    @jobs
    def test_a_sample_of_configurations(self) -> Iterator[Job]:
        problems = zip(cycle(OPS), cycle(self.precisions), cycle((33, 40, 70, 19, 136)))
        for seed, (op, dtype, d) in zip(range(self.configurations), problems, strict=False):
            checks = [*ragged_tiles(), *small_shapes(), Accurate(data.not_finite, 21, 40)]
            checks += many_tiles(4200 + seed // 2 % 2)
            yield self.job(op, dtype, d, checks, config_seed=seed)

    @jobs
    def test_more_than_two_billion_results(self) -> Iterator[Job]:
        if has_gpu():
            last_row = Accurate(data.normal, 50_000, 50_000, first_row=49_999)
            yield self.job("euclid", self.precisions[0], 8, [last_row])
