"""Converts between a plan and the texts in which a person edits it."""

import re
from collections.abc import Mapping

from core.environments.ecosystems import PYTHON, ecosystem_named
from core.environments.plan import Plan, PlanKind
from core.environments.project_files import ProjectFiles
from core.errors import InputError
from core.repo.snapshot import Snapshot

_PYTHON_VERSION = re.compile(r"\d\.\d+(\.\d+)?")


def kinds_for(language: str) -> list[PlanKind]:
    """Returns the kinds of plan that a person can choose for a language. Only Python has an interpreter to name."""
    return ["build", "python", "image", "off"] if language == PYTHON.language else ["build", "image", "off"]


def starting_plan(plan: Plan, language: str, kind: PlanKind, snapshot: Snapshot) -> Plan:
    """Returns the plan that a form starts from, once a person has chosen a language and a kind."""
    if language != plan.language:
        suggested = ecosystem_named(language).propose_build(ProjectFiles(snapshot), "", None)
    elif kind == "build" and plan.kind != "build":
        suggested = ecosystem_named(language).propose_build(ProjectFiles(snapshot), plan.command, None)
    else:
        suggested = plan
    if kind == "build":
        return suggested.but(kind=kind, image="")
    # `python` is a version for a build and a path otherwise, so it does not carry over to another kind.
    python = suggested.python if kind == suggested.kind else ""
    image = plan.image if kind == "image" else ""
    return suggested.but(kind=kind, python=python, image=image, toolchain="", install=())


def editable_texts(plan: Plan) -> dict[str, str]:
    """Returns the fields that a plan of this kind and language has, each with its text."""
    is_python = plan.language == PYTHON.language
    texts = {}
    if plan.kind == "off":
        return {}
    if plan.kind == "image":
        texts["image"] = plan.image
    if is_python:
        texts["python"] = plan.python
    if plan.kind == "build":
        if not is_python:
            texts["toolchain"] = plan.toolchain
        texts["install"] = "\n".join(plan.install)
    return texts | {"command": plan.command}


def plan_changes(plan: Plan, start: Plan, typed: Mapping[str, str]) -> dict[str, object]:
    """Returns the changes to a plan that a form holds, or none if it stays the same.

    The form was filled from `start`. A field that is missing from `typed` counts as untouched.
    """
    changes: dict[str, object] = start.what_is_run()
    for name, initial_text in editable_texts(start).items():
        text = typed.get(name, initial_text)
        if text == initial_text:
            continue
        if name == "install":
            changes[name] = tuple(line for line in text.splitlines() if line.strip())
        else:
            changes[name] = text.strip()
    return {} if plan.but(**changes).bare() == plan.bare() else changes


def check_plan(plan: Plan) -> None:
    """Refuses a plan that a person has left incomplete."""
    ecosystem = ecosystem_named(plan.language)
    if plan.kind == "image" and not plan.image:
        raise InputError("Name an image.")
    if plan.kind == "build" and ecosystem is PYTHON and not _PYTHON_VERSION.fullmatch(plan.python):
        raise InputError("Name a version of Python, such as 3.12.")
    if not plan.command.strip():
        raise InputError("Name a test command.")
