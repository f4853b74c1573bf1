"""This module works out what a Python project's tests need, from its extras, groups, requirements files and recipes."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from core.environments.project_files import ProjectFiles
from core.environments.python.poetry import poetry_groups, requirements_in
from core.environments.python.recipes import Recipe, strings_in
from core.environments.python.stated_installs import Needs, needs_stated_in, package_name

# A purpose is a pattern for the name of an extra, a dependency group or a requirements file.
FOR_TESTS = re.compile(r"((unit|dev)[-_]?)?(py)?test(s|ing)?", re.I)
FOR_DEVELOPMENT = re.compile(r"dev(el(op(ment)?)?)?|local", re.I)
_REQUIREMENTS_FILE = re.compile(r"(?:requirements[-_./](?P<suffix>\w+)|(?P<prefix>\w+)[-_./]requirements)\.txt")
"""This matches a path such as `requirements/tests.txt` or `dev-requirements.txt`."""
_QUOTED_KEY = re.compile(r"[\"']([\w-]+)[\"']\s*[:\]]")
"""This finds `test` in `{"test": [...]}` and in `extras["test"]`."""
_TOOL_FOR_CI = re.compile(
    r"pip|wheel|build|twine|uv|poetry.*|pdm|hatch|pipenv|flit|virtualenv|(tox|nox|flake8|sphinx).*|pre-commit"
    r"|coveralls|codecov|ruff|black|isort|mypy|pylint|pycodestyle|pytest-github-actions.*"
)
"""A recipe installs these packages for its other steps."""


class Declarations:
    """Declarations holds the named lists of requirements that a project has: its extras, groups and files."""

    def __init__(self, files: ProjectFiles) -> None:
        self._files = files

    @cached_property
    def extras(self) -> dict[str, list[str]]:
        """setup.py is searched and not run, so it may give other names too, and gives no requirements."""
        files = self._files
        setup_py = files.text("setup.py")
        # The extras may be in a variable above the call of `setup`, so the whole file is searched.
        keys_in_setup_py = _QUOTED_KEY.findall(setup_py) if "extras_require" in setup_py else []
        in_setup_cfg = files.ini_section("setup.cfg", "options.extras_require")
        return {
            **{name: [] for name in keys_in_setup_py},
            **{name: text.splitlines() for name, text in in_setup_cfg.items()},
            **_lists_in(files.pyproject_table("tool", "setuptools", "dynamic", "optional-dependencies")),
            **_lists_in(files.pyproject_table("tool", "flit", "metadata", "requires-extra")),
            **_lists_in(files.pyproject_table("tool", "poetry", "extras")),
            **_lists_in(files.pyproject_table("project", "optional-dependencies")),
        }

    @cached_property
    def standard_groups(self) -> dict[str, list[str]]:
        return _lists_in(self._files.pyproject_table("dependency-groups"))

    @cached_property
    def tool_groups(self) -> dict[str, list[str]]:
        """These groups are in the tables of Poetry, PDM, uv, Rye or Pipenv, which `uv pip install` does not read."""
        files = self._files
        groups = poetry_groups(files) | _lists_in(files.pyproject_table("tool", "pdm", "dev-dependencies"))
        for_development = [
            *strings_in(files.pyproject_table("tool", "uv").get("dev-dependencies")),
            *strings_in(files.pyproject_table("tool", "rye").get("dev-dependencies")),
            *requirements_in(files.toml_table("Pipfile", "dev-packages")),
        ]
        if for_development:
            groups["dev"] = [*groups.get("dev", ()), *for_development]
        return groups

    @property
    def groups(self) -> dict[str, list[str]]:
        return self.tool_groups | self.standard_groups

    def named_for(self, purpose: re.Pattern[str]) -> Needs:
        """Returns the extras, groups and requirements files whose names state this purpose."""
        matches = [_REQUIREMENTS_FILE.fullmatch(path) for path in sorted(self._files.paths)]
        return Needs(
            extras=sorted(name for name in self.extras if purpose.fullmatch(name)),
            groups=sorted(name for name in self.groups if purpose.fullmatch(name)),
            files=[match[0] for match in matches if match and purpose.fullmatch(match["suffix"] or match["prefix"])],
        )

    def holding_pytest(self) -> Needs:
        """Returns the first group or extra that lists pytest, whatever its name."""
        for name, requirements in self.groups.items():
            if "pytest" in map(package_name, requirements):
                return Needs(groups=[name])
        for name, requirements in self.extras.items():
            if "pytest" in map(package_name, requirements):
                return Needs(extras=[name])
        return Needs()

    def stated_in(self, recipe: Recipe) -> Needs:
        """Returns what a recipe installs, as far as the project has it, and without the tools for other steps."""
        stated = needs_stated_in(recipe, self._listed_extras(), list(self.groups))
        own_name = package_name(str(self._files.pyproject_table("project").get("name", "")))
        return Needs(
            # PDM's option `-G` names both extras and groups.
            extras=[
                *(name for name in stated.extras if name in self.extras or "setup.py" in self._files.paths),
                *(name for name in stated.groups if name in self.extras and name not in self.groups),
            ],
            groups=[name for name in stated.groups if name in self.groups],
            files=[path for path in stated.files if path in self._files.paths and path.endswith((".txt", ".in"))],
            packages=[
                package
                for package in stated.packages
                if package_name(package) != own_name and not _TOOL_FOR_CI.fullmatch(package_name(package))
            ],
        )

    def mentions(self, needs: Needs, package: str) -> bool:
        """Returns whether a package is listed in what `needs` names, or in the project's main requirements."""
        texts = [
            *needs.packages,
            *(line for name in needs.extras for line in self.extras.get(name, ())),
            *(line for name in needs.groups for line in self.groups[name]),
            *(self._files.text(path) for path in (*needs.files, "requirements.txt")),
            *strings_in(self._files.pyproject_table("project").get("dependencies")),
            *self._files.pyproject_table("tool", "poetry", "dependencies"),
            *self._files.toml_table("Pipfile", "packages"),
        ]
        return any(re.search(rf"^{re.escape(package)}\b", text.replace("_", "-"), re.M | re.I) for text in texts)

    def _listed_extras(self) -> list[str]:
        return [name for name, requirements in self.extras.items() if requirements]


def find_needs(declared: Declarations, workflow: Recipe | None, tool: Recipe | None) -> Needs:
    """Returns what is named for tests, and what CI's `workflow` and a `tool` such as tox install.

    If that is nothing, or only some single packages in the workflow, what is named for development is added.
    """
    needs = _with_reasons(declared.named_for(FOR_TESTS))
    for recipe in filter(None, (workflow, tool)):
        stated = declared.stated_in(recipe)
        if needs | stated != needs:
            needs |= replace(stated, reasons=[f"What the tests need is read from {recipe.source}."])
    if not (needs.extras or needs.groups or needs.files or tool):
        needs |= _with_reasons(declared.named_for(FOR_DEVELOPMENT))
    if not declared.mentions(needs, "pytest"):
        needs |= _with_reasons(declared.holding_pytest())
    return needs


def _with_reasons(needs: Needs) -> Needs:
    reasons = [
        *(f"The project has the dependency group “{group}”." for group in needs.groups),
        *(f"There is a {path}." for path in needs.files),
        *(f"The package has the extra “{extra}”." for extra in needs.extras),
    ]
    return replace(needs, reasons=reasons)


def _lists_in(table: Mapping[str, object]) -> dict[str, list[str]]:
    return {name: strings_in(value) for name, value in table.items()}
