"""This module finds the tests in a JavaScript or TypeScript file, which are calls such as `it("adds", () => {})`."""

import re

from tree_sitter import Node

from core.repo.languages.javascript import JavaScript
from core.repo.source import Source
from core.validate.frameworks.javascript_results import TITLE_SEPARATOR, on_one_line

_SUITE = re.compile(r"(\w+\.)?[xf]?(describe|context|suite)\b")
_TEST = re.compile(r"(\w+\.)?[xf]?(it|test|tape|specify)\b")
"""These match the start of what is called, as in `it.each([1, 2])` and `t.test`."""
_SUITE_OF_UVU = re.compile(r"""\b(?:const|let|var) (\w+) = (?:uvu\.)?suite\((?:["'`]([^"'`\n]*))?""")
"""This finds `const cart = suite("Cart")`, after which `cart("adds", () => {})` defines a test."""
_COMPUTED = "${…}"
"""This stands for a part of a title that is known only when the tests run."""
_PLACEHOLDER = re.compile(r"\$\{…\}|%[sdifjoOpc#$%]|\$[\w.#]+")
_ESCAPED_CHARACTERS = {"n": " ", "r": " ", "t": " "}


def definitions_in(source: Source) -> dict[str, str]:
    """Returns the text of each test by its titles, as in `cart > adds`. Tests with equal titles share one text."""
    language = source.language
    if not isinstance(language, JavaScript):
        return {}
    definitions: dict[str, str] = {}
    text = "\n".join(source.lines)
    suites_of_uvu = dict(_SUITE_OF_UVU.findall(text))
    waiting: list[tuple[Node, tuple[str, ...]]] = [(language.parse(text.encode()), ())]
    while waiting:
        node, titles = waiting.pop()
        called, title = _call_with_title(node)
        if title is not None and (variable := called.partition(".")[0]) in suites_of_uvu:
            titles = (suites_of_uvu[variable],) if suites_of_uvu[variable] else ()
            called = "test"
        if title is not None and (_SUITE.match(called) or _TEST.match(called)):
            titles = (*titles, title)
            if not _SUITE.match(called) and not called.startswith("test.describe"):
                name = on_one_line(TITLE_SEPARATOR.join(titles))
                definitions[name] = f"{definitions.get(name, '')}\n{_text(node)}".lstrip()
        waiting += [(child, titles) for child in reversed(node.named_children)]
    return definitions


def pattern_for_ids(path: str, name: str) -> re.Pattern[str]:
    """Returns a pattern for a test's ids, in which any text may fill a placeholder such as the `%s` of `it.each`."""
    first, *others = [re.escape(part) for part in _PLACEHOLDER.split(name)]
    # Each middle part is taken at its first place, so that a title with many placeholders is matched in linear time.
    middle = "".join(f"(?>.*?{part})" for part in others[:-1])
    last = f".*{others[-1]}" if others else ""
    return re.compile(rf"^{re.escape(path)}::{first}{middle}{last}(\[\d+\])?$")


def _call_with_title(node: Node) -> tuple[str, str | None]:
    """Returns what a node calls, and its title. The title is None unless the call has one, and a body after it."""
    if node.type != "call_expression":
        return "", None
    called = node.child_by_field_name("function")
    arguments = node.child_by_field_name("arguments")
    if called is None or arguments is None or arguments.type != "arguments":
        return "", None
    values = [child for child in arguments.named_children if child.type != "comment"]
    return _text(called), _title(values[0]) if len(values) > 1 else None


def _title(node: Node) -> str:
    if node.type not in ("string", "template_string"):
        return _COMPUTED
    parts = []
    for child in node.named_children:
        if child.type == "string_fragment":
            parts.append(_text(child))
        elif child.type == "escape_sequence" and len(_text(child)) == 2:
            character = _text(child)[1]
            parts.append(_ESCAPED_CHARACTERS.get(character, character))
        else:
            parts.append(_COMPUTED)
    return "".join(parts)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
