"""Methods that a patch calls and that exist nowhere, and the real ones that it may have meant."""

import ast
import builtins
import collections
import datetime
import decimal
import difflib
import io
import pathlib
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from os.path import commonprefix

from core.repo.graph import imports_of
from core.repo.outline import Element
from core.repo.snapshot import Snapshot
from core.repo.words import words

_SAYS_NOTHING = {"is", "are", "has", "get"}


def invented_names(
    snapshot: Snapshot, path: str, tree: ast.Module, nodes: list[ast.AST], added: set[int]
) -> Iterator[str]:
    """Attributes that the repository never uses, the patch does not define, and no built-in type has."""
    own = {part for file in snapshot.files for part in file.removesuffix(".py").split("/")[:2]}
    foreign = {
        alias.asname or alias.name.partition(".")[0]
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0)
        for alias in node.names
        if (getattr(node, "module", None) or alias.name).partition(".")[0] not in own
    }
    known = {getattr(node, "name", None) or getattr(node, "id", None) for node in nodes} | _common_attributes()
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (node.end_lineno not in added or isinstance(node.ctx, ast.Store)):
            known.add(node.attr)
    for node in nodes:
        if (
            not isinstance(node, ast.Attribute)
            or node.attr in known
            or re.split(r"\W", ast.unparse(node))[0] in foreign
        ):
            continue
        if not _occurs(snapshot, node.attr):
            real = " or ".join(
                f"{each.name} ({each.path.rpartition('/')[2]})" for each in _meant(snapshot, path, tree, node)
            )
            yield f"It uses “{node.attr}”, which exists nowhere in the repository." + (
                f" Did it mean {real}?" if real else ""
            )


@lru_cache(maxsize=1024)
def _occurs(snapshot: Snapshot, name: str) -> bool:
    """As code, and not just as a word in a comment."""
    end = "([^[:alnum:]_]|$)"
    pattern = rf"""(\.|def |class |import |as |['"]){name}{end}|^[[:space:]]*{name} *[:=,]"""
    return snapshot.git.ask("grep", "-qE", "-e", pattern, snapshot.tree, "--", "*.py", "*.pyi", "*.pyx") is not None


@cache
def _common_attributes() -> frozenset[str]:
    modules = (builtins, collections, datetime, decimal, io, pathlib, re)
    return frozenset(
        name for module in modules for kind in vars(module).values() if isinstance(kind, type) for name in dir(kind)
    )


def _meant(snapshot: Snapshot, path: str, tree: ast.Module, invented: ast.Attribute) -> list[Element]:
    """The likeliest one or two among the definitions of the file and of those that it imports."""
    receiver = ast.dump(invented.value)
    nearby = [path, *imports_of(snapshot, [path])[path]] if path in snapshot.files else []
    elements = [each for file in nearby for each in snapshot.source(file).outline.elements if each.kind != "file"]
    # What else the file asks of the same object tells its class.
    asked = {
        node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute) and ast.dump(node.value) == receiver
    }
    owners = {each.name.rpartition(".")[0] for each in elements if each.short_name in asked} - {""}
    given = [len(node.args) for node in ast.walk(tree) if isinstance(node, ast.Call) and node.func is invented]

    def likeness(element: Element) -> float:
        name, sibling = element.short_name, element.name.rpartition(".")[0] in owners
        fits = sibling and given == [_required_arguments(snapshot, element)]
        return (
            _shared_words(invented.attr, name)
            + difflib.SequenceMatcher(None, invented.attr, name).ratio() / 2
            + 0.2 * sibling
            + 0.3 * fits
        )

    best = sorted(elements, key=likeness, reverse=True)[:2]
    return [each for each in best if likeness(each) >= max(0.55, 0.8 * likeness(best[0]))]


def _required_arguments(snapshot: Snapshot, method: Element) -> int | None:
    header = "\n".join(snapshot.source(method.path).lines[method.header[0] - 1 : method.header[1]]).strip()
    try:
        [function] = ast.parse(f"{header}\n pass").body
    except (SyntaxError, ValueError):
        return None
    return len(function.args.args) - len(function.args.defaults) - 1 if isinstance(function, ast.FunctionDef) else None


def _shared_words(one: str, other: str) -> float:
    """From 0 to 1. An abbreviation counts, so that `dims` meets `dimensions`."""
    first, second = (
        {word.rstrip("s") for word in set(words(name.replace("_", " "))) - _SAYS_NOTHING} for name in (one, other)
    )
    shared = sum(any(commonprefix([word, each]) in (word, each) for each in second if len(each) > 2) for word in first)
    return shared / max(len(first), len(second), 1)
