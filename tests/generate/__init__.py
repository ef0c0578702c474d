"""What the generator's tests share: a small op file, to be run as it is or with a slip in it."""

from __future__ import annotations

import json
import re
from pathlib import Path

from support import ROOT, ProgramTest

SOFTMAX = ROOT / "examples/softmax.lua"
NEGATE = (Path(__file__).resolve().parent / "negate.lua").read_text()


def edited(*changes: tuple[str, str], text: str = NEGATE) -> str:
    for old, new in changes:
        assert text.count(old) == 1, f"{old!r} is there {text.count(old)} times"
        text = text.replace(old, new)
    return text


def line_of(piece: str, text: str) -> int:
    return text[: text.index(piece)].count("\n") + 1


def without_line_marks(source: str) -> str:
    return re.sub(r"(?m)^#line .*\n", "", source)


class OpFileTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.env["CUDA_VISIBLE_DEVICES"] = ""
        self.declare(NEGATE)

    def declare(self, text: str) -> None:
        (self.home / "op.lua").write_bytes(text.encode())

    def rows(self, *arguments: object) -> list[dict]:
        return json.loads(self.autotune(*arguments, "--format", "json").stdout)

    def shown(self, *flags: object) -> dict:
        (row,) = self.rows("show", "--op-file", "op.lua", *flags)
        return row

    def refusal(self, *arguments: object) -> str:
        """The one line that a command prints as it exits with 2."""
        done = self.autotune(*arguments, status=2)
        self.assertEqual((done.stdout, done.stderr.count("\n")), ("", 1), done.stderr)
        return done.stderr.removeprefix("autotune: ").rstrip("\n")

    def assert_blamed(self, text: str, culprit: str, message: str, command: str = "show") -> None:
        """The command fails with `message`, at the first line that has `culprit`."""
        self.declare(text)
        said = self.refusal(command, "--op-file", "op.lua")
        self.assertRegex(said, rf"^op\.lua:{line_of(culprit, text)}: .*{re.escape(message)}")
