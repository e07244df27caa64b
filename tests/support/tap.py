"""usage: python3 -m support.tap FILE.py [PART OF A TEST'S NAME]

Runs the unittest cases of one file, with a line of "ok" or "not ok" for each.
"""

import importlib.util
import sys
import unittest


class Report(unittest.TestResult):
    def addSuccess(self, test):
        print(f"ok {test.id()}", flush=True)

    def addSkip(self, test, reason):
        print(f"ok {test.id()} # SKIP {reason}", flush=True)


def main() -> int:
    spec = importlib.util.spec_from_file_location("cases", sys.argv[1])
    module = sys.modules["cases"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    loader, report = unittest.TestLoader(), Report()
    loader.testNamePatterns = [f"*{part}*" for part in sys.argv[2:]] or None
    loader.loadTestsFromModule(module).run(report)
    for test, why in report.errors + report.failures:
        print(f"not ok {test.id()}\n{why}")
    return int(not report.wasSuccessful())


if __name__ == "__main__":
    sys.exit(main())
