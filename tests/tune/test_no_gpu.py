"""Tuning on a machine with no NVIDIA device, with the real compiler."""

import json

from planted import with_role

from support import SANITIZED_PROGRAM, ProgramTest

EUCLID = ["--op", "euclid", "--fp16", "--shape", "64x64x32"]


class NoGpu(ProgramTest):
    program = SANITIZED_PROGRAM

    def setUp(self):
        super().setUp()
        self.env["CUDA_VISIBLE_DEVICES"] = ""

    def test_it_compiles_each_family_times_the_cpu_and_stores_nothing(self):
        done = self.autotune(*EUCLID, "--variants", 2, "--budget", "2m", "--format", "json")
        self.assertIn("nothing was timed on a GPU", done.stderr.splitlines()[0])
        ranking = json.loads(done.stdout)
        compiled = with_role(ranking, "compiled")
        self.assertEqual(len({row["family"] for row in compiled}), 2)
        for row in compiled:
            self.assertIsNone(row["time_us"])
            self.assertGreater(row["registers"], 0)
            self.assertTrue(1024 < row["shared_bytes"] <= 227 * 1024, row)
        self.assertEqual({row["role"] for row in ranking}, {"compiled", "cpu"})
        self.assertGreater(with_role(ranking, "cpu")[0]["time_us"], 0)
        self.assertFalse(self.database.exists())

    def test_what_needs_a_gpu_says_so(self):
        for command in ([*EUCLID, "--require-gpu"], ["verify"]):
            done = self.autotune(*command, status=1)
            self.assertIn("no NVIDIA device", done.stderr)
            self.assertEqual(done.stdout, "")

    def test_bad_settings_are_refused_in_one_line(self):
        cases = [
            ("--budget", "soon", "30s"),
            ("--variants", "0", "from 1 up"),
            ("--strategy", "modle", "'model'"),
            ("--data", "unifrom", "'uniform'"),
            ("--arch", "hopper", "sm_90a"),
            ("--device", "0", "no device 0"),
        ]
        for flag, value, remedy in cases:
            (line,) = self.autotune(*EUCLID, flag, value, status=2).stderr.splitlines()
            self.assertIn(remedy, line)
