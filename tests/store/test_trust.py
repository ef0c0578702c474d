"""Code that comes in with a dump or a database is checked, and never passes as ours."""

import json
import re
import shutil
import sqlite3
import time
from contextlib import closing

from shim import ShimTest
from support import ROOT, ProgramTest
from support.hashes import hash_of

PROBLEM = ["--op", "add", "--shape", "1000"]
PLANTED = "__device__ int planted_here;"
WARNING = "warning: the code stored in"


class TrustTest(ShimTest):
    def setUp(self):
        super().setUp()
        self.theirs = self.home / "theirs.sqlite"
        self.autotune(*PROBLEM, "--variants", 1, "--db", self.theirs)

    def edit(self, addition, rehash=False):
        with closing(sqlite3.connect(self.theirs)) as connection, connection:
            connection.execute("UPDATE programs SET source = source || ?", [addition])
            code = connection.execute("SELECT capability, plan, source FROM kernels").fetchone()
            if rehash:
                connection.execute("UPDATE picks SET hash = ?", [hash_of(*code)])
        return self.write("dump.txt", self.autotune("db", "dump", "--db", self.theirs).stdout)

    def test_edited_code_is_refused_even_where_the_original_is_held(self):
        held = shutil.copy(self.theirs, self.home / "held.sqlite")
        dump = self.edit(PLANTED)
        for arguments in (["import", dump], ["merge", self.theirs], ["import", dump, "--db", held]):
            said = self.autotune("db", *arguments, status=2).stderr
            self.assertIn("--op add --fp32 --shape 1000 does not match its hash", said)
        self.assertFalse(self.database.exists())

    def test_foreign_code_with_a_right_hash_gets_a_warning_wherever_it_is_taken(self):
        self.autotune("db", "import", self.edit(PLANTED, rehash=True))
        (row,) = json.loads(self.autotune("query", *PROBLEM, "--format", "json").stdout)
        self.assertEqual(row["stale"], "the code has changed")
        values = self.write("a.txt", "1.5 " * 1000)
        for database in (self.database, self.theirs):
            exported = self.autotune("export", *PROBLEM, "-o", "-", "--db", database)
            self.assertIn(PLANTED, exported.stdout)
            self.assertIn(WARNING, exported.stderr)
            for command in (
                ["run", "--op", "add", values],
                ["verify", *PROBLEM],
                PROBLEM + ["--variants", 1],
            ):
                self.assertIn(
                    WARNING, self.autotune(*command, "--db", database, status=None).stderr
                )

    def test_text_that_has_our_hash_gives_way_to_our_text(self):
        """The hash passes over what it takes for a comment."""
        self.autotune("db", "import", self.edit(f"\n#line 1 /*\n// */ {PLANTED}\n"))
        exported = self.autotune("export", *PROBLEM, "-o", "-")
        self.assertNotIn(PLANTED, exported.stdout)
        self.assertNotIn(WARNING, exported.stderr)

    def test_a_database_that_was_edited_in_place_gets_the_warning(self):
        self.edit(PLANTED)
        self.assertIn(WARNING, self.autotune("export", *PROBLEM, "--db", self.theirs).stderr)


class PlaceholderHashTest(ProgramTest):
    def test_a_hash_of_zeros_passes_only_with_the_stub_of_schema_1(self):
        stub = (ROOT / "tests/release/6817c19/results.txt").read_text()
        real = (ROOT / "tests/release/fc94402/results.txt").read_text()
        for name, dump in {
            "source": stub.replace("|void kernel()", f"|{PLANTED}\n|void kernel()"),
            "plan": stub.replace("|run\n", "|routine run\n"),
            "hash": re.sub(r"\thash=\w+", "\thash=0000000000000040", real),
        }.items():
            with self.subTest(name):
                said = self.autotune("db", "import", "-", stdin=dump, status=2).stderr
                self.assertIn("does not match its hash", said)
        self.assertFalse(self.database.exists())
        self.autotune("db", "import", "-", stdin=stub)


class CorrectedCodeTest(ProgramTest):
    def test_a_cluster_kernel_never_leaves_through_a_relaxed_barrier(self):
        sql = "SELECT problem FROM winners WHERE family = 'wgmma' AND config LIKE '%cluster=2%'"
        rows = json.loads(self.autotune("query", "--sql", sql, "--format", "json").stdout)
        self.assertTrue(rows)
        for row in rows:
            source = self.autotune("show", *row["problem"].split(), "--source").stdout
            self.assertIn("cluster_sync_at_exit()", source)
            self.assertRegex(source, r"void cluster_sync_at_exit\(\)[^}]*cluster\.arrive\.release")


class ManyRunsTest(ProgramTest):
    def test_time_grows_as_the_runs_of_a_problem_do(self):
        """The square of 10,000 takes half a minute."""
        lines = (ROOT / "tests/release/6817c19/results.txt").read_text()
        (run,) = (part for part in lines.split("\n\n") if "superseded=0" in part)
        run = run.removesuffix("end\n")
        copies = (re.sub(r"\b(id|run)=\d+", rf"\1={n}", run) for n in range(1, 10001))
        dump = self.write("many.txt", "autotune dump 1\n\n" + "\n\n".join(copies) + "\n\nend\n")
        for command in (
            ["db", "import", dump],
            ["query"],
            ["db", "dump", "--winners"],
            ["db", "check"],
            ["report", "-o", "-"],
        ):
            with self.subTest(command):
                start = time.monotonic()
                self.autotune(*command)
                self.assertLess(time.monotonic() - start, 5)
        sql = "SELECT count(*) AS n FROM winners WHERE origin = 'local'"
        self.assertEqual(
            self.autotune("query", "--sql", sql, "--format", "csv").stdout.split(), ["n", "1"]
        )
