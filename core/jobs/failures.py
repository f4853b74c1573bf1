"""Why a job failed: a code for the pages and commands to decide by, and a message for the user."""

import logging
from dataclasses import dataclass
from typing import Literal

from core.environments.failures import SetupFailed
from core.environments.sandboxes import NoIsolation
from core.errors import InputError, PatchbayError
from core.home import Home
from core.llm.budget import BudgetExceeded, TotalExceeded
from core.llm.model import ModelError, PromptTooLong
from core.records import storable
from sandbox import SandboxError

FailureCode = Literal[
    "environment",
    "no_isolation",
    "sandbox",
    "budget",
    "total_budget",
    "prompt_too_long",
    "model",
    "halted",
    "input",
    "system",
    "other",
    "bug",
    "died",
]
_log = logging.getLogger("patchbay")


class Halted(PatchbayError):
    """A job of many parts has stopped early, because the remaining parts would fail too. Its results so far hold."""


_CODES: dict[type[Exception], FailureCode] = {
    # A subclass comes before its base, since the first match counts.
    SetupFailed: "environment",
    NoIsolation: "no_isolation",
    SandboxError: "sandbox",
    BudgetExceeded: "budget",
    TotalExceeded: "total_budget",
    PromptTooLong: "prompt_too_long",
    ModelError: "model",
    Halted: "halted",
    InputError: "input",
    OSError: "system",
    PatchbayError: "other",
}


@dataclass(frozen=True)
class Failure:
    code: FailureCode
    message: str
    log: str = ""
    """The output of an environment's build that failed."""


def failure_from(home: Home, error: Exception) -> Failure:
    """Describes an error. One that Patchbay does not expect is a bug, and its traceback is logged."""
    for error_type, code in _CODES.items():
        if isinstance(error, error_type):
            build_log = error.log if isinstance(error, SetupFailed) else ""
            return Failure(code, storable(str(error)), build_log)
    _log.error("A job failed", exc_info=error)
    return Failure("bug", f"Patchbay has a bug here ({type(error).__name__}). Its log is in {home.path}.")
