"""Tables keep their values in every format, and files are written whole or not at all."""

import csv
import io
import json
import os
import random
import resource
import sqlite3
import subprocess
from contextlib import closing

from support import ProgramTest

EXPORT = ["export", "--op", "dot", "--fp16", "--shape", "64x64x16"]


def as_text(raw):
    return f"CAST(x'{raw.hex()}' AS TEXT)"


class FormatTest(ProgramTest):
    def select(self, values, how):
        rows = ", ".join(f"({value})" for value in values)
        sql = f"SELECT column1 AS value FROM (VALUES {rows})"
        return self.autotune("query", "--sql", sql, "--format", how).stdout

    def from_json(self, values):
        return [row["value"] for row in json.loads(self.select(values, "json"))]

    def from_csv(self, values):
        return [row["value"] for row in csv.DictReader(io.StringIO(self.select(values, "csv")))]

    def test_json_is_valid_for_any_bytes(self):
        rng = random.Random(1)
        pieces = [bytes([byte]) for byte in range(1, 256)] + ["é€😀".encode()] * 40
        samples = [b"".join(rng.choices(pieces, k=6)) for _ in range(300)]
        samples += [b"\xed\xa0\x80", b"\xc0\xaf", b"\xf4\x90\x80\x80", b"\xe2\x82", b'"\\\n']
        for raw, text in zip(samples, self.from_json(map(as_text, samples)), strict=True):
            self.assertEqual(text.replace("\ufffd", ""), raw.decode(errors="ignore"))

    def test_numbers_read_back_exactly(self):
        values = ["0.1 + 0.2", "9007199254740993", "-1.5", "9e999", "NULL"]
        self.assertEqual(self.from_json(values), [0.1 + 0.2, 2**53 + 1, -1.5, None, None])
        self.assertEqual(self.from_csv(values[:3]), [repr(0.1 + 0.2), str(2**53 + 1), "-1.5"])

    def test_csv_keeps_text_as_text(self):
        plain = ["a,b", 'say "so"', "two\nlines", "", "<b>", "--op dot --fp16 --shape 1x2x3"]
        plain.append("--op own@0f --fp16 --options a=1,b=2")
        formulas = ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1,2", "--op +SUM(A1)"]
        self.assertEqual(
            self.from_csv(as_text(word.encode()) for word in plain + formulas),
            plain + ["'" + word for word in formulas],
        )

    def test_a_table_lines_up_and_holds_no_control_character(self):
        sql = "SELECT 'é' || char(27) || 'x' AS word, 5 AS n UNION ALL SELECT 'longer', 100"
        self.assertEqual(
            self.autotune("query", "--sql", sql).stdout, "word      n\né x       5\nlonger  100\n"
        )

    def test_no_rows_is_an_empty_array(self):
        result = self.autotune("query", "--op", "dot", "--shape", "3x5x7", "--format", "json")
        self.assertEqual(json.loads(result.stdout), [])
        self.assertIn("No stored result", result.stderr)


class WritingTest(ProgramTest):
    def start(self, *arguments, **how):
        return subprocess.run(
            [self.program, *arguments],
            cwd=self.home,
            env=self.env,
            stderr=subprocess.PIPE,
            text=True,
            check=False,
            **how,
        )

    def test_export_is_named_after_its_function(self):
        self.assertEqual(self.autotune(*EXPORT).stdout, "")
        self.assertIn("dot_fp16_workspace", (self.home / "dot_fp16.cu").read_text())
        self.autotune(*EXPORT, "--name", "mine", "--header", "mine.h")
        self.assertIn("__global__", (self.home / "mine.cu").read_text())
        self.assertIn("mine_workspace", (self.home / "mine.h").read_text())

    def test_export_to_standard_output(self):
        self.assertIn("__global__", self.autotune(*EXPORT, "-o", "-").stdout)
        self.assertEqual(list(self.home.iterdir()), [])

    def test_a_link_is_written_through(self):
        target = self.write("real.cu", "old")
        (self.home / "link.cu").symlink_to(target)
        self.autotune(*EXPORT, "-o", "link.cu")
        self.assertIn("__global__", target.read_text())

    def test_a_failed_write_leaves_the_old_file(self):
        old = self.write("dot_fp16.cu", "old")
        result = self.start(
            *EXPORT, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
        )
        self.assertEqual(result.returncode, 1)
        self.assertIn("cannot write dot_fp16.cu", result.stderr)
        self.assertEqual(list(self.home.iterdir()), [old])
        self.assertEqual(old.read_text(), "old")

    def test_one_output_never_replaces_another_or_a_database(self):
        for header in ("dot_fp16.cu", "./dot_fp16.cu", self.home / "dot_fp16.cu"):
            result = self.autotune(*EXPORT, "--header", header, status=2)
            self.assertIn("would both go to", result.stderr)
        other = self.home / "other.sqlite"
        with closing(sqlite3.connect(other)) as connection:
            connection.execute("CREATE TABLE kept (x)")
        before = other.read_bytes()
        self.assertIn("is a database", self.autotune("db", "dump", "-o", other, status=2).stderr)
        self.assertEqual(other.read_bytes(), before)

    def test_a_full_disk_and_a_closed_pipe_are_noticed(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "wb") as full, open(writer, "wb") as closed:
            for sink, cause in [(full, "No space left"), (closed, "Broken pipe")]:
                result = self.start("query", "--format", "json", stdout=sink)
                self.assertEqual(result.returncode, 1)
                self.assertIn(cause, result.stderr)
