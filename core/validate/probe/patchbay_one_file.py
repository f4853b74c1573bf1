"""This program runs one file's tests, with pytest or else unittest. With `--script`, the file itself is the test."""

import importlib.util
import runpy
import sys
import unittest
from pathlib import Path


def main(path: str, script: bool) -> int:
    if not script and importlib.util.find_spec("pytest"):
        import pytest

        return int(pytest.main([path]))

    def whole_script() -> None:
        try:
            runpy.run_path(path, run_name="__main__")
        except SystemExit as ended:
            assert not ended.code, "The script exits with {}".format(ended.code)

    sys.argv = [path]
    sys.path[0] = str(Path(path).resolve().parent)
    namespace = {"test": whole_script} if script else runpy.run_path(path, run_name=Path(path).stem)
    suite = unittest.TestSuite()
    for name, value in namespace.items():
        if isinstance(value, type) and issubclass(value, unittest.TestCase):
            suite.addTests(unittest.defaultTestLoader.loadTestsFromTestCase(value))
        elif name.startswith("test") and callable(value):
            suite.addTest(unittest.FunctionTestCase(value))
    return 0 if unittest.TextTestRunner().run(suite).wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], "--script" in sys.argv))
