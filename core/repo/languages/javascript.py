"""JavaScript and TypeScript."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from core.repo.languages.parsed import Parsed
from core.repo.languages.text import Resolver, Tree, folder_of, joined

_SUFFIXES = ("", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".d.ts", "/index.ts", "/index.tsx", "/index.js")
_FUNCTION = "[(arrow_function body: (_) @body) (function_expression body: (_) @body)]"


class JavaScript(Parsed):
    grammar = "tree_sitter_javascript.language"
    definition = re.compile(
        rb"""\n(?:[ \t]*+(?:(?:export|default|declare|abstract|async)\ )*+(?:function\*?|class|interface|enum)\ +(\w+)
             | (?:export\ )?(?:const|let|var|type)\ +(\w+)
             | (?:\w++\.)++(\w++)\ =\ (?:async|function|\()
             | [ \t]++(?:(?:static|async|get|set|public|private|protected)\ )*+
               (?!(?:if|for|while|switch|catch)\b)(\w++)\([^()]{0,400}+\)[^\n{(]*+\{)""",
        re.X,
    )
    wrappers = ("export_statement", "lexical_declaration", "variable_declaration")
    directives = (b"// @ts-", b"/// <")
    outline_query = f"""
        (class_declaration name: (_) @name body: (_) @body) @class
        (class name: (_) @name body: (_) @body) @class
        (function_declaration name: (_) @name body: (_) @body) @function
        (generator_function_declaration name: (_) @name body: (_) @body) @function
        (method_definition name: (_) @name body: (_) @body) @function
        (variable_declarator name: (identifier) @name value: {_FUNCTION}) @function
        (assignment_expression left: (member_expression property: (_) @name) right: {_FUNCTION}) @function
        (pair key: (property_identifier) @name value: {_FUNCTION}) @function
        (class_body (_ [(property_identifier) (private_property_identifier)] @name value: {_FUNCTION}) @function)
        (class_body (_ [(property_identifier) (private_property_identifier)] @name) @variable)
        (program (_ (variable_declarator name: (identifier) @name) @variable))
        (export_statement (_ (variable_declarator name: (identifier) @name) @variable))
        (comment) @comment
    """
    import_query = """
        (import_statement source: (string) @import)
        (export_statement source: (string) @import)
        (call_expression function: (import) arguments: (arguments . (string) @import))
        (call_expression function: (identifier) @call arguments: (arguments . (string) @import) (#eq? @call "require"))
    """

    def matters(self, node: Node, docstrings: bool) -> bool:
        return node.type != ";" and super().matters(node, docstrings)

    def spelling(self, node: Node) -> bytes:
        spelled = super().spelling(node)
        return b"'%s'" % spelled[1:-1] if node.type == "string" and node.is_named else spelled

    def resolver(self, tree: Tree) -> Resolver:
        files, aliases = tree.files, list(_aliases(tree))

        def resolve(path: str, written: str) -> list[str]:
            stems = [joined(folder_of(path), written)] if written.startswith(".") else []
            stems += [
                joined(target + written.removeprefix(prefix))
                for within, prefix, target in aliases
                if path.startswith(within) and written.startswith(prefix) and not written.startswith(".")
            ]
            # TypeScript names a file by what it is compiled to.
            stems += [re.sub(r"\.([cm]?)js(x?)$", r".\1ts\2", stem) for stem in stems]
            return [found for stem in stems for end in _SUFFIXES if (found := (stem + end).lstrip("/")) in files][:1]

        return resolve


class TypeScript(JavaScript):
    grammar = "tree_sitter_typescript.language_typescript"
    outline_query = f"""
        (abstract_class_declaration name: (_) @name body: (_) @body) @class
        (interface_declaration name: (_) @name body: (_) @body) @class
        (enum_declaration name: (_) @name body: (_) @body) @class
        (internal_module name: (_) @name body: (_) @body) @class
        (type_alias_declaration name: (_) @name) @variable
        (interface_body (_ name: (_) @name) @variable)
        {JavaScript.outline_query}
    """
    import_query = f"(import_require_clause source: (string) @import) {JavaScript.import_query}"


class TSX(TypeScript):
    grammar = "tree_sitter_typescript.language_tsx"


def _aliases(tree: Tree) -> Iterator[tuple[str, str, str]]:
    """From `paths` and `baseUrl`: the folder in which an alias holds, how it starts, and what that stands for."""
    configurations = [path for path in tree.files if re.search(r"(^|/)[tj]sconfig(\.\w+)?\.json$", path)]
    for path in sorted(configurations, key=len, reverse=True):
        text = (tree.read(path) or b"").decode(errors="replace")  # It may hold comments, so it is not JSON.
        base = re.search(r'"baseUrl"\s*:\s*"([^"]*)"', text)
        within, root = f"{folder_of(path)}/".lstrip("/"), f"./{joined(folder_of(path), base[1] if base else '')}/"
        for prefix, target in re.findall(r'"([^"*]+)\*?"\s*:\s*\[\s*"([^"*]+)\*?"', text.partition('"paths"')[2]):
            yield within, prefix, root + target
        yield from [(within, "", root)] if base else []
