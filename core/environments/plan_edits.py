"""Converts between a plan and the texts in which a person edits it."""

from collections.abc import Mapping

from core.environments.plan import Plan, PlanKind


def editable_texts(plan: Plan, kind: PlanKind) -> dict[str, str]:
    """Returns the fields that a plan of this kind has, each with the text that it starts from."""
    if kind == "off":
        return {}
    # `python` is a version for a build and a path otherwise, so it does not carry over to another kind.
    python = plan.python if kind == plan.kind else ""
    if kind == "build":
        return {"python": python, "install": "\n".join(plan.install), "command": plan.command}
    if kind == "image":
        return {"image": plan.image, "python": python, "command": plan.command}
    return {"python": python, "command": plan.command}


def plan_changes(plan: Plan, kind: PlanKind, typed: Mapping[str, str]) -> dict[str, object]:
    """Returns the changes that a choice of kind and the typed texts make to the plan, or none if it stays the same.

    A field that is missing from `typed` counts as untouched.
    """
    changes: dict[str, object] = {"kind": kind}
    for name, initial_text in editable_texts(plan, kind).items():
        text = typed.get(name, initial_text)
        # Even an untouched `python` is a change, if the new kind has emptied it.
        if text == initial_text and name != "python":
            continue
        if name == "install":
            changes[name] = tuple(line for line in text.splitlines() if line.strip())
        else:
            changes[name] = text.strip()
    return {} if plan.but(**changes) == plan else changes
