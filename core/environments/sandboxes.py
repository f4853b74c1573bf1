"""Choosing the sandbox in which a job runs code, and asking for consent where none isolates."""

from collections.abc import Callable

from core.server.policy import current_policy
from sandbox import Sandbox, SandboxError, choose_sandbox

HOW_TO_CONSENT = "To run the tests without isolation, choose the local sandbox."
HOW_TO_MEND = "`patchbay doctor` gives the remedy."


class NoIsolation(SandboxError):
    """No isolating sandbox works here. The user may consent to running the code without one."""


def sandbox_for(wanted: str, runs_only_bundled_code: Callable[[], bool] = lambda: False) -> Sandbox:
    """Returns the wanted sandbox. A bundled example's own code needs no isolation, and so no consent."""
    try:
        return choose_sandbox(wanted)
    except SandboxError as error:
        if current_policy():
            raise  # The users of a shared server cannot consent.
        if wanted == "auto" and runs_only_bundled_code():
            return choose_sandbox("local")
        raise NoIsolation(f"{error} {HOW_TO_MEND} {HOW_TO_CONSENT}") from error
