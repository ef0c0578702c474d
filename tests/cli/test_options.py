"""The command line: its spellings, its help, and one line for each thing that it refuses."""

import json
import re

from support import ROOT, SANITIZED_PROGRAM, ProgramTest

COMMANDS = ["tune", "run", "query", "export", "show", "devices", "db dump"]

REFUSALS = [
    ("qurey", "did you mean 'query'"),
    ("db", "autotune db "),
    ("db dmup", "did you mean 'db dump'"),
    ("--opp dot", "did you mean --op?"),
    ("-op dot", "did you mean --op?"),
    ("--op dot --bud 1s", "did you mean --budget?"),
    ("query --budget 1s", "query does not take --budget"),
    ("export --format=json", "export does not take --format"),
    ("--op", "--op needs a value"),
    ("--op --fp16", "--op needs a value"),
    ("query --db=", "--db needs a value"),
    ("--op dot --fresh=no", "--fresh takes no value"),
    ("--op dot --fp 8", "--fp is 16, 32 or 64"),
    ("query --format jsno", "did you mean json?"),
    ("query --fp16 --sql SELECT", "WHERE"),
    ("export --op dot --fp16 --fp32", "takes one precision"),
    ("show --op dot --source --space", "give one of them"),
    ("devices extra", "unexpected argument 'extra'"),
    ("devices -- --db", "unexpected argument '--db'"),
    ("worker", "too few arguments"),
    ("--op dot --shard 1/2", "give --suite"),
    ("--op eculid --fp16 --fp32", "euclid"),
]


class OptionsTest(ProgramTest):
    program = SANITIZED_PROGRAM

    def test_a_refusal_is_one_line_and_creates_nothing(self):
        for words, expected in REFUSALS:
            with self.subTest(words):
                result = self.autotune(*words.split(), status=2)
                self.assertEqual(result.stdout, "")
                self.assertRegex(result.stderr, r"\Aautotune: .*\n\Z")
                self.assertIn(expected, result.stderr)
        self.assertEqual(list(self.home.iterdir()), [])

    def test_an_error_stays_one_line_whatever_was_typed(self):
        result = self.autotune("two\nlines\x1b[2J", status=2)
        self.assertRegex(result.stderr, r"\A[ -~]*\n\Z")

    def test_spellings_agree(self):
        for words in [
            "show --op dot --fp16 --out-dtype fp32 --format json",
            "show --op=dot --fp 16 --out_dtype=fp32 --format=json",
            "--format json --op euclid show --op dot --fp=16 --fp16 --out-dtype fp32",
        ]:
            (row,) = json.loads(self.autotune(*words.split()).stdout)
            for part in ["--op dot", "--fp16", "--out-dtype fp32"]:
                self.assertIn(part, row["problem"])

    def test_a_list_of_numbers_may_come_before_the_command(self):
        self.assertIn("autotune bench", self.autotune("--fp", 16, 32, "bench", "--help").stdout)

    def test_version(self):
        for words in (["--version"], ["run", "--version"]):
            self.assertRegex(self.autotune(*words).stdout, r"\Aautotune \d+\.\d+\.\d+\n\Z")

    def test_help_lists_the_commands_but_not_the_worker(self):
        overview = self.autotune("--help").stdout
        for command in COMMANDS:
            self.assertIn(f"\n  {command} ", overview)
        self.assertNotIn("worker", overview)
        self.assertEqual(self.autotune("help", "show").stdout, self.autotune("show", "-h").stdout)

    def test_every_flag_is_in_the_manual(self):
        pages = ("commands.md", "run.md")
        manual = "".join((ROOT / "docs" / page).read_text(encoding="utf-8") for page in pages)
        for command in COMMANDS:
            text = self.autotune(*command.split(), "--help").stdout
            self.assertTrue(text.startswith(f"Usage: autotune {command} "))
            self.assertLessEqual(max(map(len, text.splitlines())), 100)
            for flag in re.findall(r"--[a-z0-9-]+", text):
                self.assertRegex(manual, flag + r"(?![\w-])")
