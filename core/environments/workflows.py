"""This module reads a project's GitHub workflows, which state the versions and commands that are known to work."""

import re
from dataclasses import dataclass
from typing import Any

from core.environments.project_files import ProjectFiles
from core.errors import InputError
from core.formats.yaml_files import read_yaml

_WORKFLOW_FILE = re.compile(r"\.github/workflows/[^/]+\.ya?ml")
_REFERENCE = re.compile(r"\$\{\{\s*(?P<context>matrix|env)\.(?P<name>[\w-]+)\s*\}\}")
"""This matches a value such as `${{ matrix.python-version }}`."""


@dataclass(frozen=True)
class WorkflowJob:
    """A WorkflowJob holds one job of a workflow. Expressions such as `${{ secrets.KEY }}` stay as they are written."""

    path: str
    commands: tuple[str, ...]
    """These are the lines of shell in its steps."""
    variables: dict[str, str]
    """The workflow, the job or one of its steps sets these."""
    services: tuple[str, ...]
    inputs: dict[str, tuple[str, ...]]
    """These are the values that its steps give to actions, such as each `python-version` of its matrix."""


def workflow_jobs(files: ProjectFiles) -> list[WorkflowJob]:
    """Returns the jobs of all workflows. A workflow that cannot be read is skipped."""
    jobs = []
    for path in sorted(path for path in files.snapshot.entries if _WORKFLOW_FILE.fullmatch(path)):
        try:
            workflow = read_yaml(files.snapshot.read(path) or b"", path)
        except InputError:
            continue
        jobs += [_read_job(path, workflow, _mapping(job)) for job in _mapping(workflow.get("jobs")).values()]
    return jobs


def jobs_running(files: ProjectFiles, programs: re.Pattern[str]) -> list[WorkflowJob]:
    """Returns the jobs in which some command matches the pattern."""
    return [job for job in workflow_jobs(files) if any(programs.search(command) for command in job.commands)]


def _read_job(path: str, workflow: dict[str, Any], job: dict[str, Any]) -> WorkflowJob:
    steps = [_mapping(step) for step in _items(job.get("steps"))]
    variables: dict[str, str] = {}
    for owner in (workflow, job, *steps):
        variables |= {str(name): str(value) for name, value in _mapping(owner.get("env")).items()}
    matrix = _mapping(_mapping(job.get("strategy")).get("matrix"))
    commands = []
    inputs: dict[str, tuple[str, ...]] = {}
    for step in steps:
        script = str(step.get("run", "")).replace("\\\n", " ")
        commands += [line.strip() for line in script.splitlines() if line.strip()]
        for name, value in _mapping(step.get("with")).items():
            inputs[name] = (*inputs.get(name, ()), *_values_of(str(value), matrix, variables))
    return WorkflowJob(path, tuple(commands), variables, tuple(_mapping(job.get("services"))), inputs)


def _values_of(text: str, matrix: dict[str, Any], variables: dict[str, str]) -> list[str]:
    """Returns every value that an input takes, if it refers to the matrix or to a variable."""
    reference = _REFERENCE.fullmatch(text)
    if reference is None:
        return [text]
    name = reference["name"]
    if reference["context"] == "env":
        return [variables[name]] if name in variables else []
    included = [_mapping(combination).get(name) for combination in _items(matrix.get("include"))]
    return [str(value) for value in [*_items(matrix.get(name)), *included] if value is not None]


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
