"""When an environment cannot be set up, the error holds the log and advises what to change."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from core.errors import PatchbayError
from sandbox import Result

_NETWORK_FAILURE = re.compile(
    r"dns error|Connection refused|error sending request|invalid peer certificate|certificate verify failed"
    r"|Could not resolve host|no such host|Unknown host|ENOTFOUND|EAI_AGAIN"
)
_NETWORK_ADVICE = "The package index could not be reached. Check the network, and your proxy's variables."
_GENERAL_ADVICE = "Change the install commands, or name an interpreter or an image that is already set up."
_ADVICE_BY_LIMIT = {
    "timeout": "It took too long.",
    "memory": "It needed too much memory.",
    "processes": "It started too many processes.",
}


@dataclass(eq=False)
class SetupFailed(PatchbayError):
    """An environment could not be set up."""

    advice: str
    output: str = ""
    mends: tuple[str, ...] = ()
    """These sentences describe what was tried after the first plan had failed."""

    @classmethod
    def of(cls, result: Result) -> "SetupFailed":
        """Returns the error for a command that has failed."""
        output = result.output.decode(errors="replace")
        if result.ended in _ADVICE_BY_LIMIT:
            return cls(_ADVICE_BY_LIMIT[result.ended], output)
        return cls(_NETWORK_ADVICE if shows_network_failure(output) else _GENERAL_ADVICE, output)

    @property
    def log(self) -> str:
        """Returns the last command's output, and then what was tried."""
        return "\n".join([self.output, *(f"Tried: {mend}" for mend in self.mends)])

    def with_advice(self, advice: str | None) -> "SetupFailed":
        """Returns the error with an ecosystem's more exact advice, unless a limit stopped the command."""
        if advice is None or self.advice in _ADVICE_BY_LIMIT.values():
            return self
        return replace(self, advice=advice)

    def with_mends(self, mends: Sequence[str]) -> "SetupFailed":
        return replace(self, mends=tuple(mends))

    def __str__(self) -> str:
        return f"The environment could not be set up. {self.advice}"

    def __reduce__(self) -> tuple[type["SetupFailed"], tuple[object, ...]]:
        """Lets pickle rebuild the error, which a batch's worker sends back to its coordinator."""
        return type(self), (self.advice, self.output, self.mends)


class ToolMissing(SetupFailed):
    """A program that the project needs is not installed on this machine. The advice names it."""


def shows_network_failure(log: str) -> bool:
    return _NETWORK_FAILURE.search(log) is not None


def advice_by_pattern(advice: Mapping[str, str], log: str) -> str | None:
    """Returns the sentence of the first pattern that the log has. `{0}` in it stands for what the pattern captures."""
    for pattern, sentence in advice.items():
        if match := re.search(pattern, log):
            return sentence.format(*(name for name in match.groups() if name))
    return None
