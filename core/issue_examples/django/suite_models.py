"""Contributors often use the models of the project's own tests, and do not show them. This module copies those."""

import re

from core.issue_examples.django.classes import related_models
from core.issue_examples.django.queries import Queries
from core.issue_examples.django.steps import ParsedStep, defined_names, read_steps
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot

MAX_COPIED_STATEMENTS = 16
MIN_NAMED_FIELDS = 2
"""With fewer fields to compare, a model of the same name fits only if the issue names its folder."""


def models_from_suite(
    steps: list[ParsedStep], missing: set[str], issue_text: str, snapshot: Snapshot
) -> list[ParsedStep]:
    """Returns the models from the one file that has them all, with every field that the code names, or else nothing."""
    queries = Queries(steps)
    wanted = {model for model, _ in queries.calls()} & missing
    if not wanted:
        return []
    uses = [use for model in wanted for use in queries.field_uses(model)]
    fields = {use.path[0].removesuffix("_id") for use in uses} - {"id", "pk"}
    paths = [path for path in snapshot.files if is_test(path) and path.endswith("/models.py")]
    candidates = []
    for path, data in snapshot.contents(paths):
        text = data.decode(errors="replace")
        is_named = re.search(rf"\b{re.escape(path.split('/')[-2])}[./](test|models)", issue_text) is not None
        has_models = all(f"\nclass {model}(" in text for model in wanted)
        if not has_models or not (is_named or len(fields) >= MIN_NAMED_FIELDS):
            continue
        copied = _with_dependencies(wanted, text)
        words = set(re.findall(r"\w+", "\n".join(step.code for step in copied).lower()))
        if copied and fields <= words and not defined_names(copied) & defined_names(steps) - {"models"}:
            candidates.append((not is_named, len(copied), path, copied))
    return min(candidates)[-1] if candidates else []


def _with_dependencies(names: set[str], source: str) -> list[ParsedStep]:
    """Returns nothing if the models need too much else, or another file of the tests."""
    try:
        steps = read_steps(source)
    except SyntaxError:
        return []
    needed: list[ParsedStep] = []
    while more := [step for step in steps if step.defined & names and step not in needed]:
        needed += more
        names = names | {name for step in more for name in (*step.used, *related_models(step))}
    if len(needed) > MAX_COPIED_STATEMENTS or any(step.code.startswith("from .") for step in needed):
        return []
    return [step for step in steps if step in needed]
