"""The edit format for small models: they write a function again, whole, and it replaces the one of its name."""

import ast
import re
import textwrap
from collections.abc import Sequence

from core.errors import InputError
from core.llm.model import fenced_blocks
from core.localize.excerpts import with_headers
from core.repair.draft import Draft
from core.repair.matching import Match, indent_of
from core.repo.languages.python import parse
from core.repo.outline import Element, Span
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.wording import some

_IMPORT = re.compile(r"import [\w., ]+|from [\w.]+ import [\w, ]+")


def functions_text(snapshot: Snapshot, locations: Sequence[Span]) -> list[str]:
    """The functions that the locations touch, under the headers of their classes, and nothing to distract from them."""
    functions, lines = functions_at(snapshot, locations), list[str]()
    for source in map(snapshot.source, dict.fromkeys(each.path for each in functions)):
        own = [each for each in functions if each.path == source.path]
        for number in sorted(with_headers(source, own)):
            lines += [source.lines[number - 1], *[""] * any(each.end == number for each in own)]
    return lines[:-1]


def replace_functions(snapshot: Snapshot, locations: Sequence[Span], answer: str) -> dict[str, bytes]:
    """The new content of each file. Only functions at the locations change; what they newly need comes along."""
    targets, drafts = functions_at(snapshot, locations), {}
    blocks = fenced_blocks(answer) or [answer]
    for path in dict.fromkeys(target.path for target in targets):
        source, written = snapshot.source(path), [Source(path, block.encode()) for block in blocks]
        functions = [(code, each) for code in written for each in _outermost_functions(code)]
        # An answer that quotes the old function first means its last.
        new = {target: pair for pair in functions if (target := _meant(pair[1], source, targets))}
        matches = [_replacement(source, target, *pair) for target, pair in new.items()]
        if matches:
            drafts[path] = draft = Draft(source)
            matches += _needed(source, written, [*new], "\n".join(line for match in matches for line in match.lines))
            for match in sorted(matches, key=lambda match: (match.start, match.stop), reverse=True):
                draft.change(match)
    if not drafts:
        raise InputError(
            f"It rewrites none of the functions that it was shown: {some([each.name for each in targets])}."
        )
    return {path: draft.data for path, draft in drafts.items()}


def functions_at(snapshot: Snapshot, locations: Sequence[Span]) -> list[Element]:
    return [
        function
        for path in dict.fromkeys(span.path for span in locations)
        for function in _outermost_functions(snapshot.source(path))
        if any(map(function.overlaps, locations))
    ]


def _outermost_functions(source: Source) -> list[Element]:
    functions = [each for each in source.outline.elements if each.kind == "function"]
    return [each for each in functions if not any(other != each and other.holds(each) for other in functions)]


def _meant(written: Element, source: Source, targets: list[Element]) -> Element | None:
    own = [each for each in targets if each.path == source.path]
    named = [each for each in own if each.name == written.name] or [
        each for each in own if each.short_name == written.name
    ]
    if len(named) > 1:
        raise InputError(f"{written.name} can mean the functions at {some(named)}. It is ambiguous.")
    return next(iter(named), None)


def _replacement(source: Source, old: Element, code: Source, new: Element) -> Match:
    """Decorators stay, unless the answer has its own."""
    start = old.header[0] if new.start == new.header[0] else old.start
    lines, indent = code.lines[new.start - 1 : new.end], indent_of(source.lines[start - 1])
    given = indent_of(lines[0])
    kept = _inside_strings(lines)
    moved = [
        indent + line.removeprefix(given) if line.strip() and line.startswith(given) and place not in kept else line
        for place, line in enumerate(lines)
    ]
    return Match(start - 1, old.end, moved)


def _inside_strings(lines: Sequence[str]) -> set[int]:
    """The places of the lines whose indent is part of a value. A docstring moves with its function."""
    tree = parse("\n".join(["if True:" if indent_of(lines[0]) else "", *lines]).encode())
    nodes = list(ast.walk(tree)) if tree else []
    docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
    strings = [node for node in nodes if isinstance(node, ast.Constant | ast.JoinedStr) and node not in docstrings]
    return {place for node in strings for place in range(node.lineno - 1, (node.end_lineno or 0) - 1)}


def _needed(source: Source, written: list[Source], replaced: list[Element], new_text: str) -> list[Match]:
    """The answer's imports and helpers that the new functions name, and that the file lacks."""
    used, matches = set(re.findall(r"\w+", new_text)), []
    imports = [
        line
        for line in dict.fromkeys(line for code in written for line in code.lines)
        if _IMPORT.fullmatch(line) and line not in source.lines
        if any(name in used and not source.outline.named(name) for name in _bound_by(line))
    ]
    above = min(source.outline.around(each.start)[0].start for each in replaced) - 1
    if imports:
        first = min(each.start for each in source.outline.elements) - 1
        after = [place + 1 for place, line in enumerate(source.lines[:first]) if _IMPORT.fullmatch(line)]
        matches.append(Match(after[-1], after[-1], imports) if after else Match(first, first, [*imports, "", ""]))
    helpers = {
        each.name: textwrap.dedent("\n".join(code.lines[each.start - 1 : each.end])).split("\n")
        for code in written
        for each in _outermost_functions(code)
        if each.name in used and not source.outline.named(each.name)
    }
    return [*(Match(above, above, [*lines, "", ""]) for lines in helpers.values()), *matches]


def _bound_by(line: str) -> list[str]:
    names = line.rpartition("import ")[2].split(",")
    return [name.split()[-1].partition(".")[0] for name in names if name.strip()]
