"""The test runner counts truthfully: no way for a test file to go wrong reads as a pass."""

import subprocess
import sys

from support import ROOT, ProgramTest

PASSES = "def test_a(self): pass"
CMOCKA_PASS = "echo '[ RUN      ] a'; echo '[       OK ] a'"
CMOCKA_END = "echo '[==========] 1 test(s) run.'"


class Runner(ProgramTest):
    def run_tests(self, *arguments):
        command = [sys.executable, ROOT / "tests/run.py", "--root", self.home, *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    def expect(self, passed, failed, skipped, *arguments):
        result = self.run_tests(*arguments)
        summary = f"{passed} passed, {failed} failed, {skipped} skipped"
        self.assertEqual(result.stdout.splitlines()[-1], summary)
        self.assertEqual(result.returncode, 1 if failed else 0)
        return result.stdout

    def python_file(self, *methods, area="a"):
        head = "import os, time, unittest\nclass Case(unittest.TestCase):\n"
        self.write(f"tests/{area}/test_a.py", head + "".join(f"  {m}\n" for m in methods))

    def c_program(self, *commands):
        self.write("tests/a/test_c.c", "")
        script = "\n".join(["#!/bin/sh", *commands])
        self.write("build/sanitized/tests/a/test_c", script).chmod(0o755)

    def test_each_python_test_gets_one_verdict(self):
        self.python_file(
            PASSES,
            "def test_b(self): self.fail('the reason')",
            "def test_c(self): self.skipTest('no GPU')",
            "def test_d(self):\n    for i in range(3):\n      with self.subTest(i): 1 / (i // 2)",
        )
        self.assertIn("the reason", self.expect(1, 2, 1))

    def test_a_class_set_up_speaks_for_all_its_tests(self):
        for statement, counts in [("raise unittest.SkipTest", (0, 0, 2)), ("1 / 0", (0, 2, 0))]:
            set_up = f"@classmethod\n  def setUpClass(cls): {statement}"
            self.python_file(set_up, PASSES, "def test_b(self): pass")
            self.expect(*counts)

    def test_leaving_early_fails_whatever_the_status(self):
        for statement in ["os.kill(os.getpid(), 9)", "os._exit(0)"]:
            self.python_file(PASSES, f"def test_b(self): {statement}")
            self.expect(1, 1, 0)

    def test_a_file_that_is_empty_or_broken_fails(self):
        for body in ["pass", "not python at all"]:
            self.python_file(body)
            self.expect(0, 1, 0)

    def test_a_hang_fails(self):
        self.python_file("def test_a(self): time.sleep(60)")
        self.assertIn("timed out", self.expect(0, 1, 0, "--timeout", "0.3"))

    def test_a_c_file_that_was_not_built_fails(self):
        self.write("tests/a/test_c.c", "")
        self.assertIn("make test", self.expect(0, 1, 0))

    def test_a_leak_reported_at_exit_fails(self):
        self.c_program(CMOCKA_PASS, CMOCKA_END)
        self.expect(1, 0, 0)
        self.c_program(CMOCKA_PASS, CMOCKA_END, "exit 1")
        self.expect(1, 1, 0)

    def test_areas_are_chosen_by_name(self):
        self.python_file(PASSES)
        self.python_file("def test_a(self): self.fail()", area="b")
        self.expect(1, 0, 0, "a")
        self.expect(1, 1, 0)
        self.assertEqual(self.run_tests("a", "misspelt").returncode, 2)
