"""`autotune bench` on the CPU alone: its flags, its output, and the rows that it stores."""

import csv
import json
import shutil
import signal
import subprocess

from support import ROOT, ProgramTest

TASKS = ["dot", "sqeuclid", "euclid", "knn-dot", "knn-euclid"]


class BenchTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["CUDA_VISIBLE_DEVICES"] = ""

    def rows(self, *arguments):
        return json.loads(self.autotune(*arguments, "--format", "json").stdout)


class ExperimentTest(BenchTest):
    def test_matrix_takes_the_flags_of_the_original(self):
        flags = "--matrix_size 60 --gpu_batch_sizes 10 20 --fp 16 32 --fp64 --k 7 --num_tests 2"
        rows = self.rows("bench", *flags.split(), "--use_cpu", "--full_benchmark")
        self.assertEqual(
            [(row["dtype"], row["op"], row["k"]) for row in rows],
            [(t, op, 7 if "knn" in op else None) for t in ("fp16", "fp32", "fp64") for op in TASKS],
        )
        for row in rows:
            self.assertEqual((row["status"], row["contender"], row["rounds"]), ("ok", "CPU", 2))
            self.assertAlmostEqual(row["gflops"] * row["time_us"] * 1e3 / (2 * 60 * 60 * 300), 1)
            self.assertLessEqual(row["best_us"], row["time_us"])

    def test_neighbours_in_several_bands_and_with_k_past_the_corpus(self):
        for size in (1, 2003):
            (row,) = self.rows("bench", "--op", "knn_euclidean_distance", "--matrix-size", size)
            self.assertEqual((row["op"], row["k"], row["status"]), ("knn-euclid", 100, "ok"))

    def test_contenders_that_run_in_tiles_add_no_notices(self):
        said = self.autotune("bench", "--fp16", "--matrix-size", 600, "--num-tests", 1).stderr
        self.assertEqual(said, "there is no NVIDIA GPU here, so only the CPU is timed\n")

    def test_the_other_experiments(self):
        for name, size, shape, count in [
            ("sgemm", 70, (70, 70, 70), 1),
            ("transfer", 70, (70, 140, 70), 1),
            ("matmul", 70, (70, 70, 70), 2),
            ("add", 1000003, (None, 1000003, None), 2),
        ]:
            rows = self.rows("bench", name, "--matrix-size", size)
            found = [
                (row["experiment"], row["m"], row["n"], row["d"], row["status"]) for row in rows
            ]
            self.assertEqual(found, [(name, *shape, "ok")] * count)

    def test_the_default_size_shrinks_and_it_says_so(self):
        result = self.autotune("bench", "--num-tests", 1, "--show_progress", "--format", "csv")
        self.assertRegex(result.stderr, "only the CPU is timed\n.*from 100000 to 8000")
        self.assertRegex(result.stderr, "dot, CPU, .*round 1 took")
        (row,) = csv.DictReader(result.stdout.splitlines())
        self.assertEqual((row["op"], row["m"], row["status"]), ("dot", "8000", "ok"))

    def test_a_task_that_does_not_fit_leaves_the_rest_to_go_on(self):
        result = self.autotune("bench", "--matrix-size", 2**31 - 1, "--fp64", "--full-benchmark")
        lines = result.stdout.splitlines()[1:]
        self.assertEqual([line.split()[0] for line in lines], TASKS)
        self.assertTrue(all(line.endswith("OUT OF MEMORY") for line in lines), lines)
        self.assertRegex(result.stderr, r"needs \d+ bytes")

    def test_bad_input_gets_one_line_before_anything_runs(self):
        for words, remedy in [
            ("sgem", "did you mean 'sgemm'"),
            ("--matrix_size 0", "from 1 up"),
            ("--matrix_size 99999999999999", "the limit is"),
            ("--num_tests x", "whole number"),
            ("--gpu_batch_sizes 10,,20", "as in 500,2000"),
            ("--gpu_batch_sizes 10 0", "as in 500,2000"),
            ("--k 0", "from 1 up"),
            ("--op cosine --matrix_size 9", "give dot"),
            ("--op dot --full_benchmark", "drop one"),
            ("--k 70000 --full_benchmark --matrix_size 9", "65"),
            ("sgemm --fp16 --fp32", "drop --fp16"),
            ("add --k 3", "--k is for matrix"),
            ("matmul --matrix_size 300000", "lower --matrix-size"),
        ]:
            result = self.autotune("bench", *words.split(), status=2)
            self.assertIn(remedy, result.stderr.splitlines()[-1])
            self.assertEqual(result.stdout, "")
        self.assertIn("no NVIDIA", self.autotune("bench", "--require-gpu", status=1).stderr)
        self.assertFalse(self.database.exists())

    def test_an_interrupt_stops_it_and_keeps_the_finished_rows(self):
        command = [self.program, "bench", "matmul", "--num-tests", "30", "--show-progress"]
        with subprocess.Popen(command, env=self.env, stderr=subprocess.PIPE, text=True) as child:
            warm_ups = (line for line in child.stderr if "round 0" in line)
            next(warm_ups), next(warm_ups)
            child.send_signal(signal.SIGINT)
            child.stderr.read()
        self.assertEqual(child.returncode, 130)
        stored = self.rows("query", "--sql", "SELECT method, n FROM benchmarks")
        self.assertIn({"method": "naive loop, 1 thread", "n": 200}, stored)


class StorageTest(BenchTest):
    def setUp(self):
        super().setUp()
        shutil.copy(ROOT / "tests/store/version_1.sqlite", self.database)
        (self.before,) = self.rows("db", "check")
        self.printed = self.rows("bench", "matmul", "--matrix-size", 20)
        self.printed += self.rows("bench", "--matrix-size", 2**30)

    def test_the_first_version_gains_the_rows_and_loses_nothing(self):
        stored = self.rows("query", "--sql", "SELECT * FROM benchmarks ORDER BY experiment, method")
        self.assertCountEqual(
            [{c: row[c] for c in self.printed[0]} for row in stored], self.printed
        )
        self.assertEqual(self.rows("db", "check"), [self.before | {"benchmarks": 3}])

    def test_they_cross_in_a_dump_or_a_merge_once(self):
        dump = self.autotune("db", "dump").stdout
        for verb, source in [("import", self.write("dump", dump)), ("merge", self.database)]:
            added = self.rows("db", verb, source, source, "--db", verb)
            self.assertEqual([row["benchmarks"] for row in added], [3, 0])
            self.assertEqual(self.autotune("db", "dump", "--db", verb).stdout, dump)

    def test_a_dump_is_narrowed(self):
        for flags, count in [([], 3), (["--op", "gemm"], 2), (["--winners"], 0)]:
            self.assertEqual(self.autotune("db", "dump", *flags).stdout.count("\ntimings\t"), count)

    def test_a_row_that_makes_no_sense_is_refused(self):
        dump = self.autotune("db", "dump").stdout.replace("status=out-of-memory", "status=ok")
        result = self.autotune("db", "import", self.write("dump", dump), "--db", "other", status=2)
        self.assertIn("does not fit", result.stderr)
