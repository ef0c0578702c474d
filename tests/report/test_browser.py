"""The page as headless Chromium lays it out, on a phone, a tablet and a desktop."""

import html
import json
import re
import shutil
import subprocess
import unittest

from report.invented import MARKUP, SHAPE, ReportTest, search
from support import ROOT

CHROMIUM = shutil.which("chromium-headless-shell") or shutil.which("chromium")


@unittest.skipUnless(CHROMIUM, "there is no Chromium")
class Browser(ReportTest):
    def look(self):
        self.autotune("report", "--shape", SHAPE)
        probe = shutil.copy(ROOT / "tests/report/probe.html", self.home)
        # Chromium's sandbox does not start as root, nor in most containers.
        flags = ["--headless", "--no-sandbox", "--disable-background-networking"]
        flags += ["--allow-file-access-from-files", "--dump-dom"]
        result = subprocess.run(
            [CHROMIUM, *flags, f"file://{probe}"],
            env=self.env,
            capture_output=True,
            text=True,
            timeout=120,
        )
        printed = re.search("<pre>(.+?)</pre>", result.stdout)
        self.assertTrue(printed, result.stderr)
        return json.loads(html.unescape(printed[1]))

    def test_the_page_fits_and_can_be_read_on_every_screen(self):
        for dtype in ["fp16", "bf16", "fp32", "fp64"]:
            self.add("euclid", dtype, tried=search(80), winner={"time_us": 10 * int(dtype[2:])})
        self.add_named(MARKUP)
        self.add_named("W" * 120)
        screens = self.look()
        self.assertEqual([seen["dark"] for seen in screens.values()], [False, False, True])
        for screen, seen in screens.items():
            with self.subTest(screen):
                self.assertEqual(seen["sideways"], 0)
                self.assertEqual(seen["escaped"], [])
                self.assertGreaterEqual(seen["shortestText"], 11)
                self.assertGreaterEqual(seen["lowestContrast"], 4.5)
                self.assertEqual(len(seen["plots"]), 7)
                self.assertGreaterEqual(min(map(min, seen["plots"])), 190)
                self.assertTrue(seen["linkOpens"])
                self.assertEqual(seen["active"], 0)
                self.assertIn(MARKUP, seen["headings"])
