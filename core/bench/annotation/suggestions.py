"""What plain checks of an issue against its gold patch suggest. A suggestion is never stored as a label."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.bench.annotation.agreement import cohen, kappa_in_words
from core.bench.annotation.labels import agreed_values
from core.bench.annotation.schemes import built_in
from core.bench.datasets import Dataset
from core.bench.figures import Table
from core.errors import InputError
from core.localize.clues import find_frames
from core.repo.diffs import FileDiff, read_diff

TELLING_LINE = 12
"""A shorter line of code is in many texts by chance."""
_TRACEBACK = re.compile(r'^(?:\s*File "[^\n]*\n[^\n]*|-+> *\d+[^\n]*|[>E] {3}[^\n]*)', re.M)
_SESSION = re.compile(r"^\s*(>>>|In \[\d+\]:|\$ |import \w|from [\w.]+ import )", re.M)
_DEFINITION = re.compile(r"\bdef (\w+)")


@dataclass(frozen=True)
class Suggestion:
    value: str
    why: str


@dataclass(frozen=True)
class Checked:
    """How one dimension's suggestions compare with people's labels."""

    dimension: str
    labelled: int
    suggested: int
    observed: float
    cohen: float | None
    commonest: float
    """The agreement of always giving the commonest label, on the same instances."""


def suggest(statement: str, gold: bytes) -> dict[str, Suggestion]:
    """For the built-in scheme about issues, by dimension."""
    files: tuple[FileDiff, ...] = ()
    with suppress(InputError):
        files = read_diff(gold)
    checks = {
        "description quality": _description(statement),
        "solution in description": _solution(statement, files),
        "line location": _line(statement, files),
        "function location": _function(statement, gold, files),
        "file location": _file(statement, files),
    }
    return {name: first for name, found in checks.items() if (first := next(found, None))}


def check_suggestions(dataset: Dataset) -> list[Checked]:
    scheme, found = built_in("issues"), []
    labels = {key: values for key, values in agreed_values(dataset.home, scheme).items() if key in dataset.listed}
    made = {key: suggest(dataset.problem(key).statement, dataset.listed[key].gold) for key in labels}
    for name in (dimension.name for dimension in scheme.dimensions):
        labelled = [key for key in labels if name in labels[key]]
        if pairs := [(made[key][name].value, labels[key][name]) for key in labelled if name in made[key]]:
            commonest = max(Counter(label for _, label in pairs).values()) / len(pairs)
            found.append(Checked(name, len(labelled), len(pairs), *cohen(pairs), commonest))
    return found


def checks_table(checked: Sequence[Checked]) -> Table:
    rows = [
        (
            each.dimension,
            f"{each.suggested:,} of {each.labelled:,}",
            f"{each.observed:.1%}",
            kappa_in_words(each.cohen),
            f"{each.commonest:.1%}",
        )
        for each in checked
    ]
    return Table(("Dimension", "Suggested for", "Agree", "Cohen's kappa", "Always the commonest label"), rows)


def _description(text: str) -> Iterator[Suggestion]:
    if _SESSION.search(text):
        yield Suggestion("Contains reproducible example", "The issue has imports, or a session at a prompt.")
    if not re.search(r"```|^[ \t]{4}|^\t|^\w[\w.]* = |^class \w|^def \w", text, re.M):
        yield Suggestion("Info in NL", "The issue has no block of code.")


def _solution(text: str, files: Sequence[FileDiff]) -> Iterator[Suggestion]:
    squeezed, old = _squeezed(text), _lines(files, "-")
    if (new := _lines(files, "+") - old) and all(line in squeezed for line in new):
        yield Suggestion("Exact patch", "Every line that the gold patch adds is in the issue.")


def _line(text: str, files: Sequence[FileDiff]) -> Iterator[Suggestion]:
    lines, traced, squeezed = _lines(files, "-"), _squeezed("".join(_TRACEBACK.findall(text))), _squeezed(text)
    if any(line in traced for line in lines):
        yield Suggestion("Stacktrace", "A line that the gold patch changes is in a traceback.")
    if any(line in squeezed for line in lines):
        yield Suggestion("Natural language", "The issue quotes a line that the gold patch changes.")
    yield Suggestion("None", "The issue quotes no line that the gold patch changes.")


def _function(text: str, gold: bytes, files: Sequence[FileDiff]) -> Iterator[Suggestion]:
    names = _functions(gold)
    frames = find_frames(text, [file.path for file in files])
    yield from (
        Suggestion("Stacktrace", f"{frame.function} is in a traceback.") for frame in frames if frame.function in names
    )
    named = (
        name
        for name in names
        if re.search(rf"(?<![^\W_]){name}\b" if "_" in name else rf"[`.]{name}\b|\b{name}\(", text)
    )
    yield from (Suggestion("Natural language", f"The issue names {name}.") for name in named)
    yield Suggestion("None", "The issue names no function that the gold patch changes.")


def _file(text: str, files: Sequence[FileDiff]) -> Iterator[Suggestion]:
    paths = [PurePosixPath(file.path) for file in files]
    yield from (
        Suggestion("Stacktrace", f"{frame.path} is in a traceback.") for frame in find_frames(text, [*map(str, paths)])
    )
    for path in paths:
        if path.name in text or ".".join(path.with_suffix("").parts[-2:]) in text:
            yield Suggestion("Natural language", f"The issue names {path.name}.")
    for path in paths:
        if re.search(rf"\b{re.escape(path.stem)}\b", text, re.I):
            yield Suggestion("Keywords", f"The issue has the word “{path.stem}”.")
    yield Suggestion("None", "The issue names no file that the gold patch changes.")


def _functions(gold: bytes) -> list[str]:
    """The last definition that the diff shows above each change."""
    names, current = [], ""
    for line in gold.decode(errors="replace").split("\n"):
        defined = _DEFINITION.search(line) if not line.startswith("+") else None
        current = defined[1] if defined else "" if line.startswith(("@@", "diff ")) else current
        names += [current] * (line.startswith(("+", "-")) and bool(current))
    return [name for name in dict.fromkeys(names) if not name.startswith("__")]


def _lines(files: Sequence[FileDiff], sign: str) -> set[str]:
    lines = (_squeezed(line.text) for file in files for hunk in file.hunks for line in hunk if line.sign == sign)
    return {line for line in lines if len(line) >= TELLING_LINE and not line.startswith("#")}


def _squeezed(text: str) -> str:
    return "".join(text.split()).replace("'", '"')
