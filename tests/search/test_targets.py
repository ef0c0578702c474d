"""The search's quality on public spaces, and its cost on a huge one."""

import itertools
import json
import os
import resource
import statistics
import unittest
from pathlib import Path

from support import ProgramTest

DATA = os.environ.get("AUTOTUNE_TEST_DATA")
PUBLIC = {
    "convolution_A100_T4": (4362, 161),
    "gemm_RTX_2080_Ti": (17956, 0),
    "gemm_RTX_3090": (17956, 0),
}


class Targets(ProgramTest):
    def replay(self, path, variants, repeats):
        flags = f"--variants={variants}", f"--repeats={repeats}", "--format=json"
        return json.loads(self.autotune("replay", path, *flags).stdout)

    @unittest.skipUnless(DATA, "AUTOTUNE_TEST_DATA is not set")
    def test_public_spaces(self):
        for variants, repeats, needed in (50, 100, 0.86), (100, 50, 0.94), (200, 20, 0.985):
            fractions = []
            for name, counts in PUBLIC.items():
                row = self.replay(Path(DATA, f"spaces/{name}.json.gz").resolve(), variants, repeats)
                self.assertEqual((row["configurations"], row["failed"]), counts)
                fractions.append(row["fraction_of_optimum"])
            self.assertGreaterEqual(statistics.mean(fractions), needed, (variants, fractions))

    def test_a_million_configurations(self):
        path = self.home / "million.json"
        with path.open("w") as file:
            file.write('{"tune_params_keys": ["a", "b", "c", "d", "e", "f"], "cache": {')
            for i, (a, b, c, d, e, f) in enumerate(itertools.product(range(10), repeat=6)):
                time = 100 + (a - 2) ** 2 + (b - c) ** 2 + (c - 7) ** 2 + (d - e) ** 2 + e + f
                file.write(
                    f'{"," if i else ""}"{i}": '
                    f'{{"a":{a},"b":{b},"c":{c},"d":{d},"e":{e},"f":{f},"time":{time}}}\n'
                )
            file.write("}}")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        row = self.replay(path, 400, 1)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.assertEqual(row["configurations"], 10**6)
        self.assertGreater(row["fraction_of_optimum"], 0.98)
        self.assertLess(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 10)
        self.assertLess(after.ru_maxrss, 1 << 20)  # KiB


if __name__ == "__main__":
    unittest.main()
