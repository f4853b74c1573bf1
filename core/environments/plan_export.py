"""This module writes a plan as the patchbay.toml that states it."""

import json

from core.environments.configuration import CONFIGURATION, parse_configuration
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.errors import InputError
from core.repo.snapshot import Snapshot

CANNOT_BE_STATED = "A patchbay.toml can state a new environment or an image. It cannot choose a program of yours."
_NO_INSTALL = ("true",)
"""With no install command at all, Patchbay would work out its own."""


def plan_as_toml(plan: Plan, snapshot: Snapshot) -> str | None:
    """Returns a patchbay.toml that gives this plan for the snapshot, or None if no such file does."""
    if plan.kind == "build" and not plan.install:
        plan = plan.but(install=_NO_INSTALL)
    text = configuration_text(plan)
    # A version that the project states as a range cannot be written, but is found in the project again.
    for attempt in (text, configuration_text(plan.but(toolchain=""))):
        try:
            read_back = propose_plan(snapshot, stated=parse_configuration(attempt, CONFIGURATION))
        except InputError:
            continue
        if read_back.bare() == plan.bare():
            return attempt
    return None


def configuration_text(plan: Plan) -> str:
    """Returns the keys of patchbay.toml that apply to the plan's kind, with the plan's values."""
    values = {}
    if plan.kind == "build" or plan.language != "Python":
        values["language"] = plan.language
    if plan.kind == "build":
        values["toolchain"] = plan.toolchain
        values["python"] = plan.python
    if plan.kind == "image":
        values["image"] = plan.image
    lines = [f"{key} = {_toml_string(value)}" for key, value in values.items() if value]
    if plan.kind == "build":
        lines += ["install = [", *(f"    {_toml_string(line)}," for line in plan.install), "]"]
    lines.append(f"test = {_toml_string(plan.command)}")
    return "\n".join(lines) + "\n"


def _toml_string(text: str) -> str:
    """Quotes a text. Single quotes need no escapes, so they keep a command with double quotes readable."""
    if '"' in text and "'" not in text and text.isprintable():
        return f"'{text}'"
    escaped = (_escaped(character) for character in text)
    return f'"{"".join(escaped)}"'


def _escaped(character: str) -> str:
    if character.isprintable() or character in "\n\t":
        return json.dumps(character, ensure_ascii=False)[1:-1]
    return f"\\U{ord(character):08x}"
