"""This module parses the JavaScript or TypeScript of an example."""

from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from core.issue_examples.tree_steps import first_error_line
from core.repo.languages.javascript import JavaScript, TypeScript

_JAVASCRIPT = JavaScript()
_TYPESCRIPT = TypeScript()
FUNCTIONS = frozenset(
    ("function_declaration", "function_expression", "arrow_function", "method_definition", "generator_function")
) | {"generator_function_declaration"}


@dataclass(frozen=True)
class Script:
    root: Node
    is_typescript: bool

    @property
    def statements(self) -> list[Node]:
        ignored = ("comment", "empty_statement", "hash_bang_line")
        return [node for node in self.root.named_children if node.type not in ignored]


def parsed(code: str) -> Script | None:
    """Returns None for code that is neither language. JSX counts as neither, since Node.js cannot run it."""
    data = code.encode(errors="replace")
    root = _JAVASCRIPT.parse(data)
    if not root.has_error:
        return None if any(node.type.startswith("jsx_") for node in walk(root)) else Script(root, is_typescript=False)
    root = _TYPESCRIPT.parse(data)
    return None if root.has_error else Script(root, is_typescript=True)


def error_line(code: str) -> int:
    """Returns the first line of code that `parsed` refuses."""
    return first_error_line(_TYPESCRIPT.parse(code.encode(errors="replace")))


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def walk(root: Node, not_into: frozenset[str] = frozenset()) -> Iterator[Node]:
    """Yields the named nodes in the order of the text, without the insides of the nodes of the types `not_into`."""
    waiting = [root]
    while waiting:
        node = waiting.pop()
        yield node
        if node.type not in not_into:
            waiting += reversed(node.named_children)


def names_in_pattern(pattern: Node | None) -> list[str]:
    """Returns `a` and `c` for the left side of `const {a, b: c = d} = e`."""
    names = []
    waiting = [pattern]
    while waiting:
        node = waiting.pop()
        if node is None:
            continue
        if node.type in ("identifier", "shorthand_property_identifier_pattern"):
            names.append(text_of(node))
        elif node.type in ("assignment_pattern", "object_assignment_pattern"):
            waiting.append(node.child_by_field_name("left"))
        elif node.type in ("required_parameter", "optional_parameter"):
            waiting.append(node.child_by_field_name("pattern"))
        elif node.type == "pair_pattern":
            waiting.append(node.child_by_field_name("value"))
        else:
            waiting += reversed(node.named_children)
    return names


def unbound_names(script: Script) -> list[str]:
    """Returns the variables that the script reads, and binds in no scope. Node's own globals are among them."""
    bound = set()
    used = []
    for node in walk(script.root):
        if node.type in ("identifier", "shorthand_property_identifier"):
            used.append(text_of(node))
        elif node.type in ("formal_parameters", "import_clause"):
            bound.update(names_in_pattern(node))
        elif node.type in ("for_in_statement", "assignment_expression"):
            left = node.child_by_field_name("left")
            bound.update(names_in_pattern(left) if left and not left.type.endswith("_expression") else ())
        elif node.type in ("arrow_function", "catch_clause"):
            bound.update(names_in_pattern(node.child_by_field_name("parameter")))
        elif node.type == "variable_declarator":
            bound.update(names_in_pattern(node.child_by_field_name("name")))
        elif node.type.endswith(("_declaration", "function_expression")):
            bound.add(text_of(node.child_by_field_name("name")))
    return [name for name in dict.fromkeys(used) if name not in bound]


def imported_modules(script: Script) -> list[Node]:
    """Returns the strings in `import "a"`, `require("a")` and `import("a")`."""
    strings = []
    for node in walk(script.root):
        if node.type == "import_statement":
            strings.append(node.child_by_field_name("source"))
        elif node.type == "call_expression" and text_of(node.child_by_field_name("function")) in ("require", "import"):
            arguments = node.child_by_field_name("arguments")
            strings += arguments.named_children[:1] if arguments else []
    return [string for string in strings if string and string.type == "string"]
