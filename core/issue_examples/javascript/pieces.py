"""This module rewrites each statement of an example, so that Node.js can run it alone and still share variables.

Every declaration becomes a `var`, as in Node's own REPL. So a later block of the issue may declare a name again.
"""

import json
from dataclasses import dataclass

from tree_sitter import Node

from core.issue_examples.javascript.syntax import FUNCTIONS, names_in_pattern, text_of, walk

_VARIABLES = ("lexical_declaration", "variable_declaration")


@dataclass(frozen=True)
class Piece:
    """A Piece is a script. If the statement has a result, that is the script's value."""

    code: str
    has_result: bool = False
    waits: bool = False
    """The script's value is a promise, which must settle before the next piece starts."""
    is_hoisted: bool = False
    """The piece declares a function, which earlier statements may call."""


def piece_for(statement: Node) -> Piece:
    if statement.type == "export_statement":
        inner = statement.child_by_field_name("declaration") or statement.child_by_field_name("value")
        return piece_for(inner) if inner else Piece("")
    if statement.type == "import_statement":
        return _import(statement)
    code = text_of(statement)
    waits = any(_waits(node) for node in walk(statement, not_into=FUNCTIONS))
    if statement.type in _VARIABLES:
        return _variables(statement, waits)
    if statement.type in ("class_declaration", "abstract_class_declaration"):
        return Piece(f"var {text_of(statement.child_by_field_name('name'))} = {code.removeprefix('abstract ')};")
    if statement.type == "expression_statement":
        expression = text_of(statement.named_children[0])
        return Piece(_waiting(f"return ({expression})") if waits else f"({expression})", has_result=True, waits=waits)
    return Piece(_waiting(code) if waits else code, waits=waits, is_hoisted=statement.type in FUNCTIONS)


def _waits(node: Node) -> bool:
    if node.type == "for_in_statement":
        return any(child.type == "await" for child in node.children)
    return node.type == "await_expression"


def _waiting(body: str) -> str:
    return f"(async () => {{ {body}\n}})()"


def _variables(declaration: Node, waits: bool) -> Piece:
    """The result is the value of a single variable, unless that holds a module, which shows nothing of a bug."""
    declarators = [node for node in declaration.named_children if node.type == "variable_declarator"]
    names = [name for node in declarators for name in names_in_pattern(node.child_by_field_name("name"))]
    assignments = []
    for node in declarators:
        value = text_of(node.child_by_field_name("value")) or "undefined"
        assignments.append(f"({text_of(node.child_by_field_name('name'))} = {value});")
    has_result = len(names) == 1 and "require(" not in assignments[0] and "import(" not in assignments[0]
    result = names[0] if has_result else "undefined"
    start = f"var {', '.join(names)}; " if names else ""
    body = " ".join(assignments)
    return Piece(start + (_waiting(f"{body} return {result}") if waits else f"{body} {result}"), has_result, waits)


def _import(statement: Node) -> Piece:
    """`importForExample` is the probe's. It takes the module's name, and returns a function that reads one export."""
    if any(child.type == "type" for child in statement.children):
        return Piece("")
    exports_by_variable = {}
    for node in walk(statement):
        if node.type == "import_clause" and node.named_children[0].type == "identifier":
            exports_by_variable[text_of(node.named_children[0])] = "default"
        elif node.type == "namespace_import":
            exports_by_variable[text_of(node.named_children[0])] = "*"
        elif node.type == "import_specifier":
            name = text_of(node.child_by_field_name("name"))
            exports_by_variable[text_of(node.child_by_field_name("alias")) or name] = name.strip("\"'")
    start = "".join(f"var {variable}; " for variable in exports_by_variable)
    body = "".join(f"{variable} = $export({json.dumps(name)}); " for variable, name in exports_by_variable.items())
    source = text_of(statement.child_by_field_name("source"))
    return Piece(f"{start}importForExample({source}).then(($export) => {{ {body}}})", waits=True)
