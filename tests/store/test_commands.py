"""The db commands, as a user runs them."""

import json
import shutil
import sqlite3
from contextlib import closing

from support import ROOT, SANITIZED_PROGRAM, ProgramTest

FIXTURE = ROOT / "tests/store/version_1.sqlite"

# The columns that the views promise for ever.
COMMON = "device problem op dtype math m n d k data family method config time_us spread error"
COMMON += " measured_at driver nvrtc"
PROMISED = {
    "winners": COMMON + " baseline baseline_us speedup cpu_us origin stale",
    "measurements": COMMON + " run status",
}


class DatabaseCommands(ProgramTest):
    program = SANITIZED_PROGRAM

    def setUp(self):
        super().setUp()
        self.other = shutil.copy(FIXTURE, self.home / "other.sqlite")

    def counts(self, *arguments, **options):
        rows = json.loads(self.autotune("db", *arguments, "--format=json", **options).stdout)
        return [(row["runs"], row["measurements"], row["winners"]) for row in rows]

    def alter(self, path, sql):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(sql)

    def test_merging_many_files_adds_each_row_once(self):
        self.assertEqual(self.counts("merge", *[self.other] * 100), [(3, 4, 2)] + [(0, 0, 0)] * 99)
        self.assertEqual(self.counts("merge", self.database), [(0, 0, 0)])
        self.assertEqual(self.counts("check"), [(3, 4, 1)])
        self.assertEqual(self.other.read_bytes(), FIXTURE.read_bytes())

    def test_a_dump_round_trips_through_a_pipe(self):
        dump = self.autotune("db", "dump", "--db", self.other).stdout
        self.assertEqual(self.counts("import", "-", stdin=dump + dump), [(3, 4, 2)])
        self.assertEqual(self.autotune("db", "dump").stdout, dump)

    def test_the_views_have_their_columns_with_and_without_the_program(self):
        self.autotune("db", "merge", self.other)
        for view, columns in PROMISED.items():
            sql = f"SELECT {', '.join(columns.split())} FROM {view} WHERE origin = 'local'"
            ours = json.loads(self.autotune("query", "--sql", sql, "--format=json").stdout)
            with closing(sqlite3.connect(self.database)) as connection:
                theirs = [row[columns.split().index("config")] for row in connection.execute(sql)]
            self.assertTrue(theirs)
            self.assertCountEqual([row["config"] for row in ours], theirs)

    def test_the_wrong_kind_of_file_is_one_line_and_status_2(self):
        dump = self.write("dump.txt", self.autotune("db", "dump", "--db", self.other).stdout)
        for arguments, words in [
            (["merge", dump], "not an autotune database"),
            (["merge", "missing"], "cannot read missing"),
            (["import", self.other], "db merge"),
            (["import", "missing"], "cannot read missing"),
            (["check", "--db", dump], "not an autotune database"),
            (["dump", "--format", "t5"], "t4"),
        ]:
            message = self.autotune("db", *arguments, status=2).stderr
            self.assertIn(words, message)
            self.assertEqual(message.count("\n"), 1)

    def test_the_check_fails_on_damage_and_creates_nothing(self):
        self.assertIn("does not exist", self.autotune("db", "check").stderr)
        self.assertFalse(self.database.exists())
        self.alter(self.other, "DELETE FROM runs")
        self.assertIn("damaged", self.autotune("db", "check", "--db", self.other, status=1).stderr)

    def t4(self, *flags):
        dump = self.autotune("db", "dump", "--db", self.other, "--format", "t4", *flags).stdout
        document = json.loads(dump)
        self.assertEqual(document["schema_version"], "1.0.0")
        return document["results"]

    def test_t4_has_a_result_a_variant(self):
        self.assertEqual(
            [
                (r["configuration"], r["times"], r["invalidity"], r["correctness"])
                for r in self.t4()
            ],
            [
                ({"family": "fma", "tile_m": 32, "order": "rows"}, {}, "runtime", 0),
                (
                    {"family": "fma", "tile_m": 64, "order": "rows"},
                    {"runtimes": [0.1]},
                    "correct",
                    1,
                ),
                (
                    {"family": "fma", "tile_m": 128, "order": "rows"},
                    {"runtimes": [0.12]},
                    "correct",
                    1,
                ),
            ],
        )
        (winner,) = self.t4("--winners")
        self.assertEqual(winner["measurements"], [{"name": "time", "value": 0.12, "unit": "ms"}])
        self.assertEqual(self.t4("--family", "wgmma"), [])

    def time_again_on_uniform_data(self):
        """Both runs of knn-dot get a later twin, which takes ten times as long."""
        self.alter(
            self.other,
            """CREATE TEMP TABLE r AS SELECT * FROM runs WHERE op = 'knn-dot';
            CREATE TEMP TABLE a AS SELECT * FROM attempts WHERE run IN (SELECT id FROM r);
            UPDATE r SET id = id + 1, data = 'uniform';
            UPDATE a SET run = run + 1, time_us = 10 * time_us, measured_at = '3' || measured_at;
            INSERT INTO runs SELECT * FROM r;
            INSERT INTO attempts SELECT * FROM a;""",
        )

    def test_t4_keeps_the_kinds_of_data_apart(self):
        self.time_again_on_uniform_data()
        self.assertEqual(
            [(r["data"], r["times"]["runtimes"]) for r in self.t4("--op", "knn-dot")],
            [("normal", [0.1]), ("normal", [0.12]), ("uniform", [1]), ("uniform", [1.2])],
        )
        self.assertEqual([r["data"] for r in self.t4("--data", "uniform")], ["uniform"] * 2)
        self.assertEqual(self.t4("--data", "uniform", "--winners"), [])

    def test_t4_calls_code_wrong_whichever_data_showed_it(self):
        self.time_again_on_uniform_data()
        self.alter(self.other, "UPDATE attempts SET status = 'wrong' WHERE time_us = 1000")
        results = self.t4("--op", "knn-dot", "--data", "normal")
        self.assertEqual([r["invalidity"] for r in results], ["correctness", "correct"])

    def test_a_replay_takes_one_kind_of_data(self):
        self.time_again_on_uniform_data()
        dump = ["db", "dump", "--db", self.other, "--op", "knn-dot", "--format", "t4", "-o", "t4"]
        self.autotune(*dump)
        self.assertRegex(self.autotune("replay", "t4", status=2).stderr, "uniform.*normal.*--data")
        self.autotune(*dump, "--data", "normal")
        self.autotune("replay", "t4")

    def test_data_narrows_a_text_dump_and_must_be_a_kind_that_is_held(self):
        self.time_again_on_uniform_data()
        dump = ["db", "dump", "--db", self.other, "--data"]
        uniform = self.autotune(*dump, "uniform").stdout
        self.assertEqual(self.counts("import", "-", stdin=uniform), [(2, 2, 0)])
        said = self.autotune(*dump, "unifrom", status=2).stderr
        self.assertIn("no results for --data unifrom; it has normal, uniform", said)

    def test_t4_names_every_failure_in_its_own_words(self):
        for status, invalidity in [
            ("compile-failed", "compile"),
            ("launch-failed", "runtime"),
            ("implausible", "runtime"),
            ("hung", "timeout"),
            ("wrong", "correctness"),
        ]:
            self.alter(
                self.other, f"UPDATE attempts SET status = '{status}', config = 'a=\"\\,b=07'"
            )
            result = self.t4()[0]
            self.assertEqual((result["invalidity"], result["correctness"]), (invalidity, 0))
            self.assertEqual(result["configuration"], {"family": "fma", "a": '"\\', "b": "07"})

    def test_each_shipped_file_is_what_dump_writes(self):
        for shipped in ROOT.glob("db/shipped/*"):
            database = self.home / f"{shipped.stem}.sqlite"
            self.autotune("db", "import", "--db", database, shipped)
            dump = self.autotune("db", "dump", "--db", database).stdout
            self.assertTrue(dump == shipped.read_text(), f"import {shipped.name} and dump it again")
