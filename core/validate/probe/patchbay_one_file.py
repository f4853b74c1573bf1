"""Runs the tests of one file: with pytest where the project has it, and otherwise with unittest."""

import importlib.util
import runpy
import sys
import unittest
from pathlib import Path


def main(path: str) -> int:
    if importlib.util.find_spec("pytest"):
        import pytest

        return int(pytest.main([path]))
    sys.path.insert(0, str(Path(path).parent))
    suite = unittest.TestSuite()
    for name, value in runpy.run_path(path, run_name=Path(path).stem).items():
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            suite.addTests(unittest.defaultTestLoader.loadTestsFromTestCase(value))
        elif name.startswith("test") and callable(value):
            suite.addTest(unittest.FunctionTestCase(value))
    return 0 if unittest.TextTestRunner().run(suite).wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
