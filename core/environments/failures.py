"""When an environment cannot be set up, the error holds the log and advises what to change."""

import re

from core.errors import PatchbayError
from sandbox import Result
from sandbox.protocol import Ending

_ADVICE_BY_LOG_PATTERN = {
    r"No interpreter found|Failed to download.*python|python-build-standalone": (
        "That version of Python is not installed, and could not be downloaded. Install it, or choose another."
    ),
    r"does not satisfy Python|requires Python|Requires-Python": "The project needs another version of Python.",
    r"dns error|Connection refused|error sending request|certificate": (
        "The package index could not be reached. Check the network, or name an interpreter that is already set up."
    ),
    r"No solution found|not found in the package registry|unsatisfiable": (
        "The requirements cannot all be met. Drop or loosen the one that the log names, or choose another Python."
    ),
    r"gcc|cc1|Python\.h|cargo|rustc|pkg-config|fatal error": (
        "A package must be compiled, and a compiler or a system library is missing. Install it, or use an image."
    ),
    r"build_editable": "The project cannot be installed as editable. Remove -e from the install command.",
}
"""The first pattern that is found in the log gives the advice."""
_GENERAL_ADVICE = "Change the install commands, or name an interpreter or an image that is already set up."
_ADVICE_BY_LIMIT = {
    "timeout": "It took too long.",
    "memory": "It needed too much memory.",
    "processes": "It started too many processes.",
}


class SetupFailed(PatchbayError):
    """A command that sets up an environment has failed. `log` holds its output."""

    def __init__(self, result: Result) -> None:
        self._result = result
        self.log = result.output.decode(errors="replace")
        super().__init__(f"The environment could not be set up. {_advice(result.ended, self.log)}")

    def __reduce__(self) -> tuple[type["SetupFailed"], tuple[Result]]:
        """Lets pickle rebuild the error, which a batch's worker sends back to its coordinator."""
        return SetupFailed, (self._result,)


def _advice(ended: Ending, log: str) -> str:
    if ended in _ADVICE_BY_LIMIT:
        return _ADVICE_BY_LIMIT[ended]
    for pattern, advice in _ADVICE_BY_LOG_PATTERN.items():
        if re.search(pattern, log):
            return advice
    return _GENERAL_ADVICE
