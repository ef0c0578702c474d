"""The kernels that every family of matrix products is tested in.

Building one takes far longer than checking it, so they are a sample: each op, arithmetic and
layout is there, but not with every other. A kernel that is built for one d is checked at that d.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import cycle, islice, product
from random import Random

from kernels import checks, data, gemm
from kernels.gemm import Call, GemmSubject
from kernels.jobs import Check, Job, KernelTest, Subject, jobs
from kernels.pairwise import DISTANCE_ERROR, Accurate, Known
from kernels.precision import BF16, FP16, FP32, FP64
from shim import has_gpu

ARITHMETIC = {
    "fp16": {"dtype": FP16},
    "bf16": {"dtype": BF16},
    "fp16 to fp32": {"dtype": FP16, "out_dtype": FP32},
    "bf16 to fp32": {"dtype": BF16, "out_dtype": FP32},
    "fp32": {"dtype": FP32},
    "ieee": {"dtype": FP32, "math": "ieee"},
    "tf32": {"dtype": FP32, "math": "tf32"},
    "fp64": {"dtype": FP64},
}
OPS = ("euclid", "dot", "sqeuclid", "cosine")
LAYOUTS = tuple(product(("nn", "tt", "nt", "tn"), (False, True)))
SPLITS = (1, 4, 1, 1, 8)

FP32_DISTANCES = [
    Known([700001], [700090], 89),
    Known([3e19], [0], 3e19, DISTANCE_ERROR[FP32]),
    Known([1e-23], [0], 1e-23, DISTANCE_ERROR[FP32]),
    Known([1, 0.0005], [1, -0.0005], 0.001, DISTANCE_ERROR[FP32]),
]

# Op, arithmetic, d, and more checks than the usual.
PAIRWISE = (
    ("euclid", "fp32", 301, FP32_DISTANCES),
    ("euclid", "fp16", 128, [Known([0] * 128, [100] * 128, 1131), *checks.several_tiles(0)]),
    ("euclid", "fp64", 7, checks.tile_edges()),
    ("sqeuclid", "bf16", 3, checks.tile_edges()),
    ("sqeuclid", "fp16 to fp32", 300, []),
    ("cosine", "fp32", 33, []),
    ("cosine", "bf16", 301, []),
    ("cosine", "fp64", 40, []),
    ("dot", "bf16 to fp32", 1, checks.tile_edges()),
    ("dot", "fp32", 301, []),
    ("dot", "tf32", 70, []),
)


class FamilyTest(KernelTest):
    family: str
    arithmetic: tuple[str, ...]  # what it offers; gemm's layouts take them in turn
    splits = True  # whether it can share a sum among blocks
    configurations: int  # how many to draw for the ops on pairs of rows
    gemms = len(LAYOUTS)  # and how many for gemm
    stride = 1  # to take only every so many of those, and of PAIRWISE

    def job(self, op: str, arithmetic: str, d: int, wanted: list[Check], **more: object) -> Job:
        kind = GemmSubject if op == "gemm" else Subject
        return Job(kind(op, d=d, family=self.family, **ARITHMETIC[arithmetic], **more), wanted)

    @jobs
    def test_pairs_of_rows_are_accurate_on_hard_data(self) -> Iterator[Job]:
        for op, arithmetic, d, more in PAIRWISE[:: self.stride]:
            if arithmetic in self.arithmetic:
                yield self.job(op, arithmetic, d, checks.hard_rows(op) + more)

    @jobs
    def test_rows_longer_than_one_chain_of_sums(self) -> Iterator[Job]:
        yield self.job("euclid", "fp32", 8200, checks.long_rows())
        if self.splits:
            yield self.job("dot", "fp16 to fp32", 20001, checks.long_rows(), config=("splits=2",))

    @jobs
    def test_pairs_of_rows_in_a_sample_of_configurations(self) -> Iterator[Job]:
        problems = [it for it in product(OPS, self.arithmetic) if it[1] != "tf32" or it[0] == "dot"]
        Random(self.family).shuffle(problems)
        sample = islice(zip(cycle(problems), cycle((33, 40, 70, 19, 136))), self.configurations)
        for seed, ((op, arithmetic), d) in enumerate(sample):
            wanted = checks.hard_rows(op) + checks.several_tiles(seed)
            yield self.job(op, arithmetic, d, wanted, config_seed=seed)

    @jobs
    def test_gemm_in_every_layout_and_a_sample_of_configurations(self) -> Iterator[Job]:
        for number in range(0, self.gemms, self.stride):
            trans, by_columns = LAYOUTS[number % len(LAYOUTS)]
            splits = SPLITS[number % len(SPLITS)]
            yield self.job(
                "gemm",
                self.arithmetic[number % len(self.arithmetic)],
                2048,
                checks.hard_matrices(number) + checks.large_matrices(number),
                trans=trans,
                by_columns=by_columns,
                config=(f"splits={splits}",) if self.splits else (),
                config_seed=number,
            )

    @jobs
    def test_small_integers_give_an_exact_product(self) -> Iterator[Job]:
        call = Call(2000, 2000, 2000) if has_gpu() else Call(20, 30, 2000)
        yield self.job("gemm", "fp32", 2000, [gemm.Exact(call), *checks.hard_matrices(1)])

    @jobs
    def test_more_than_two_billion_results(self) -> Iterator[Job]:
        if has_gpu():
            last_row = Accurate(data.normal, 50_000, 50_000, first_row=49_999)
            yield self.job("euclid", "fp16", 8, [last_row])
            last_line = gemm.LastLine(Call(50_000, 50_000, 8))
            yield self.job("gemm", "fp16", 4096, [last_line, *checks.hard_matrices(0)])
