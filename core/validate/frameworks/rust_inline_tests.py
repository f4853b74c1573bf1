"""Rust keeps tests within its source files. This module moves them from one version of a file to another.

The inline tests are the test functions, the items under `#[cfg(test)]`, and the docs that hold an example.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from core.repo.snapshot import Snapshot
from core.validate.frameworks.rust_items import INNER_DOCS, TEST_ATTRIBUTE, Item, Span, read_items

DOC_MARK = "(doc)"
"""The name of a documentation test ends with this, as in `Cart::total (doc)`."""
_EXAMPLE = re.compile(rb"```|~~~|include_str!|^\s*(//[/!]| \*)( {5}|\s?\t)", re.M)
"""This finds a fenced or indented block in docs, or a file that may hold one."""
_DOC_LINE = re.compile(rb"^\s*(?://[/!]|#\[doc).*", re.M)
_CANNOT_BE_SPLIT = ("macro_invocation", "macro_definition", "ERROR")

_Key = tuple[tuple[str, str], ...]
_Edit = tuple[Span, bytes]


class _File:
    """A _File finds each item that is not test code by a key, which stays the same from one version to the next."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        root = read_items(data)
        self.items: dict[_Key, Item] = {(): root}
        self.keys: dict[Item, _Key] = {root: ()}
        namesakes: Counter[_Key] = Counter()
        for outer, item in root.descendants():
            if not any(part.is_test_code for part in (*outer, item)):
                names = tuple((part.kind, part.name) for part in (*outer, item))
                namesakes[names] += 1
                key = (*names, ("number", str(namesakes[names])))
                self.items[key] = item
                self.keys[item] = key

    def text(self, span: Span) -> bytes:
        return self.data[span[0] : span[1]]

    def docs_of(self, item: Item | None) -> bytes:
        return b"".join(self.text(span).rstrip() + b"\n" for span in item.docs) if item else b""

    def tests_in(self, item: Item | None) -> list[bytes]:
        return [self.text(child.span) for child in item.children if child.is_test_code] if item else []

    @property
    def is_readable(self) -> bool:
        return not any(item.kind == "ERROR" for item in self.items.values())


def swap_tests(code: bytes, tests: bytes) -> bytes:
    """Returns `code` with the inline tests of `tests`. The tests within an item that `code` lacks are left out."""
    target = _File(code)
    source = _File(tests)
    if not target.is_readable or not source.is_readable:
        return code
    edits: list[_Edit] = []
    for key, item in target.items.items():
        edits += _doc_edits(target, item, source, source.items.get(key))
        edits += _test_code_edits(target, item, source, source.items.get(key))
    pieces = []
    offset = 0
    for (start, end), text in sorted(edits, key=lambda edit: edit[0]):
        pieces += [code[offset:start], text]
        offset = end
    return b"".join([*pieces, code[offset:]])


def _doc_edits(target: _File, item: Item, source: _File, counterpart: Item | None) -> Iterator[_Edit]:
    own_docs = target.docs_of(item)
    docs = source.docs_of(counterpart)
    if docs == own_docs or not _EXAMPLE.search(own_docs + docs):
        return
    if not docs:  # A crate may deny `missing_docs`.
        docs = b"//! Docs.\n" if item.kind == INNER_DOCS else b"/// Docs.\n"
    first, *others = item.docs or [(item.span[0], item.span[0])]
    yield first, docs
    for span in others:
        yield span, b""


def _test_code_edits(target: _File, item: Item, source: _File, counterpart: Item | None) -> Iterator[_Edit]:
    if item.body is None or target.tests_in(item) == source.tests_in(counterpart):
        return
    for child in item.children:
        if child.is_test_code:
            yield child.span, b""
    if counterpart is None:
        return
    # A macro must be defined before its use, so test code keeps its place before the next item that both versions have.
    offset = item.body[1]
    placed: list[_Edit] = []
    for child in reversed(counterpart.children):
        if child.is_test_code:
            placed.append(((offset, offset), b"\n" + source.text(child.span) + b"\n"))
        elif (same := target.items.get(source.keys[child])) and same in item.children:
            offset = same.span[0]
    yield from reversed(placed)


def has_examples(data: bytes) -> bool:
    return _EXAMPLE.search(_docs_in(data)) is not None or b"/**" in data or b"#![doc" in data


def has_tests(data: bytes) -> bool:
    return has_examples(data) or TEST_ATTRIBUTE.search(data.decode(errors="replace")) is not None


def definitions_in(data: bytes) -> dict[str, str]:
    """Returns the text of each function, and of the docs with examples, by names such as `tests::adds`."""
    file = _File(data)
    definitions: dict[str, str] = {}
    for outer, item in read_items(data).descendants():
        parts = [part.name.partition(" as ")[0] for part in (*outer, item) if part.name]
        name = "::".join(parts)
        if item.is_test_function or (item.kind == "function_item" and any(part.is_test_code for part in outer)):
            definitions[name] = file.text(item.span).decode(errors="replace")
        if _EXAMPLE.search(file.docs_of(item)):
            name = doc_test_name(name)
            definitions[name] = definitions.get(name, "") + file.docs_of(item).decode(errors="replace")
    return definitions


def doc_test_name(item: str) -> str:
    """Returns `Cart::total (doc)` for `Cart<T>::total`. Brackets would be taken for those of a case."""
    plain = "".join(re.sub(r"<.*>", "", item).split()).replace("[", "(").replace("]", ")")
    return f"{plain} {DOC_MARK}".strip()


def changed_inseparable(unpatched: Snapshot, patched: Snapshot, tests: Sequence[str]) -> dict[str, tuple[str, str]]:
    """Returns the old and new text for each test that a changed macro may generate. `patched` has the old tests."""
    changed: dict[str, tuple[str, str]] = {}
    for path in unpatched.changed(patched):
        if not path.endswith(".rs") or path not in unpatched.entries or path not in patched.entries:
            continue
        old = _File(unpatched.read(path) or b"")
        new = _File(patched.read(path) or b"")
        for key, item in old.items.items():
            old_text = old.text(item.span) if new.is_readable and old.is_readable else old.data
            if not item.children and item.kind != INNER_DOCS and old_text not in new.data:
                new_text = new.text(new.items[key].span) if key in new.items else b""
                texts = (old_text.decode(errors="replace"), new_text.decode(errors="replace"))
                changed |= dict.fromkeys(_tests_made_by(item, path, old, new, unpatched, tests), texts)
    return changed


def _tests_made_by(
    item: Item, path: str, old: _File, new: _File, unpatched: Snapshot, tests: Sequence[str]
) -> list[str]:
    """Returns the tests that may come from an item which the patch changes."""
    in_file = [test for test in tests if test.startswith(f"{path}::")]
    if not old.is_readable or not new.is_readable:
        return in_file
    text = old.text((item.docs[-1][1] if item.docs else item.span[0], item.span[1]))
    inner_docs = _docs_in(text)
    made = []
    if _EXAMPLE.search(inner_docs) and _without_indents(inner_docs) not in _without_indents(_docs_in(new.data)):
        made += [test for test in in_file if DOC_MARK in test]
    holds_tests = TEST_ATTRIBUTE.search(text.decode(errors="replace")) is not None
    if holds_tests or item.kind in _CANNOT_BE_SPLIT:
        is_macro_of_tests = holds_tests and item.kind == "macro_definition"
        suspects = [test for test in (tests if is_macro_of_tests else in_file) if DOC_MARK not in test]
        made += _generated(unpatched, suspects, also_in_test_code=is_macro_of_tests)
    return made


def _docs_in(data: bytes) -> bytes:
    return b"\n".join(_DOC_LINE.findall(data))


def _without_indents(text: bytes) -> bytes:
    return b"\n".join(line.strip() for line in text.splitlines() if line.strip())


def _generated(snapshot: Snapshot, tests: list[str], *, also_in_test_code: bool) -> list[str]:
    """Returns the tests that are written as no function. Those within test code come with their old macro calls."""
    paths = {test.partition("::")[0] for test in tests} & snapshot.entries.keys()
    written = []
    for path, data in snapshot.contents(sorted(paths)):
        for outer, item in read_items(data).descendants():
            if item.is_test_function or (item.is_test_code and not also_in_test_code):
                written.append("::".join([path, *(part.name for part in (*outer, item)), ""]))
    return [test for test in tests if not f"{test}::".startswith(tuple(written))]
