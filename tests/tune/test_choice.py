"""The kernel that a problem gets with no tuning, and the calibration of the estimates behind it."""

import importlib.util
import itertools
import json
import sys
from pathlib import Path

from planted import with_role

from generate import NEGATE, edited
from shim import ShimTest
from support import ProgramTest

TOOL = Path(__file__).resolve().parents[2] / "scripts/tools/calibrate.py"
spec = importlib.util.spec_from_file_location("calibrate", TOOL)
calibrate = sys.modules["calibrate"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(calibrate)

SHARED_KIB = {75: 64, 80: 163, 86: 99, 89: 99, 120: 99}
ARCHITECTURES = [*SHARED_KIB, 90]


class Choice(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["CUDA_VISIBLE_DEVICES"] = ""

    def rows(self, *flags):
        return json.loads(self.autotune(*flags, "--format", "json").stdout)

    def chosen(self, problem, arch):
        (row,) = self.rows("show", *problem.split(), "--arch", f"sm_{arch}")
        return row | {
            name: value for name, value in (it.split("=") for it in row["config"].split(","))
        }

    def test_every_random_problem_has_an_estimate(self):
        for problem, arch in zip(
            itertools.islice(calibrate.problems(7), 42), itertools.cycle([*ARCHITECTURES, 100])
        ):
            with self.subTest(problem=problem, arch=arch):
                self.assertRegex(self.chosen(problem, arch)["choice"], r"estimated at \d+ us")

    def assert_compiles_and_fits(self, problem, arch, shared_kib):
        kernel = self.chosen(problem, arch)
        only = f"--arch sm_{arch} --family {kernel['family']} --config {kernel['config']}"
        rows = self.rows("tune", *problem.split(), *only.split(), "--budget", "2m")
        (row,) = with_role(rows, "compiled")
        self.assertGreater(row["registers"], 0)
        self.assertLessEqual(row["shared_bytes"], shared_kib * 1024)

    def test_the_choice_compiles_and_fits_the_card(self):
        for (arch, shared_kib), problem in zip(
            SHARED_KIB.items(), calibrate.problems(8), strict=False
        ):
            with self.subTest(problem=problem, arch=arch):
                self.assert_compiles_and_fits(problem, arch, shared_kib)

    def test_an_integer_product_compiles_in_nvrtc_which_is_stricter_than_the_shim(self):
        self.assert_compiles_and_fits("--op dot --int8 --shape 4096x4096x4096", 90, 227)

    def test_few_rows_get_a_kernel_for_few_rows(self):
        for arch in ARCHITECTURES:
            with self.subTest(arch=arch):
                search = self.chosen("--op knn-euclid --fp16 --shape 3x900000x256 --k 10", arch)
                self.assertIn(search["family"], ["scan", "direct"])
                matrix = self.chosen("--op cosine --fp32 --shape 5x300000x512", arch)
                self.assertLessEqual(int(matrix["tile_m" if arch == 75 else "warp_n"]), 16)

    def test_a_small_result_with_a_long_sum_is_split(self):
        for arch, dtype in itertools.product(ARCHITECTURES, ["fp16", "fp64"]):
            with self.subTest(arch=arch, dtype=dtype):
                self.assertGreater(
                    int(self.chosen(f"--op gemm --{dtype} --shape 96x128x50000", arch)["splits"]), 1
                )


class Calibration(ShimTest):
    rows = Choice.rows

    def test_calibration_times_the_candidates_and_stores_no_winner(self):
        costed = ("autotune.family({", "autotune.family({ cost = function() return 12 end,")
        op = ["--op-file", self.write("op.lua", edited(costed, text=NEGATE)), "--shape", 999]
        (listed,) = self.rows("show", *op, "--candidates")
        self.assertEqual(listed["estimate_us"], 12)
        self.autotune("tune", *op, "--candidates")
        timed = self.rows(
            "query", "--sql", "SELECT config, status FROM measurements WHERE origin = 'local'"
        )
        self.assertEqual(timed, [{"config": listed["config"], "status": "ok"}])
        self.assertEqual(
            self.rows("show", *op)[0]["choice"], "an untuned default, estimated at 12 us"
        )

    def test_the_fit_finds_a_planted_factor(self):
        def sample(group, model_us, factor):
            return calibrate.Sample(group, "", model_us, factor * model_us)

        samples = {
            str(us): [sample("right", us, 1), sample("slow", us, 1.5)]
            for us in range(20, 2000, 100)
        }
        found = calibrate.fitted(samples)
        self.assertAlmostEqual(found["slow"][0] / found["right"][0], 1.5, delta=0.05)
