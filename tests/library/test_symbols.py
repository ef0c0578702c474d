"""What the shared library shows, and what it needs."""

import re
import subprocess
import unittest

from support import ROOT

LIBRARY = ROOT / "build/libautotune.so"


class Symbols(unittest.TestCase):
    def test_it_exports_the_header_and_nothing_else(self):
        listed = subprocess.check_output(["nm", "-D", "--defined-only", LIBRARY], text=True)
        header = (ROOT / "tuner/include/autotune.h").read_text()
        self.assertEqual(set(listed.split()[2::3]), set(re.findall(r"(autotune_\w+)\(", header)))

    def test_it_loads_without_cuda_or_blas(self):
        headers = subprocess.check_output(["objdump", "-p", LIBRARY], text=True)
        needed = re.findall(r"NEEDED +(\S+)", headers)
        self.assertIn("libc.so.6", needed)
        self.assertEqual([name for name in needed if re.search("cuda|nvrtc|blas", name)], [])
