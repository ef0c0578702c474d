"""Ranges of shapes through the command: tuning on the shim, exports, lookups and refusals."""

import contextlib
import json
import re
import sqlite3
import subprocess

from export import SCALE, ExportTest, stated
from shim import ShimTest
from support import ProgramTest
from support.hashes import hash_of
from translator.translate import build, translate


class Refusals(ProgramTest):
    def test_a_bad_range_is_named(self):
        for command, shape, complaint in (
            ("export", "9..2x5x3", "m in --shape is '9..2', which runs backwards: give 2..9"),
            ("tune", "2..x5x3", "m in --shape is '2..', which lacks an end"),
            ("export", "2x0..5x3", "n in --shape must be a whole number from 1 up, not '0'"),
            ("report", "1...4x5x3", "must be a whole number from 1 up, not '.4'"),
            ("export", "1..3000000000x5x3", "the limit is 2147483647"),
            ("tune", "2x5x3..9", "d in --shape cannot be a range"),
            ("show", "1..4x5x3", "is a range, and this takes one shape"),
        ):
            with self.subTest(shape):
                done = self.autotune(command, "--op", "dot", "--shape", shape, status=2)
                self.assertIn(complaint, done.stderr)


class Text(ExportTest):
    def test_a_range_of_one_size_is_that_shape(self):
        alone = self.export("--op", "dot", "--shape", "7x9x4").read_text()
        self.assertEqual(self.export("--op", "dot", "--shape", "7..7x9x4").read_text(), alone)

    def test_few_queries_get_their_own_kernel_and_the_corpus_is_packed_once(self):
        source = self.export("--op", "knn-cosine", "--fp16", "--shape", "1..4096x900000x384")
        text = source.read_text()
        self.assertIn("--shape 1..4096x900000x384", stated(source, "Made by"))
        self.assertRegex(text, r"// Kernel 1 +for m > \d+\n// +wgmma")
        self.assertRegex(text, r"// Kernel \d +for m <= \d+\n// +scan")
        self.assertEqual(len(set(re.findall(r"corpus\d+_all_corpus_end", text))), 1)


class FlawedFinalists(ExportTest):
    """At m = 8 wgmma wins, and at m = 2 mma does, which packs the corpus in another way."""

    SEARCH = ("--op", "knn-cosine", "--fp16", "--fixed-b", "--shape")

    def rows(self, *command):
        return json.loads(self.autotune(*command, "--format", "json").stdout)

    def insert(self, table, **row):
        with contextlib.closing(sqlite3.connect(self.database)) as database, database:
            marks = ", ".join("?" * len(row))
            sql = f"INSERT INTO {table} ({', '.join(row)}) VALUES ({marks})"
            return database.execute(sql, list(row.values())).lastrowid

    def add_run(self, m, family, time_us, *, wins=False, data="normal", status="ok"):
        """Stores a run on the GPU that is assumed, with the family's default as its finalist."""
        (shown,) = self.rows("show", *self.SEARCH, f"{m}x900000x384", "--family", family)
        any_run = "SELECT * FROM known_runs WHERE device LIKE '%H100%' LIMIT 1"
        (like,) = self.rows("query", "--sql", any_run)
        like |= {"id": None, "problem": shown["problem"], "m": m, "data": data}
        run = self.insert("runs", **like)
        row = {name: shown[name] for name in ("family", "config", "method")}
        row |= {"run": run, "time_us": time_us, "measured_at": f"2030-01-0{run}T00:00:00Z"}
        row["hash"] = hash_of(like["capability"], shown["plan"], shown["source"])
        zeros = dict.fromkeys(["revision", "registers", "shared_bytes", "spill_bytes"], 0)
        self.insert("attempts", **row, **zeros, position=1, phase="final", status=status)
        if wins:
            self.insert("programs", run=run, source=shown["source"], plan=shown["plan"])
            self.insert("picks", **row, superseded=0)

    def families(self):
        source = self.export(*self.SEARCH, "2..8x900000x384", "--exact").read_text()
        return re.findall(r"^// Kernel \d .*\n// +(\S+)", source, re.MULTILINE)

    def assert_passed_over_once_wrong(self, rival, families):
        self.autotune("db", "import", "-", stdin="autotune dump 2\n\nend\n")
        self.add_run(8, "wgmma", 100, wins=True)
        self.add_run(2, "mma", 100, wins=True)
        self.add_run(2, rival, 105)
        self.assertEqual(self.families(), families)
        self.add_run(2, rival, 105, data="offset", status="wrong")
        self.assertEqual(self.families(), ["wgmma", "mma"])

    def test_a_wrong_finalist_is_not_taken_to_spare_a_packed_copy(self):
        self.assert_passed_over_once_wrong("scan", ["wgmma", "scan"])

    def test_a_larger_size_s_kernel_does_not_serve_where_it_was_wrong(self):
        self.assert_passed_over_once_wrong("wgmma", ["wgmma"])

    def test_a_wrong_winner_is_warned_of_though_a_larger_size_has_the_same_code(self):
        self.autotune("db", "import", "-", stdin="autotune dump 2\n\nend\n")
        for m in (8, 2):
            self.add_run(m, "wgmma", 100, wins=True)
        command = ("export", *self.SEARCH, "2..8x900000x384", "-o", "-")
        self.assertNotIn("WRONG RESULTS", self.autotune(*command).stderr)
        self.add_run(2, "wgmma", 100, data="offset", status="wrong")
        self.assertIn("WRONG RESULTS", self.autotune(*command).stderr)


class OnTheShim(ShimTest, ExportTest):
    def winners(self, command, *flags):
        rows = json.loads(self.autotune(command, *flags, "--format", "json").stdout)
        return [re.search(r"--shape (\S+)", row["problem"])[1] for row in rows]

    def test_tuning_stores_a_winner_a_size_and_a_range_finds_them(self):
        flags = [*SCALE, "--family", "plain", "--config", "faulty=0", "--variants", 1]
        tuned = self.winners("tune", *flags, "--shape", "3..100", "--budget", "5m")
        self.assertEqual(tuned, ["3", "8", "64", "100"])
        self.assertCountEqual(self.winners("query", *SCALE, "--shape", "8..99"), ["8", "64"])

        done = self.autotune(*flags, "--shape", "200..5000", "--budget", "0.01s")
        self.assertEqual(re.findall(r"no time for .* (\d+);", done.stderr), ["4096", "512", "200"])
        self.assertEqual(self.winners("query", *SCALE, "--shape", "200..5000"), ["5000"])

    def test_an_export_runs_each_size_on_its_winner(self):
        for m, family in ((2, "naive"), (8, "fma")):
            self.autotune("--op", "dot", "--shape", f"{m}x9x4", "--family", family, "--variants", 1)
        source = self.export("--op", "dot", "--shape", "2..8x9x4", "--exact")
        self.assertEqual(stated(source, "Kernel 1"), "for m > 2")
        self.assertEqual(stated(source, "Kernel 2"), "for m <= 2")

        trace = self.home / "trace"
        _, text = translate("#define AUTOTUNE_MAIN\n" + source.read_text())
        printed = subprocess.check_output(
            [build(text, sanitized=False, flags=[])],
            env=self.env | {"AUTOTUNE_SHIM_TRACE": str(trace)},
            text=True,
        )
        self.assertEqual(re.findall(r"^size (\S+)", printed, re.MULTILINE), ["2x9x4", "8x9x4"])
        launches = trace.read_text()
        self.assertEqual(set(re.findall(r"launch (kernel\d)_.* 2 9\b", launches)), {"kernel2"})
        self.assertEqual(set(re.findall(r"launch (kernel\d)_.* 8 9\b", launches)), {"kernel1"})

    def test_a_kernel_that_is_close_behind_at_a_smaller_size_serves_that_too(self):
        for m, family in ((2, "naive"), (8, "fma"), (2, "fma")):
            self.autotune("--op", "dot", "--shape", f"{m}x9x4", "--family", family, "--variants", 1)
        for fma_us, served in ((102, "for every call"), (104, "for m > 2")):
            with contextlib.closing(sqlite3.connect(self.database)) as database:
                database.executescript(
                    "UPDATE picks SET time_us = 100, superseded = (run = 3);"
                    f"UPDATE attempts SET time_us = iif(family = 'fma', {fma_us}, 100);"
                )
            source = self.export("--op", "dot", "--shape", "2..8x9x4")
            self.assertEqual(stated(source, "Kernel 1"), served)
