"""Where other people's code runs. To add a back end, write its file and list it in `SANDBOXES`."""

from collections.abc import Callable

from sandbox.bubblewrap import Bubblewrap
from sandbox.docker import Docker
from sandbox.local import Local
from sandbox.protocol import Command, Limits, Result, Sandbox, SandboxError

SANDBOXES: dict[str, Callable[[], Sandbox]] = {"bubblewrap": Bubblewrap, "docker": Docker, "local": Local}


def choose_sandbox(name: str = "auto") -> Sandbox:
    """`auto` is the first isolated back end that works. It is never `local`, which takes the user's consent."""
    if name != "auto" and name not in SANDBOXES:
        raise SandboxError(f"There is no sandbox “{name}”. Choose auto, {', '.join(SANDBOXES)}.")
    problems = []
    for sandbox in (make() for make in SANDBOXES.values()):
        if sandbox.name == name or (name == "auto" and sandbox.isolated):
            if (problem := sandbox.problem()) is None:
                return sandbox
            problems.append(problem)
    what = "No isolated sandbox works" if name == "auto" else f"The {name} sandbox does not work"
    raise SandboxError(f"{what} here: {'; '.join(problems)}.")


__all__ = ["Command", "Limits", "Result", "Sandbox", "SandboxError", "choose_sandbox"]
