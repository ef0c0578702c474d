"""Euclidean distances that would cancel are right, and are recomputed only where they must be."""

from functools import partial

from kernels import data
from kernels.exported import gpu_architecture
from kernels.jobs import Job, KernelTest, Subject, jobs
from kernels.pairwise import Accurate
from kernels.precision import BF16, FP16, FP32, FP64

# Edits to an export, after which a flagged patch is a fault, or a use of the slowest path.
NO_FIX_UP = ((r"recompute\.load\(\);", "__trap();"),)
NO_ANY_SCALE = ((r"Real fixed = ", r"__trap(); \g<0>"),)

# The offset is 100 times the spread, or as much more as it takes for everything to cancel.
OFFSETS = {FP16: 100, BF16: 100, FP32: 100, FP64: 1e6}


def far_away(random, dtype, m, n, d):
    """Every fourth column stays at the origin, and the others lie on both sides of it."""
    middle = [(0, 1, -1, 1)[column % 4] * OFFSETS[dtype] for column in range(d)]
    return tuple(
        [[x + c for x, c in zip(row, middle, strict=True)] for row in rows]
        for rows in data.normal(random, dtype, m, n, d)
    )


def with_outliers(random, dtype, m, n, d):
    """A few rows, in the sample too, are zeros, mirrored, or not finite."""
    pair = far_away(random, dtype, m, n, d)
    for rows in pair:
        for factor in (0, -1, float("nan"), -600):
            place = random.randrange(len(rows))
            rows[place] = [factor * x for x in rows[place]]
    return pair


def rounded_by_centring(random, dtype, m, n, d):
    """Some rows are near the origin, where the centre's last place is far coarser than theirs.

    Others lie opposite the centre, at distances from each other on both sides of any limit.
    """
    pair = far_away(random, dtype, m, n, d)
    for rows in pair:
        for place in random.sample(range(len(rows)), len(rows) // 5):
            factor, spread = random.choice((0, -0.3)), OFFSETS[dtype] * 2 ** -random.uniform(0, 9)
            rows[place] = [factor * x + random.gauss(0, spread) for x in rows[place]]
    return pair


def in_clusters(count, random, dtype, m, n, d):
    middles, _ = data.normal(random, dtype, count, 0, d)
    spread = 2.0 ** -(dtype.digits // 2)
    return tuple(
        [[x + random.gauss(0, spread) for x in random.choice(middles)] for _ in range(rows)]
        for rows in (m, n)
    )


def clusters(count):
    """Tight ones. A patch has about 1,024 / count pairs within them."""
    return partial(in_clusters, count)


def repeated(random, dtype, m, n, d):
    """Each row is one of eight, so a patch has many equal pairs, but too few to share the loads."""
    rows, _ = data.normal(random, dtype, 8, 0, d)
    return tuple([list(rows[i % 8]) for i in range(count)] for count in (m, n))


def barely_apart(random, dtype, m, n, d):
    """Such pairs differ in one place, by so little that the square underflows."""
    a, b = repeated(random, dtype, m, n, d)
    place = random.randrange(d)
    for rows, value in ((a, 0.0), (b, 2.0 ** (-600 if dtype is FP64 else -90))):
        for row in rows:
            row[place] = value
    return a, b


def subjects():
    """Each way in which centred rows reach a mainloop."""
    yield Subject("euclid", FP16, 70, "fma", FP32)
    yield Subject("sqeuclid", FP64, 601, "naive")  # more columns than the sample has threads
    if gpu_architecture() != "sm_75":
        yield Subject("euclid", FP32, 70, "mma")
        split = ("warp_m=16", "loads=2", "threads=128", "warps_d=2", "cluster=1")
        yield Subject("euclid", FP16, 100, "skinny", config=split, sizes="9x2000")
    if gpu_architecture() in (None, "sm_90a"):
        yield Subject("euclid", FP16, 70, "wgmma", config=("resident=b",))
        yield Subject("sqeuclid", BF16, 72, "wgmma", config=("resident=none",))


class DistanceTest(KernelTest):
    @jobs
    def test_data_far_from_the_origin_is_not_recomputed(self):
        for subject in subjects():
            shapes = ((21, 40), (1, 33), (33, 1))
            yield Job(subject, [Accurate(far_away, m, n) for m, n in shapes], NO_FIX_UP)

    @jobs
    def test_what_centring_cannot_help_is_recomputed(self):
        for subject in subjects():
            kinds = (with_outliers, rounded_by_centring)
            yield Job(subject, [Accurate(kind, 45, 70) for kind in kinds])

    @jobs
    def test_pairs_within_clusters_are_recomputed_in_the_accumulators_type(self):
        """Four clusters give patches on both sides of the count from which loads are shared."""
        few_rows = [Accurate(clusters(count), 40, 70) for count in (2, 4, 30)]
        many_batches = Accurate(clusters(30), 270, 259)
        yield Job(Subject("euclid", FP16, 24, "fma"), [*few_rows, many_batches], NO_ANY_SCALE)
        long_rows = Subject("sqeuclid", FP32, 3101, "naive")
        yield Job(long_rows, [Accurate(clusters(3), 5, 9)], NO_ANY_SCALE)

    @jobs
    def test_equal_rows_are_at_zero_without_the_slowest_path(self):
        for dtype in (FP16, BF16, FP32, FP64):
            subject = Subject("euclid", dtype, 24, "fma")
            yield Job(subject, [Accurate(repeated, 20, 40)], NO_ANY_SCALE)

    @jobs
    def test_rows_whose_squared_difference_underflows_are_not_at_zero(self):
        for dtype in (BF16, FP32, FP64):
            yield Job(Subject("euclid", dtype, 24, "fma"), [Accurate(barely_apart, 20, 40)])

    @jobs
    def test_runs_of_patches_cover_the_result(self):
        """On the shim, these have runs of 2, 8 and 16 patches, and each row ends in a short one."""
        shapes = ((70, 325), (130, 790), (33, 3700))
        checks = [Accurate(data.near_duplicates, m, n) for m, n in shapes]
        yield Job(Subject("euclid", FP16, 8, "fma"), checks)
