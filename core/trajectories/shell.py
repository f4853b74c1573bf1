"""A line of shell as its simple commands, each with its words, its input and where its output goes."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query

MAX_PARSED = 200_000
_QUOTING = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*+)"|\\(.)""", re.S)
_PIPED = re.compile(rb"(?<!\|)\|&?[\s\\]*\Z")


@dataclass(slots=True)
class Command:
    words: tuple[str, ...]
    """Without their quotes, and without the assignments before them."""
    piped: bool = False
    stdin: str = ""
    """A here-document."""
    reads: str = ""
    writes: list[tuple[str, bool]] = field(default_factory=list)
    """Each file, and whether it is appended to."""


def commands_in(script: str) -> list[Command]:
    """In the order in which they stand. Those inside `$(…)` only compute a word, and are left out."""
    from tree_sitter import QueryCursor

    (parser, query), source = _grammar(), script[:MAX_PARSED].encode(errors="replace") + b"\n"
    nodes = QueryCursor(query).captures(parser.parse(source).root_node).get("part", [])
    commands, end, hidden_until = list[Command](), 0, 0
    for node in sorted(nodes, key=lambda each: each.start_byte):
        kind, start = node.type, node.start_byte
        if start < hidden_until:
            continue
        if kind == "command_substitution":
            hidden_until = node.end_byte
        elif kind == "command":
            words = [child for child in node.named_children if not child.type.endswith(("assignment", "redirect"))]
            piped = _PIPED.search(source[end:start][-40:]) is not None
            commands.append(Command(tuple(_unquoted(_text(each)) for each in words), piped))
            end = node.end_byte
        elif commands:
            _redirect(commands[-1], node)
    return commands


def _redirect(command: Command, node: "Node") -> None:
    if node.type == "heredoc_redirect":
        command.stdin = "".join(_text(child) for child in node.named_children if child.type == "heredoc_body")
    elif node.type == "herestring_redirect":
        command.stdin = _unquoted(_text(node.named_children[-1])) if node.named_children else ""
    elif targets := node.children_by_field_name("destination"):
        sign, target = _text(node)[: targets[0].start_byte - node.start_byte].strip(), _unquoted(_text(targets[0]))
        command.words += tuple(_unquoted(_text(each)) for each in targets[1:])  # Arguments that follow the file.
        if sign == "<":
            command.reads = target
        elif sign.lstrip("1&") in (">", ">>", ">|") and not target.startswith("/dev/"):
            command.writes.append((target, ">>" in sign))


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unquoted(word: str) -> str:
    def inside(quoted: re.Match[str]) -> str:
        return re.sub(r'\\([\\"$`])', r"\1", quoted[2]) if quoted[2] else quoted[1] or quoted[3] or ""

    return _QUOTING.sub(inside, word) if "'" in word or '"' in word or "\\" in word else word


@cache
def _grammar() -> tuple["Parser", "Query"]:
    import tree_sitter_bash
    from tree_sitter import Language, Parser, Query

    language = Language(tree_sitter_bash.language())
    kinds = "(command) (file_redirect) (heredoc_redirect) (herestring_redirect) (command_substitution)"
    return Parser(language), Query(language, f"[{kinds}] @part")
