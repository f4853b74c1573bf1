"""This module translates the requirements in Poetry's tables, and in a Pipfile, to the standard form."""

import re
from typing import Any

from core.environments.project_files import ProjectFiles
from core.environments.python.recipes import strings_in

_CONSTRAINT = re.compile(r"(?P<operator>\^|~=|~|[<>=!]=?)?\s*(?P<version>\d[\w.*+]*)")


def poetry_groups(files: ProjectFiles) -> dict[str, list[str]]:
    """Returns the requirements of each of Poetry's dependency groups, apart from the main one."""
    groups = {
        name: requirements_in(files.pyproject_table("tool", "poetry", "group", name, "dependencies"))
        for name in files.pyproject_table("tool", "poetry", "group")
    }
    if old_style := requirements_in(files.pyproject_table("tool", "poetry", "dev-dependencies")):
        groups["dev"] = [*old_style, *groups.get("dev", ())]
    return groups


def requirements_in(table: dict[str, Any]) -> list[str]:
    """Returns the requirements of a table that maps names to constraints. Only those from an index are among them."""
    requirements = []
    for name, stated in table.items():
        details = stated if isinstance(stated, dict) else {"version": stated}
        if name == "python" or details.get("optional") or not {"path", "git", "url", "file"}.isdisjoint(details):
            continue
        extras = ",".join(strings_in(details.get("extras")))
        requirement = f"{name}[{extras}]" if extras else name
        if isinstance(details.get("version"), str):
            requirement += specifiers_of(details["version"])
        markers = _markers_of(details)
        requirements.append(f"{requirement}; {markers}" if markers else requirement)
    return requirements


def specifiers_of(constraint: str) -> str:
    """Returns `>=1.2,<2` for `^1.2`. The standard form has no alternatives, so of those the last is taken."""
    specifiers = []
    for match in _CONSTRAINT.finditer(constraint.rpartition("|")[2]):
        operator = match["operator"] or "="
        version = match["version"]
        if operator in ("^", "~"):
            specifiers += [f">={version}", f"<{_upper_bound(operator, version)}"]
        else:
            specifiers.append(f"=={version}" if operator == "=" else operator + version)
    return ",".join(specifiers)


def _upper_bound(operator: str, version: str) -> str:
    """A caret keeps the numbers up to the first that is not zero. A tilde keeps the first two."""
    numbers = [int(number) for number in re.findall(r"(?:^|\.)(\d{1,20})", version)]
    if operator == "~":
        kept = numbers[:2]
    else:
        first_not_zero = next((place for place, number in enumerate(numbers) if number), len(numbers))
        kept = numbers[: first_not_zero + 1]
    return ".".join(str(number) for number in [*kept[:-1], kept[-1] + 1])


def _markers_of(details: dict[str, Any]) -> str:
    markers = [f"({marker})" for marker in strings_in(details.get("markers"))]
    markers += [f"sys_platform == '{platform}'" for platform in strings_in(details.get("platform"))]
    for constraint in strings_in(details.get("python")):
        for match in _CONSTRAINT.finditer(specifiers_of(constraint)):
            markers.append(f"python_version {match['operator']} '{match['version']}'")
    return " and ".join(markers)
