"""The kNN families for special shapes, and the fallback that serves the queries that overflow."""

from itertools import cycle

from kernels import data, knn
from kernels.exported import gpu_architecture
from kernels.jobs import Job, KernelTest, Subject, jobs
from kernels.knn import (
    CHECKED_WORKSPACE,
    IN_HALVES,
    NO_FALLBACK,
    SMALL_CHUNKS,
    SMALL_SLICES,
    Exact,
    SameBits,
)
from kernels.precision import BF16, FP16, FP32, FP64

# With no GPU, the shim runs each mainloop as the oldest architecture that has it.
HOPPER, AMPERE, TURING = (
    [gpu_architecture()] * 3 if gpu_architecture() else ("sm_90a", "sm_80", "sm_75")
)

# These make it a fault if the fallback scores many of a tile's pairs, or keeps most rows.
FEW_SCORES = ((r"if \(!is_line && count > ", r"if (count > 128) __trap(); \g<0>"),)
NO_COPIES_LEFT = ((r"unsigned most = Batch::most_for", r"if (2 * left > rows) __trap(); \g<0>"),)

# This makes it a fault if a query overflows with a score that is not the least there can be.
TIGHT_LIMITS = (
    (r"void add\(unsigned query, Score score\) \{", r"\g<0> if (score != 0) __trap();"),
)

# This makes it a fault if `refine` gathers the rows of its first round itself.
SCORED_AHEAD = ((r"if \(head.is_scored && !last\)", r"if (!head.is_scored) __trap(); \g<0>"),)


def job(family, arch, op, dtype, d, k, checks, edits=(), config=(), shape="4096x1024"):
    flags = ("--arch", arch, "--shape", f"{shape}x{d}", "--k", str(k))
    return Job(Subject(op, dtype, d, family, more_flags=flags, config=config), checks, edits)


def few_rows_many_times(random, dtype, m, n, d):
    """Copies of three rows are scattered among copies of a fourth. The queries are near them."""
    a, rows = data.normal(random, dtype, m, 4, d)
    near = [[x + y / 8 for x, y in zip(rows[i % 4], a[i], strict=True)] for i in range(m)]
    return near, [rows[random.randrange(4) if j < n // 2 else 3] for j in range(n)]


def queries_many_times(random, dtype, m, n, d):
    """Each query is a tenth of the corpus, so most groups hold several rows that tie."""
    a, b = data.normal(random, dtype, m, n, d)
    return a, [a[i] if (i := random.randrange(10)) < m else row for row in b]


def one_tight_cluster(random, dtype, m, n, d):
    """A tenth of the rows are distinct, but too close to one another for the screen to rank."""
    a, b = data.normal(random, dtype, m, n, d)
    close = [[3 + value / 4000 for value in row] for row in a + b]
    return close[:m], [close[m + j] if j % 10 == 0 else b[j] for j in range(n)]


def many_zero_rows(random, dtype, m, n, d):
    a, b = data.normal(random, dtype, m, n, d)
    return a, [[0.0] * d if j % 3 == 0 else row for j, row in enumerate(b)]


def about_30(random, dtype, m, n, d):
    a, b = data.normal(random, dtype, m, n, d)
    rows = [[value + 30 for value in row] for row in a + b]
    return rows[:m], rows[m:]


def zeros_among_about_30(random, dtype, m, n, d):
    """The last query points away from the rest, so that the zeros are its nearest."""
    a, b = about_30(random, dtype, m, n, d)
    a[-1] = [-value for value in a[-1]]
    return a, [[0.0] * d if j % 50 == 7 else row for j, row in enumerate(b)]


class KnnShapesTest(KernelTest):
    @jobs
    def test_a_small_corpus_is_searched_exactly(self):
        ways = [
            (HOPPER, "knn-cosine", FP16, 40),
            (AMPERE, "knn-dot", FP32, 12),
            (TURING, "knn-euclid", FP64, 7),
        ]
        for arch, op, dtype, d in ways:
            checks = [Exact(kind, 3, 300, 20) for kind in knn.hard_kinds(op)] + knn.small_shapes(20)
            yield job("dense", arch, op, dtype, d, 20, checks, CHECKED_WORKSPACE)

    @jobs
    def test_a_small_corpus_leaves_its_room_to_long_chunks_of_queries(self):
        # An edit that matches nothing fails, and 32 MiB would hold only 25,000 of these queries.
        six_digits_a_chunk = ((r"most_packed = \D*\d{6}\b", r"\g<0>"),)
        checks, edits = [Exact(data.normal, 3, 40, 2)], six_digits_a_chunk + CHECKED_WORKSPACE
        yield job("dense", AMPERE, "knn-dot", FP16, 640, 2, checks, edits, shape="90000x500")

    @jobs
    def test_the_dense_screen_alone_serves_k_near_n_and_in_the_thousands(self):
        checks = [Exact(data.normal, 2, n, k) for n, k in ((4000, 3000), (1100, 1100), (700, 9))]
        checks += [Exact(data.uniform, 140, 200, 50), knn.at_the_bound("knn-euclid")]
        yield job("dense", HOPPER, "knn-euclid", FP32, 16, 3000, checks, NO_FALLBACK)

    @jobs
    def test_shortlists_that_are_scored_together_give_the_same_bits(self):
        ways = [
            (HOPPER, "knn-cosine", BF16, 24, 4),
            (AMPERE, "knn-dot", FP32, 9, 2),
            (TURING, "knn-euclid", FP64, 150, 2),
        ]
        for arch, op, dtype, d, rows in ways:
            checks = [SameBits(knn.hard_kinds(op), 3, 150, 20), *knn.small_shapes(20)]
            checks.append(SameBits((data.normal,), 530 if d < 10 else 35, 70, 9))
            config = (f"team_rows={rows}",)
            yield job("sddmm", arch, op, dtype, d, 20, checks, CHECKED_WORKSPACE, config)

    @jobs
    def test_shortlists_serve_slices_and_chunks_and_spare_refining_its_first_round(self):
        checks = [Exact(kind, 7, 2051, 9) for kind in (data.normal, knn.nearest_last)]
        edits = SMALL_CHUNKS + SMALL_SLICES + IN_HALVES + SCORED_AHEAD + NO_FALLBACK
        yield job("sddmm", TURING, "knn-euclid", FP16, 16, 9, checks, edits)

    @jobs
    def test_the_nearest_row_is_found_exactly(self):
        ways = [
            ("knn-euclid", FP16, 32),
            ("knn-dot", BF16, 9),
            ("knn-euclid", FP16, 16),
            ("knn-cosine", FP32, 6),
        ]
        for arch, (op, dtype, d) in zip((HOPPER, HOPPER, AMPERE, TURING), ways, strict=True):
            checks = [Exact(kind, 5, 520, 1) for kind in knn.hard_kinds(op)] + knn.small_shapes(1)[
                :4
            ]
            checks += [Exact(data.normal, 300, 70, 1), Exact(knn.repeated, 40, 600, 1)]
            yield job("nearest", arch, op, dtype, d, 1, checks, CHECKED_WORKSPACE)

    @jobs
    def test_queries_that_are_read_in_place_need_no_fallback(self):
        checks = [Exact(kind, 70, 1024, 1) for kind in (data.integers, about_30, knn.clustered)]
        checks.append(SameBits((data.normal,), 40, 1024, 1))
        bundled = ("bundle=4",) if HOPPER == "sm_90a" else ()
        yield job("nearest", HOPPER, "knn-euclid", FP16, 16, 1, checks, NO_FALLBACK, bundled)

    @jobs
    def test_slices_chunks_and_a_prepared_corpus(self):
        edits = SMALL_CHUNKS + SMALL_SLICES + IN_HALVES
        kinds = (data.integers, knn.one_row, knn.nearest_last)
        for family, k in (("dense", 9), ("nearest", 1)):
            checks = [Exact(kind, 7, 2051, k) for kind in kinds]
            yield job(family, TURING, "knn-euclid", FP16, 16, k, checks, edits)

    @jobs
    def test_surplus_copies_are_left_out(self):
        ways = zip(("fma", "scan", "dense"), cycle(("knn-euclid", "knn-cosine", "knn-dot")))
        for family, op in ways:
            checks = [Exact(kind, 9, 1500, 4) for kind in (few_rows_many_times, knn.one_row)]
            yield job(family, TURING, op, FP32, 5, 4, checks, NO_COPIES_LEFT, shape="16x2048")

    @jobs
    def test_rows_that_tie_in_their_groups_still_give_the_fallback_a_tight_limit(self):
        for family, k in (("wgmma", 30), ("nearest", 1)):
            checks, shape = [Exact(queries_many_times, 3, 12000, k)], "4096x16000"
            yield job(family, HOPPER, "knn-euclid", FP32, 4, k, checks, TIGHT_LIMITS, shape=shape)

    @jobs
    def test_the_fallback_scores_only_candidates(self):
        """The scan keeps a lone query's estimates, and its many keys are cut into parts."""
        checks = [Exact(one_tight_cluster, m, n, 5) for m, n in ((1, 9000), (2, 3000), (35, 1500))]
        yield job("scan", TURING, "knn-euclid", FP32, 32, 5, checks, FEW_SCORES, shape="16x400000")

    @jobs
    def test_direct_gives_the_same_bits_however_many_rows_a_team_takes(self):
        ways = zip(
            (1, 2, 4), ("knn-euclid", "knn-cosine", "knn-dot"), (BF16, FP32, FP64), strict=True
        )
        for rows, op, dtype in ways:
            config = ("tile_m=4", f"unroll={8 // rows}", f"team_rows={rows}")
            checks = [
                Exact(data.not_finite, 5, 75, 3),
                SameBits((data.near_duplicates,), 3, 41, 3),
            ]
            yield job("direct", TURING, op, dtype, 148, 3, checks, config=config, shape="4x2048")

    @jobs
    def test_cosine_far_from_the_origin_and_with_zero_rows_needs_no_fallback(self):
        checks = [Exact(kind, 3, 2500, 10) for kind in (about_30, many_zero_rows)]
        for family, dtype in (("fma", FP32), ("scan", BF16)):
            yield job(
                family, TURING, "knn-cosine", dtype, 16, 10, checks, NO_FALLBACK, shape="16x400000"
            )
            odd = [Exact(zeros_among_about_30, 5, 700, 10)]
            yield job(family, TURING, "knn-cosine", dtype, 16, 10, odd, shape="16x400000")
