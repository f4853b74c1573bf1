"""This module suggests labels for the built-in scheme `issues`, by plain checks of an issue against its gold patch.

A suggestion is only shown to the annotator. It is never stored as a label.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.bench.annotation.agreement import cohen_kappa, format_kappa
from core.bench.annotation.labels import agreed_values
from core.bench.annotation.schemes import Scheme, built_in_scheme
from core.bench.datasets import Dataset
from core.bench.figures import Table
from core.errors import InputError
from core.localize.clues import find_frames
from core.repo.diffs import FileDiff, read_diff

MIN_LINE_LENGTH = 12
"""A shorter line of code is ignored, because it appears in many texts by chance."""

_TRACEBACK_LINE = re.compile(
    r"""
    ^(?: \s*File\ "[^\n]*\n[^\n]*   # Python prints `File "ops.py", line 6`, and the code on the next line.
       | -+>\ *\d+[^\n]*            # IPython prints `----> 6 return n // 2`.
       | [>E]\ {3}[^\n]*            # Pytest prints `>   return n // 2` and `E   TypeError`.
    )
    """,
    re.MULTILINE | re.VERBOSE,
)
# This matches a line that starts with `>>>`, `In [1]:`, `$ `, or an import statement.
_PROMPT_OR_IMPORT = re.compile(r"^\s*(>>>|In \[\d+\]:|\$ |import \w|from [\w.]+ import )", re.MULTILINE)
# This matches a Markdown fence, or a line that is indented, assigns to a name, or starts a class or a function.
_CODE_BLOCK = re.compile(r"```|^[ \t]{4}|^\t|^\w[\w.]* = |^class \w|^def \w", re.MULTILINE)
_FUNCTION_DEFINITION = re.compile(r"\bdef (\w+)")


@dataclass(frozen=True)
class Suggestion:
    """A Suggestion holds a suggested option of one dimension, and a sentence that gives the reason."""

    value: str
    why: str


@dataclass(frozen=True)
class SuggestionAccuracy:
    """A SuggestionAccuracy tells how one dimension's suggestions compare with the agreed labels."""

    dimension: str
    labelled: int
    suggested: int
    observed: float
    cohen: float | None
    commonest: float
    """This is the agreement that always giving the commonest label would reach, on the same instances."""


def has_suggestions(scheme: Scheme) -> bool:
    return scheme.name == "issues"


def suggestions_for(dataset: Dataset, scheme: Scheme, item: str) -> dict[str, Suggestion]:
    """Returns the suggestions for an item by dimension, or none if the scheme has no checks."""
    if not has_suggestions(scheme):
        return {}
    return suggest_labels(dataset.problem(item).statement, dataset.solution(item).patch)


def suggest_labels(issue: str, gold: bytes) -> dict[str, Suggestion]:
    """Returns a suggestion for each dimension in which a check gives one."""
    try:
        files = read_diff(gold)
    except InputError:
        files = ()
    suggestions = {
        "description quality": _suggest_description_quality(issue),
        "solution in description": _suggest_solution(issue, files),
        "line location": _suggest_line_location(issue, files),
        "function location": _suggest_function_location(issue, gold, files),
        "file location": _suggest_file_location(issue, files),
    }
    return {dimension: suggestion for dimension, suggestion in suggestions.items() if suggestion}


def check_suggestions(dataset: Dataset) -> list[SuggestionAccuracy]:
    """Compares the suggestions for the data set's labelled instances with their agreed labels."""
    scheme = built_in_scheme("issues")
    labels = {item: values for item, values in agreed_values(dataset.home, scheme).items() if item in dataset.summaries}
    suggestions = {
        item: suggest_labels(dataset.problem(item).statement, dataset.summaries[item].gold) for item in labels
    }
    accuracies = []
    for dimension in scheme.dimensions:
        name = dimension.name
        labelled = [item for item in labels if name in labels[item]]
        pairs = [(suggestions[item][name].value, labels[item][name]) for item in labelled if name in suggestions[item]]
        if not pairs:
            continue
        kappa = cohen_kappa(pairs)
        label_counts = Counter(label for _, label in pairs)
        accuracy = SuggestionAccuracy(
            dimension=name,
            labelled=len(labelled),
            suggested=len(pairs),
            observed=kappa.observed,
            cohen=kappa.value,
            commonest=max(label_counts.values()) / len(pairs),
        )
        accuracies.append(accuracy)
    return accuracies


def accuracy_table(accuracies: Sequence[SuggestionAccuracy]) -> Table:
    rows = [
        (
            accuracy.dimension,
            f"{accuracy.suggested:,} of {accuracy.labelled:,}",
            f"{accuracy.observed:.1%}",
            format_kappa(accuracy.cohen),
            f"{accuracy.commonest:.1%}",
        )
        for accuracy in accuracies
    ]
    return Table(("Dimension", "Suggested for", "Agree", "Cohen's kappa", "Always the commonest label"), rows)


def _suggest_description_quality(issue: str) -> Suggestion | None:
    if _PROMPT_OR_IMPORT.search(issue):
        return Suggestion("Contains reproducible example", "The issue has imports, or a session at a prompt.")
    if not _CODE_BLOCK.search(issue):
        return Suggestion("Info in NL", "The issue has no block of code.")
    return None


def _suggest_solution(issue: str, files: Sequence[FileDiff]) -> Suggestion | None:
    issue_code = _normalized_code(issue)
    new_lines = _changed_lines(files, "+") - _changed_lines(files, "-")
    if new_lines and all(line in issue_code for line in new_lines):
        return Suggestion("Exact patch", "Every line that the gold patch adds is in the issue.")
    return None


def _suggest_line_location(issue: str, files: Sequence[FileDiff]) -> Suggestion:
    old_lines = _changed_lines(files, "-")
    traceback_code = _normalized_code("".join(_TRACEBACK_LINE.findall(issue)))
    if any(line in traceback_code for line in old_lines):
        return Suggestion("Stacktrace", "A line that the gold patch changes is in a traceback.")
    issue_code = _normalized_code(issue)
    if any(line in issue_code for line in old_lines):
        return Suggestion("Natural language", "The issue quotes a line that the gold patch changes.")
    return Suggestion("None", "The issue quotes no line that the gold patch changes.")


def _suggest_function_location(issue: str, gold: bytes, files: Sequence[FileDiff]) -> Suggestion:
    functions = _changed_function_names(gold)
    for frame in find_frames(issue, [file.path for file in files]):
        if frame.function in functions:
            return Suggestion("Stacktrace", f"{frame.function} is in a traceback.")
    for function in functions:
        if _names_function(issue, function):
            return Suggestion("Natural language", f"The issue names {function}.")
    return Suggestion("None", "The issue names no function that the gold patch changes.")


def _names_function(issue: str, function: str) -> bool:
    """Tells whether the issue mentions the function. A name that could be an ordinary word must look like code."""
    if "_" in function:
        # The name may follow an underscore, as in `test_read_file`, but not a letter or a digit.
        return bool(re.search(rf"(?<![^\W_]){function}\b", issue))
    # The name must follow a backtick or a dot, or be called.
    return bool(re.search(rf"[`.]{function}\b|\b{function}\(", issue))


def _suggest_file_location(issue: str, files: Sequence[FileDiff]) -> Suggestion:
    paths = [PurePosixPath(file.path) for file in files]
    if frames := find_frames(issue, [str(path) for path in paths]):
        return Suggestion("Stacktrace", f"{frames[0].path} is in a traceback.")
    for path in paths:
        package_and_module = ".".join(path.with_suffix("").parts[-2:])
        if path.name in issue or package_and_module in issue:
            return Suggestion("Natural language", f"The issue names {path.name}.")
    for path in paths:
        if re.search(rf"\b{re.escape(path.stem)}\b", issue, re.IGNORECASE):
            return Suggestion("Keywords", f"The issue has the word “{path.stem}”.")
    return Suggestion("None", "The issue names no file that the gold patch changes.")


def _changed_function_names(gold: bytes) -> list[str]:
    """Returns the last function that the diff shows above each change. Names such as `__init__` are left out."""
    names = []
    current_function = ""
    for line in gold.decode(errors="replace").split("\n"):
        definition = None if line.startswith("+") else _FUNCTION_DEFINITION.search(line)
        if definition:
            current_function = definition[1]
        elif line.startswith(("@@", "diff ")):
            current_function = ""
        if current_function and line.startswith(("+", "-")):
            names.append(current_function)
    return [name for name in dict.fromkeys(names) if not name.startswith("__")]


def _changed_lines(files: Sequence[FileDiff], sign: str) -> set[str]:
    """Returns the normalized lines that the diff adds (`+`) or removes (`-`), without comments and short lines."""
    diff_lines = (line for file in files for hunk in file.hunks for line in hunk)
    texts = (_normalized_code(line.text) for line in diff_lines if line.sign == sign)
    return {text for text in texts if len(text) >= MIN_LINE_LENGTH and not text.startswith("#")}


def _normalized_code(text: str) -> str:
    """Removes all white space and makes all quotes double, so that code matches however it was formatted."""
    return "".join(text.split()).replace("'", '"')
