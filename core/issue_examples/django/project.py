"""This module makes statements that use Django run alone: their script becomes the one app of a small project."""

import ast
import re
import sys
from functools import cache
from pathlib import Path

from core.issue_examples.claim_comments import script_of
from core.issue_examples.django import observing
from core.issue_examples.django.commands import management_commands
from core.issue_examples.django.fragments import in_order_of_use, join_fragments
from core.issue_examples.django.guesses import without_claims_on_guesses
from core.issue_examples.django.host import Host, imports_of_models
from core.issue_examples.django.missing_models import missing_models
from core.issue_examples.django.names import IMPORTS
from core.issue_examples.django.rows import with_missing_values, with_tables, writes_rows
from core.issue_examples.django.settings import app_label, start_of_django, with_settings_applied
from core.issue_examples.django.steps import ParsedStep, defined_names, read_steps, undefined_names
from core.issue_examples.django.suite_models import models_from_suite
from core.issue_examples.django.unknown_names import without_unknown_names
from core.issue_examples.example import IssueExample, Step
from core.issue_examples.project_names import ProjectNames, project_names
from core.issue_examples.python_imports import completion_of, imported_modules
from core.issue_examples.python_tests import calls_of_tests
from core.repo.snapshot import Snapshot
from core.wording import list_first_few

_OTHER_DATABASE = re.compile(r"postgres|mysql|mariadb|oracle", re.I)
_NAMES_OF_THE_START = ("django", "settings", "AppConfig", "ExampleApp")
_INSTALLED_WITH_DJANGO = ("django", "asgiref", "sqlparse", "pytz")


def in_django_project(steps: list[ParsedStep], issue_text: str, snapshot: Snapshot, host: Host) -> IssueExample | None:
    """Returns None if nothing is left that uses Django or the repository's code."""
    project = project_names(snapshot)
    label = app_label(issue_text, host)
    imports = IMPORTS if host.is_django else IMPORTS | imports_of_models(snapshot)
    packages = {*_INSTALLED_WITH_DJANGO, *project.packages, *sys.stdlib_module_names} - {"test", "tests"}
    future_imports = [step for step in steps if step.code.startswith("from __future__ ")]

    steps = join_fragments([step for step in steps if step not in future_imports], label, packages)
    steps = observing.with_code_from_prose(steps, issue_text)
    steps += [ParsedStep(call) for step in steps for call in calls_of_tests(step.node, always_with_runner=False)]
    models = _models_not_shown(steps, set(imports), issue_text, snapshot)
    all_steps = with_missing_values(in_order_of_use([*models, *steps]))
    guesses = [step for step in all_steps if step not in steps]

    unknown = set(completion_of(_code_of(all_steps), project).unknown) - {*imports, *_NAMES_OF_THE_START}
    steps, changed = without_unknown_names(all_steps, unknown, set(imports), packages if host.is_django else None)
    own_steps = [step for step in steps if step not in guesses]
    if all(step.is_import or isinstance(step.node, ast.FunctionDef) for step in own_steps):
        return None
    is_incomplete = len(steps) < len(all_steps)
    guessed_names = defined_names(step for step in guesses if not step.is_import) - {"self"}
    may_need_other_database = bool(_OTHER_DATABASE.search(issue_text))
    rows_are_guessed = is_incomplete or not writes_rows(steps) or may_need_other_database
    only_declares = not any(isinstance(step.node, (ast.Expr, ast.Assert, ast.With, ast.For)) for step in own_steps)
    steps = without_claims_on_guesses(steps, guessed_names | changed, rows_are_guessed)

    steps = _with_missing_names(_put_to_use(steps, issue_text), imports, project)
    if not any(module.startswith("django") or project.owns(module) for module in imported_modules(_code_of(steps))):
        return None
    steps = [*future_imports, *start_of_django(steps, host, label), *_with_translation_restored(steps)]
    return IssueExample(
        script=_script_of(steps),
        is_guessed=only_declares or is_incomplete or may_need_other_database or bool(guessed_names or changed),
        notes=_notes(label, guessed_names, unknown, is_incomplete),
    )


def _models_not_shown(
    steps: list[ParsedStep], importable: set[str], issue_text: str, snapshot: Snapshot
) -> list[ParsedStep]:
    models = missing_models(steps, importable)
    copied = models_from_suite(steps, defined_names(models), issue_text, snapshot)
    return [*copied, *missing_models([*copied, *steps], importable)] if copied else models


def _put_to_use(steps: list[ParsedStep], issue_text: str) -> list[ParsedStep]:
    steps = observing.with_queries_shown(steps)
    steps = with_settings_applied(steps, issue_text)
    steps = with_tables(steps)
    steps = observing.with_migrations_shown(steps, issue_text)
    return observing.with_declarations_used(steps, issue_text) + management_commands(issue_text)


def _notes(label: str, guessed: set[str], unknown: set[str], is_incomplete: bool) -> tuple[str, ...]:
    notes = [
        f"The script starts Django with a database in memory, and is itself the app `{label}`. "
        "Statements are added that make tables and rows, and that show queries, forms, migrations and checks."
    ]
    if guessed:
        notes.append(f"These are guessed, since the issue does not show them: {list_first_few(sorted(guessed))}.")
    if unknown:
        notes.append(f"Nothing defines {list_first_few(sorted(unknown))}.")
    if unknown or is_incomplete:
        notes.append("Code that needs an unknown name or package is left out.")
    return tuple(notes)


def _with_missing_names(steps: list[ParsedStep], imports: dict[str, str], project: ProjectNames) -> list[ParsedStep]:
    """Puts the missing imports first, and then the functions that the added statements call."""
    functions = [_functions()[name] for name in undefined_names(steps) if name in _functions()]
    missing = {*undefined_names(steps), *undefined_names(functions)}
    start = sorted(imports[name] for name in missing if name in imports)
    start += completion_of("\n".join([*start, _code_of([*functions, *steps])]), project).statements
    if any("sql_since_reset" in function.defined for function in functions):
        start.append("connection.force_debug_cursor = True")
    return [*map(ParsedStep, start), *functions, *steps]


def _with_translation_restored(steps: list[ParsedStep]) -> list[ParsedStep]:
    """As in a REPL, `_` takes each value that is shown. So its import is repeated where it is needed again."""
    result = []
    imported = None
    is_overwritten = False
    for step in steps:
        if step.is_import and "_" in step.defined:
            imported = step
        elif imported and is_overwritten and "_" in step.used:
            result.append(imported)
        is_overwritten = isinstance(step.node, ast.Expr) or (is_overwritten and "_" not in step.used | step.defined)
        result.append(step)
    return result


def _code_of(steps: list[ParsedStep]) -> str:
    return "\n".join(step.code for step in steps)


def _script_of(steps: list[ParsedStep]) -> str:
    """An empty line stands before and after each definition."""
    parts = []
    follows_definition = False
    for step in steps:
        if step.is_definition or follows_definition:
            parts.append("\n")
        parts.append(script_of([Step(step.code, step.reported, step.expected)]))
        follows_definition = step.is_definition
    return "".join(parts)


@cache
def _functions() -> dict[str, ParsedStep]:
    source = (Path(__file__).parent / "functions.py.txt").read_text(encoding="utf-8")
    return {name: step for step in read_steps(source) for name in step.defined}
