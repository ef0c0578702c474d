"""kNN with a mask of the rows that it may return."""

from dataclasses import dataclass
from random import Random

from kernels import data, knn
from kernels.exported import Buffer
from kernels.jobs import Job, KernelTest, Subject, jobs
from kernels.pairwise import rows_of
from kernels.precision import FP16, FP32
from kernels.test_knn import PACKING

IN_HALVES = (
    *knn.IN_HALVES,
    (r"(in_halves\(const In \*a, const In \*b,)", r"\1 const void *allow,"),
    (r"subject_search\(a, b, prepared,", r"\g<0> allow,"),
)


@dataclass
class Allowed:
    """The answer is that of a search of the allowed rows alone, with their own numbers."""

    kind: data.Kind
    m: int
    n: int
    k: int
    share: float

    def __call__(self, subject, kernel):
        a, b = knn.drawn(subject, self.kind, self.m, self.n)
        rows = sorted(Random(self.n).sample(range(self.n), round(self.share * self.n)))
        places = {row: place for place, row in enumerate(rows)} | {-1: -1}
        mask = bytes(1 + row % 255 if row in places else 0 for row in range(self.n))
        results = knn.search(subject, kernel, a, b, self.k, Buffer(self.n, mask, 1))
        corpus = rows_of(subject, b)
        for query, found in zip(rows_of(subject, a), results, strict=True):
            assert all(row in places for _, row in found), f"not all allowed: {found}"
            renumbered = [(score, places[row]) for score, row in found]
            knn.check_query(subject, query, [corpus[row] for row in rows], renumbered)


def every_share(n, k):
    """Copies of one row show whether a row that is not allowed can stand for those that are."""
    checks = [Allowed(data.normal, 2, n, k, share) for share in (0, 2 / n, 0.02, 0.5, 1)]
    checks += [Allowed(knn.one_row, 9, n, k, share) for share in (2 / n, 0.1)]
    checks += [Allowed(data.not_finite, 9, 40, k, share) for share in (0.1, 0.5)]
    return [*checks, Allowed(knn.odd_rows, 2, 6, k, 0.9), Allowed(data.normal, 2, 0, k, 1)]


def job(family, op, dtype, d, k, checks, edits=(), sizes="16x400000"):
    flags = ("--shape", f"{sizes}x{d}", "--k", str(k), "--with-allow")
    return Job(Subject(op, dtype, d, family, more_flags=flags), checks, edits)


class AllowTest(KernelTest):
    @jobs
    def test_any_share_from_none_to_all(self):
        in_parts = knn.SMALL_SLICES + knn.SMALL_CHUNKS + IN_HALVES
        yield job(PACKING[0], "knn-euclid", FP16, 3, 5, every_share(1100, 5), in_parts)
        yield job("direct", "knn-dot", FP32, 3, 40, every_share(200, 40))
        yield job("sddmm", "knn-cosine", FP32, 3, 40, every_share(200, 40), sizes="64x200")

    @jobs
    def test_the_screen_passes_over_what_is_not_allowed(self):
        checks = [Allowed(data.normal, 3, 3000, 5, share) for share in (0.01, 0.5)]
        yield job("scan", "knn-cosine", FP32, 8, 5, checks, knn.NO_FALLBACK)
