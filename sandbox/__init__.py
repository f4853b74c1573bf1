"""Where other people's code runs. To add a back end, write its file and list it in `SANDBOXES`."""

from sandbox.bubblewrap import Bubblewrap
from sandbox.local import Local
from sandbox.protocol import Command, Result, Sandbox, SandboxError

SANDBOXES: dict[str, Sandbox] = {sandbox.name: sandbox for sandbox in (Bubblewrap(), Local())}


def choose_sandbox(name: str = "auto") -> Sandbox:
    """`auto` is the first isolated back end that works. It is never `local`, which takes the user's consent."""
    if name != "auto" and name not in SANDBOXES:
        raise SandboxError(f"There is no sandbox “{name}”. Choose auto, {', '.join(SANDBOXES)}.")
    problems = []
    for sandbox in SANDBOXES.values():
        if sandbox.name == name or (name == "auto" and sandbox.isolated):
            if (problem := sandbox.problem()) is None:
                return sandbox
            problems.append(problem)
    raise SandboxError(f"No isolated sandbox works here: {'; '.join(problems)}.")


__all__ = ["Command", "Result", "Sandbox", "SandboxError", "choose_sandbox"]
