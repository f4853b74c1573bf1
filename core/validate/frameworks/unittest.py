"""This framework is Python's unittest, whose runner the probe hooks into at start-up."""

import re

from core.validate.frameworks.probed import ProbedFramework

_UNITTEST = re.compile(r"-m\s*unittest\b")


class Unittest(ProbedFramework):
    """Only the probe's report is believed, and never the exit code alone."""

    can_select_tests = True

    def recognises(self, command: str) -> bool:
        return _UNITTEST.search(command) is not None
