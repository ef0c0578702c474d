"""The library inside a program whose locale writes 1,5 for one and a half."""

import ctypes
import locale
import os
import subprocess
from unittest import mock

from support import ROOT, ProgramTest

COMMAS = """LC_NUMERIC
decimal_point ","
thousands_sep "."
grouping 3
END LC_NUMERIC
"""


def request(**settings):
    words = [word.encode() for pair in settings.items() for word in pair]
    return (ctypes.c_char_p * (len(words) + 2))(*words)


class LocaleTest(ProgramTest):
    def setUp(self):
        super().setUp()
        source = self.write("commas.def", COMMAS)
        subprocess.run(["localedef", "-ci", source, self.home / "commas"], capture_output=True)
        if not (self.home / "commas/LC_NUMERIC").exists():
            self.skipTest("localedef cannot make a locale here")
        patch = mock.patch.dict(os.environ, self.env | {"LOCPATH": str(self.home)})
        patch.start()
        self.addCleanup(patch.stop)
        locale.setlocale(locale.LC_NUMERIC, "commas")
        self.addCleanup(locale.setlocale, locale.LC_NUMERIC, "C")
        self.library = ctypes.CDLL(ROOT / "build/libautotune.so")
        self.session = self.call("open", None, None)
        self.addCleanup(self.library.autotune_close, self.session)

    def call(self, name, *arguments):
        result, error = ctypes.c_void_p(), ctypes.create_string_buffer(2048)
        status = getattr(self.library, "autotune_" + name)(*arguments, ctypes.byref(result), error)
        self.assertEqual(status, 0, error.raw[4:].rstrip(b"\0"))
        self.assertEqual(locale.localeconv()["decimal_point"], ",")
        return result

    def test_the_report_is_the_commands(self):
        page = self.call("report", self.session, request(op="add"))
        printed = self.autotune("report", "--op", "add", "-o", "-").stdout
        self.assertEqual(ctypes.string_at(page).decode().splitlines(), printed.splitlines())

    def test_a_suite_is_read_with_points(self):
        suite = self.write("suite.csv", "op,n,budget\nadd,2.5e3,1.5s\n")
        problems = self.call("suite", self.session, bytes(suite), None)
        self.assertEqual(self.library.autotune_table_rows(problems), 1)
