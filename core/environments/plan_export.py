"""This module writes a plan as the patchbay.toml that states it."""

import json

from core.environments.configuration import Configuration
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.repo.snapshot import Snapshot

CANNOT_BE_STATED = "A patchbay.toml cannot state this plan, since no repository may choose an interpreter by its path."


def plan_as_toml(plan: Plan, snapshot: Snapshot) -> str | None:
    """Returns a patchbay.toml that gives this plan for the snapshot, or None if no such file can."""
    if plan.kind == "off" or (plan.kind != "build" and plan.python):
        return None
    stated = _configuration_of(plan)
    if propose_plan(snapshot, stated=stated).kind != plan.kind:
        return None
    lines = []
    for key, value in stated.model_dump(exclude_defaults=True).items():
        if isinstance(value, str):
            lines.append(f"{key} = {_toml_string(value)}")
        else:
            lines += [f"{key} = [", *(f"    {_toml_string(line)}," for line in value), "]"]
    return "\n".join(lines) + "\n"


def _configuration_of(plan: Plan) -> Configuration:
    if plan.kind == "image":
        return Configuration(image=plan.image, test=plan.command)
    if plan.kind == "python":
        return Configuration(test=plan.command)
    return Configuration(
        language=plan.language,
        toolchain=plan.toolchain,
        python=plan.python,
        install=plan.install or ("true",),  # With no command at all, Patchbay would work out its own.
        test=plan.command,
    )


def _toml_string(text: str) -> str:
    """Quotes a text. Single quotes need no escapes, so they keep a command with double quotes readable."""
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    # TOML's escapes include JSON's. TOML also forbids a bare DEL, and a bare no-break space would be read as a space.
    quoted = json.dumps(text, ensure_ascii=False)
    return quoted.replace("\x7f", "\\u007f").replace("\N{NO-BREAK SPACE}", "\\u00a0")
