"""A set-up that failed: its log, and what to change."""

import re

from core.errors import PatchbayError
from sandbox import Result

_ADVICE = {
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
    r"": "Change the install commands, or name an interpreter or an image that is already set up.",
}
_LIMITS = {
    "timeout": "It took too long.",
    "memory": "It needed too much memory.",
    "processes": "It started too many processes.",
}


class SetupFailed(PatchbayError):
    def __init__(self, result: Result) -> None:
        self._result = result
        self.log = result.output.decode(errors="replace")
        advice = next(words for pattern, words in _ADVICE.items() if re.search(pattern, self.log))
        super().__init__(f"The environment could not be set up. {_LIMITS.get(result.ended, advice)}")

    def __reduce__(self) -> tuple[type["SetupFailed"], tuple[Result]]:
        """It travels back from a batch's worker."""
        return SetupFailed, (self._result,)
