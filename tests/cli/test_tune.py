"""`tune` over several problems, as on a machine with no GPU: suites, shards and signals."""

import json
import os
import pty
import signal
import subprocess
import time

from support import SANITIZED_PROGRAM, ProgramTest

QUICK = ["--family", "fma", "--variants", "1"]


class TuneTest(ProgramTest):
    def setUp(self):
        super().setUp()
        self.env["CUDA_VISIBLE_DEVICES"] = ""

    def summary(self, *arguments, status=0):
        result = self.autotune(*arguments, *QUICK, "--format", "json", status=status)
        return json.loads(result.stdout), result.stderr

    def start(self, *arguments, stderr=subprocess.PIPE):
        child = subprocess.Popen(
            [self.program, *map(str, arguments)],
            cwd=self.home,
            env=self.env | {"TERM": "xterm"},
            stdout=subprocess.PIPE,
            stderr=stderr,
            text=True,
        )
        self.addCleanup(child.kill)
        return child

    def test_precisions_end_with_one_table(self):
        result = self.autotune("--op", "dot", "--shape", "8x8x8", "--fp64", "--fp32", *QUICK)
        heading, first, second = result.stdout.split("\n\n")[-1].splitlines()
        self.assertTrue(heading.startswith("problem"))
        self.assertIn("--fp64", first)
        self.assertIn("--fp32", second)
        self.assertLessEqual(max(map(len, result.stdout.splitlines())), 120)
        self.assertNotIn("\r", result.stderr)

    def test_shards_cover_the_suite_once(self):
        suite = self.write(
            "suite.tsv",
            "name\top\tm\tn\td\tk\tflags\n"
            "a\tdot\t1\t8\t8\t0\t-\n"
            "again\tdot\t1\t8\t8\t\t--fp32\n"
            "b\t\t2\t8\t8\t0\t-\n"
            "c\tdot\t3\t8\t8\t0\t--fp64\n",
        )
        found = []
        for shard in ["1/2", "2/2", "4/4"]:
            rows, notices = self.summary("--suite", suite, "--op", "euclid", "--shard", shard)
            found.append([row["problem"] for row in rows])
            self.assertIn("suite.tsv:3: dropped", notices)
            self.assertIn("passed over unknown columns: name", notices)
        expected = [
            ["--op dot --fp32 --shape 1x8x8", "--op dot --fp64 --shape 3x8x8"],
            ["--op euclid --fp32 --shape 2x8x8"],
            [],
        ]
        self.assertEqual(found, expected)

    def test_a_suite_goes_on_past_a_failure(self):
        suite = self.write("suite.csv", "op,shape\neuclid,8x8x8\ndot,8x8x8\n")
        self.write("broken/epilogue/distance.cuh", "this is not CUDA\n")
        rows, notices = self.summary("--suite", suite, "--templates", "broken", status=1)
        self.assertEqual([row["role"] for row in rows], ["failed", "compiled"])
        self.assertIn("1 of 2 problems failed", notices)

    def test_a_signal_ends_with_130_and_the_summary_so_far(self):
        rows = "".join(f"dot,{m}x4096x64\n" for m in range(1000, 1020))
        suite = self.write("suite.csv", "op,shape\n" + rows)
        for number in [signal.SIGINT, signal.SIGTERM]:
            child = self.start("--suite", suite, "--format", "json")
            self.assertIn("[1/20]", child.stderr.readline())
            child.send_signal(number)
            sent = time.monotonic()
            results, notices = child.communicate(timeout=60)
            self.assertEqual(child.returncode, 130)
            self.assertLess(time.monotonic() - sent, 10)
            self.assertLess(len(json.loads(results)), 20)
            self.assertIn("interrupted", notices)

    def test_a_terminal_gets_a_progress_bar(self):
        terminal, device = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.addCleanup(os.close, device)
        child = self.start("--op", "dot", "--shape", "8x8x8", *QUICK, stderr=device)
        child.communicate(timeout=60)
        self.assertRegex(os.read(terminal, 1 << 16).decode(), r"\r\[[#.]+\] +\d+%")


class BadSuiteTest(ProgramTest):
    program = SANITIZED_PROGRAM

    def refusal(self, *arguments):
        result = self.autotune(*arguments, status=2)
        self.assertEqual(result.stdout, "")
        self.assertRegex(result.stderr, r"\Aautotune: .*\n\Z")
        return result.stderr

    def test_every_row_is_checked_before_any_is_tuned(self):
        for row, expected in [
            ("eculid,8,8,8", "euclid"),
            ("dot,8,8,0", "dot needs d"),
            ("dot,8,8,8,9x9x9", "the shape is 9x9x9"),
            ("dot,8,8,8,,5", "--shape"),
            ("dot,8,8,8,,,soon", "budget"),
            ("dot,8,8,8,,,,gaussian", "data"),
            ("dot,8,8,8,,,,,fam", "fma"),
        ]:
            with self.subTest(row):
                self.write("s.csv", f"op,m,n,d,shape,k,budget,data,family\ndot,8,8,8\n\n{row}\n")
                message = self.refusal("--suite", "s.csv")
                self.assertIn("s.csv:4: ", message)
                self.assertIn(expected, message)

    def test_a_file_that_cannot_be_tuned_on_is_not_given_the_default_shape(self):
        flags = ("--op", "dot", "--fp16", "--bf16", "--format", "csv")
        summary = self.autotune("tune", *flags, "missing.npy", status=2).stdout
        self.assertEqual([line[:5] for line in summary.splitlines()[1:]], ["fp16,", "bf16,"])

    def test_a_missing_or_empty_suite(self):
        self.assertIn("cannot read s.csv", self.refusal("--suite", "s.csv"))
        self.write("s.csv", "op,shape\n")
        self.assertIn("lists no problem", self.refusal("--suite", "s.csv"))

    def test_a_bad_shard(self):
        self.write("s.csv", "op\ndot\n")
        for shard in ["0/2", "3/2", "1", "1/", "1/-1", "1/2/3"]:
            self.assertIn("bad --shard", self.refusal("--suite", "s.csv", "--shard", shard))
