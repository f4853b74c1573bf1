"""Implements the edit format for small models: a function is written again, and replaces the one of its name."""

import ast
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from core.errors import InputError
from core.llm.model import fenced_blocks
from core.localize.excerpts import line_numbers_with_headers
from core.repair.draft import Draft
from core.repair.indentation import indent_of
from core.repair.leftovers import check_nothing_omitted
from core.repair.matching import Match
from core.repo.languages.python import parse
from core.repo.outline import Element, Span
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.wording import list_first_few

_IMPORT_LINE = re.compile(r"import [\w., ]+|from [\w.]+ import [\w, ]+")  # "import a.b as c", "from a import b, c"


class _WrittenFunction(NamedTuple):
    """A _WrittenFunction is a function in a model's answer."""

    element: Element
    lines: Sequence[str]


def functions_text(snapshot: Snapshot, locations: Sequence[Span]) -> list[str]:
    """Returns the lines for the prompt: only the functions at the locations, under the headers of their classes."""
    functions = functions_at(snapshot, locations)
    lines = []
    for path in _distinct_paths(functions):
        source = snapshot.source(path)
        in_file = [function for function in functions if function.path == path]
        last_lines = {function.end for function in in_file}
        for number in sorted(line_numbers_with_headers(source, in_file)):
            lines.append(source.lines[number - 1])
            if number in last_lines:
                lines.append("")
    return lines[:-1]  # No blank line follows the last function.


def replace_functions(snapshot: Snapshot, locations: Sequence[Span], answer: str) -> dict[str, bytes]:
    """Returns the new content of each file that the answer changes.

    Only the functions at the locations are replaced. The imports and helpers that they newly need are added.
    """
    targets = functions_at(snapshot, locations)
    code_blocks = fenced_blocks(answer) or [answer]
    contents = {}
    for path in _distinct_paths(targets):
        source = snapshot.source(path)
        answer_sources = [Source(path, block.encode()) for block in code_blocks]
        targets_in_file = [target for target in targets if target.path == path]
        if matches := _changes_to_file(source, targets_in_file, answer_sources):
            draft = Draft(source)
            for match in sorted(matches, key=lambda match: (match.start, match.stop), reverse=True):
                draft.change(match)
            contents[path] = draft.data
    if not contents:
        names = list_first_few([target.name for target in targets])
        raise InputError(f"It rewrites none of the functions that it was shown: {names}.")
    return contents


def functions_at(snapshot: Snapshot, locations: Sequence[Span]) -> list[Element]:
    """Returns the outermost functions that overlap the locations."""
    functions = []
    for path in _distinct_paths(locations):
        for function in _outermost_functions(snapshot.source(path)):
            if any(function.overlaps(location) for location in locations):
                functions.append(function)
    return functions


def _distinct_paths(spans: Sequence[Span]) -> list[str]:
    return list(dict.fromkeys(span.path for span in spans))


def _outermost_functions(source: Source) -> list[Element]:
    functions = [element for element in source.outline.elements if element.kind == "function"]

    def is_nested(function: Element) -> bool:
        return any(other != function and other.holds(function) for other in functions)

    return [function for function in functions if not is_nested(function)]


def _changes_to_file(source: Source, targets: list[Element], answer_sources: list[Source]) -> list[Match]:
    """Returns the replacements of the file's target functions, and the insertions of what they need."""
    written_functions = [
        _WrittenFunction(element, code.lines[element.start - 1 : element.end])
        for code in answer_sources
        for element in _outermost_functions(code)
    ]
    rewrites: dict[Element, _WrittenFunction] = {}
    for function in written_functions:
        if target := _target_named(function.element.name, targets):
            rewrites[target] = function  # The last one wins, since an answer may quote the old function first.
    if not rewrites:
        return []

    replacements = [_replacement(source, target, function) for target, function in rewrites.items()]
    used_names = {name for match in replacements for line in match.lines for name in re.findall(r"\w+", line)}
    missing_names = {name for name in used_names if not source.outline.named(name)}
    return [
        *replacements,
        *_helper_insertions(source, list(rewrites), written_functions, missing_names),
        *_import_insertions(source, answer_sources, missing_names),
    ]


def _target_named(name: str, targets: list[Element]) -> Element | None:
    """Returns the target with this full name, or else with this name inside a class."""
    named = [target for target in targets if target.name == name]
    if not named:
        named = [target for target in targets if target.short_name == name]
    if len(named) > 1:
        raise InputError(f"{name} can mean the functions at {list_first_few(named)}. It is ambiguous.")
    return named[0] if named else None


def _replacement(source: Source, old: Element, new: _WrittenFunction) -> Match:
    """Returns the match that puts a new function in place of the old, at the old one's indentation.

    The old decorators stay, unless the new function has its own.
    """
    check_nothing_omitted(f"The new {old.name}", source.lines[old.header[0] - 1 : old.end], new.lines)
    has_decorators = new.element.start != new.element.header[0]
    first_line = old.start if has_decorators else old.header[0]
    file_indent = indent_of(source.lines[first_line - 1])
    written_indent = indent_of(new.lines[0])
    inside_strings = _lines_inside_strings(new.lines)
    lines = []
    for index, line in enumerate(new.lines):
        if line.strip() and line.startswith(written_indent) and index not in inside_strings:
            lines.append(file_indent + line.removeprefix(written_indent))
        else:
            lines.append(line)
    return Match(first_line - 1, old.end, lines)


def _lines_inside_strings(lines: Sequence[str]) -> set[int]:
    """Returns the indexes of the lines whose indentation is part of a string's value.

    Docstrings are left out, since they move with their function.
    """
    # Indented code parses only inside a block. One line goes in front either way, so line 2 has index 0.
    opening = "if True:" if indent_of(lines[0]) else ""
    tree = parse("\n".join([opening, *lines]).encode())
    if tree is None:
        return set()
    docstrings = [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
    indexes: set[int] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings:
            first_index = node.lineno - 2
            last_index = (node.end_lineno or 0) - 2
            indexes.update(range(first_index + 1, last_index + 1))
    return indexes


def _helper_insertions(
    source: Source, replaced: list[Element], written_functions: list[_WrittenFunction], missing_names: set[str]
) -> list[Match]:
    """Inserts the answer's missing helpers above the first top-level definition that holds a replaced function."""
    helpers = {function.element.name: function.lines for function in written_functions}
    outermost = [source.outline.around(function.start)[0] for function in replaced]
    index = min(element.start for element in outermost) - 1
    insertions = []
    for name, lines in helpers.items():
        if name in missing_names:
            dedented = textwrap.dedent("\n".join(lines)).split("\n")
            insertions.append(Match(index, index, [*dedented, "", ""]))
    return insertions


def _import_insertions(source: Source, answer_sources: list[Source], missing_names: set[str]) -> list[Match]:
    """Inserts the answer's missing imports after the file's leading imports, or else above its first definition."""
    answer_lines = dict.fromkeys(line for code in answer_sources for line in code.lines)
    new_imports = [line for line in answer_lines if _IMPORT_LINE.fullmatch(line) and line not in source.lines]
    needed_imports = [line for line in new_imports if missing_names.intersection(_names_bound_by(line))]
    if not needed_imports:
        return []
    first_definition = min(element.start for element in source.outline.elements) - 1
    leading_lines = source.lines[:first_definition]
    import_indexes = [index for index, line in enumerate(leading_lines) if _IMPORT_LINE.fullmatch(line)]
    if import_indexes:
        after_imports = import_indexes[-1] + 1
        return [Match(after_imports, after_imports, needed_imports)]
    return [Match(first_definition, first_definition, [*needed_imports, "", ""])]


def _names_bound_by(import_line: str) -> list[str]:
    """Returns the names that an import defines: "import a.b, c as d" gives "a" and "d"."""
    clauses = import_line.rpartition("import ")[2].split(",")
    last_words = [clause.split()[-1] for clause in clauses if clause.strip()]
    return [word.partition(".")[0] for word in last_words]
