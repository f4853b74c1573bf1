"""This module runs in the tested project's interpreter. It runs a test that an example has defined."""

import contextlib
import importlib.util
import io
import sys
import tempfile
from pathlib import Path
from typing import Any, Dict, List

_TEST_MODULE = "test_example"
_TEST_FILE_START = """\
import __main__
globals().update({name: value for name, value in vars(__main__).items() if not name.startswith("__")})
"""


def run_test(dotted_name: str, sources_by_name: Dict[str, str]) -> str:
    """Runs `test_half` or `Ops.test_half`. It raises what the test raises, so a skipped test does not pass."""
    import unittest

    name, _, method = dotted_name.partition(".")
    if name not in vars(sys.modules["__main__"]):
        raise NameError("name {!r} is not defined".format(name))
    test = getattr(sys.modules["__main__"], name)
    if isinstance(test, type) and issubclass(test, unittest.TestCase):
        errors = _errors_under_unittest(test(method))
    elif importlib.util.find_spec("pytest") and name in sources_by_name:
        errors = _errors_under_pytest(dotted_name, sources_by_name[name])
    else:
        (getattr(test(), method) if method else test)()
        errors = []
    if errors:
        raise errors[0]
    return "passed"


def _errors_under_unittest(case: Any) -> List[BaseException]:
    import unittest

    errors: List[BaseException] = []

    def add_error(_test: Any, error: Any) -> None:
        if error:
            errors.append(error[1])

    result: Any = unittest.TestResult()
    result.addError = result.addFailure = result.addExpectedFailure = add_error
    result.addSubTest = lambda test, _subtest, error: add_error(test, error)
    result.addSkip = lambda _test, reason: errors.append(unittest.SkipTest(reason))
    unittest.TestSuite([case]).run(result)
    return errors


class _PytestErrors:
    """This pytest plugin notes what the test raises, and whether it ran at all."""

    def __init__(self) -> None:
        self.errors: List[BaseException] = []
        self.has_run = False

    def pytest_runtest_makereport(self, call: Any) -> None:
        self.has_run = self.has_run or call.when == "call"
        if call.excinfo:
            self.errors.append(call.excinfo.value)

    def pytest_exception_interact(self, call: Any) -> None:
        self.errors.append(call.excinfo.value)

    def pytest_internalerror(self, excinfo: Any) -> None:
        self.errors.insert(0, excinfo.value)


def _errors_under_pytest(dotted_name: str, source: str) -> List[BaseException]:
    """The test is defined once more in a file, so that pytest rewrites its assertions."""
    import pytest

    plugin = _PytestErrors()
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        file = Path(folder, _TEST_MODULE + ".py")
        file.write_text(_TEST_FILE_START + source + "\n", encoding="utf-8")
        Path(folder, "pytest.ini").write_text("[pytest]\n", encoding="utf-8")
        test_id = "{}::{}".format(file, dotted_name.replace(".", "::"))
        pytest.main([test_id, "-q", "-p", "no:cacheprovider", "-p", "no:faulthandler"], plugins=[plugin])
    sys.modules.pop(_TEST_MODULE, None)
    if not plugin.has_run and not plugin.errors:
        return [LookupError("pytest did not run {}".format(dotted_name))]
    return plugin.errors
