"""A sandbox runs other people's code. To add a back end, write its file and list it in `SANDBOXES`."""

from collections.abc import Callable

from sandbox.bubblewrap import Bubblewrap
from sandbox.docker import Docker
from sandbox.local import Local
from sandbox.protocol import Command, Limits, Result, Sandbox, SandboxError

SANDBOXES: dict[str, Callable[[], Sandbox]] = {"bubblewrap": Bubblewrap, "docker": Docker, "local": Local}


def choose_sandbox(name: str = "auto") -> Sandbox:
    """Returns the back end of this name, or raises SandboxError if it does not work on this machine.

    `auto` is the first isolated back end that works. It is never `local`, which needs the user's consent.
    """
    if name == "auto":
        return _first_isolated_sandbox()
    if name not in SANDBOXES:
        raise SandboxError(f"There is no sandbox “{name}”. Choose auto, {', '.join(SANDBOXES)}.")
    sandbox = SANDBOXES[name]()
    problem = sandbox.problem()
    if problem is not None:
        raise SandboxError(f"The {name} sandbox does not work here: {problem}.")
    return sandbox


def _first_isolated_sandbox() -> Sandbox:
    problems = []
    for make_sandbox in SANDBOXES.values():
        sandbox = make_sandbox()
        if not sandbox.isolated:
            continue
        problem = sandbox.problem()
        if problem is None:
            return sandbox
        problems.append(problem)
    raise SandboxError(f"No isolated sandbox works here: {'; '.join(problems)}.")


__all__ = ["Command", "Limits", "Result", "Sandbox", "SandboxError", "choose_sandbox"]
