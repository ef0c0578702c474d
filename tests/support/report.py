"""Runs one file of unittest cases, and reports each as cmocka would, for tests/run.py to count."""

from __future__ import annotations

import importlib
import sys
import unittest
from pathlib import Path


class Report(unittest.TestResult):
    """Gives a test one verdict, however many subtests it has."""

    def __init__(self) -> None:
        super().__init__()
        self.reported: set[str] = set()

    def startTest(self, test: unittest.TestCase) -> None:
        super().startTest(test)
        self.before = (len(self.errors), len(self.failures), len(self.skipped))
        print(f"[ RUN      ] {test.id()}")

    def stopTest(self, test: unittest.TestCase) -> None:
        super().stopTest(test)
        errors, failures, skipped = self.before
        self.conclude(
            test.id(), self.errors[errors:] + self.failures[failures:], self.skipped[skipped:]
        )

    def conclude(self, name: str, faults: list[tuple], skips: list[tuple]) -> None:
        for case, explanation in faults + skips:
            print(f"{case}: {explanation}")
        verdict = " FAILED " if faults else "SKIPPED " if skips else "      OK"
        print(f"[ {verdict} ] {name}")
        self.reported.add(name)


def cases_in(suite: unittest.TestSuite) -> list[unittest.TestCase]:
    nested = (cases_in(item) if isinstance(item, unittest.TestSuite) else [item] for item in suite)
    return [case for cases in nested for case in cases]


def main(source: Path) -> int:
    sys.path.insert(0, str(source.parent))
    suite = unittest.defaultTestLoader.loadTestsFromModule(importlib.import_module(source.stem))
    names = [case.id() for case in cases_in(suite)]
    report = Report()
    suite.run(report)

    # A class's or module's set-up that fails or skips keeps its tests from ever starting.
    faults = [error for error in report.errors if not isinstance(error[0], unittest.TestCase)]
    skips = [skip for skip in report.skipped if not isinstance(skip[0], unittest.TestCase)]
    for case, explanation in faults:
        print(f"{case}: {explanation}")
    for name in names:
        if name not in report.reported:
            print(f"[ RUN      ] {name}")
            print(f"[ {'SKIPPED ' if skips and not faults else ' FAILED '} ] {name}")
    print(f"[==========] {len(names)} test(s) run.")
    return 0 if report.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
