"""Rust."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from tree_sitter import Node

from core.repo.languages.parsed import Parsed, text_of
from core.repo.languages.text import Resolver, Tree, folder_of, joined

_OWN_FILES = ("mod.rs", "lib.rs", "main.rs")
"""These stand for the folder that they are in."""


class Rust(Parsed):
    grammar = "tree_sitter_rust.language"
    definition = re.compile(
        rb"\n[ \t]*+(?:pub(?:\(\w++\))? )?(?:(?:async|unsafe|const) )*+(?:fn|struct|enum|trait|macro_rules!) +(\w+)"
    )
    outline_query = """
        (impl_item type: [(type_identifier) @name (_ type: (type_identifier) @name)] body: (_) @body) @class
        [(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)
         (trait_item name: (_) @name body: (_) @body) (mod_item name: (_) @name body: (_) @body)] @class
        [(function_item name: (_) @name body: (_) @body) (function_signature_item name: (_) @name)
         (macro_definition name: (_) @name)] @function
        [(const_item name: (_) @name) (static_item name: (_) @name) (type_item name: (_) @name)
         (field_declaration name: (_) @name) (enum_variant name: (_) @name)] @variable
        [(line_comment) (block_comment) (attribute_item) (mod_item !body)] @comment
    """
    import_query = """
        (use_declaration argument: (_) @import)
        (mod_item name: (_) @import !body)
        (call_expression function: (scoped_identifier) @import)
    """

    def imports(self, data: bytes) -> Iterator[str]:
        for node in self.imported_nodes(data):
            inline, above = 0, node.parent
            while above := above and above.parent:
                inline += above.type == "mod_item"
            # Inside `mod tests { }`, `super` is still this file.
            inward = rf"^(super::){{1,{inline}}}" if inline else "^self::"
            yield from (re.sub(inward, "self::", path) for path in _paths(node))

    def resolver(self, tree: Tree) -> Resolver:
        return _Modules(tree).resolve


class _Modules:
    """A module is known by the folder in which its own modules would lie."""

    def __init__(self, tree: Tree) -> None:
        self._files, self._crates = tree.files, {}
        for path in (path for path in self._files if f"/{path}".endswith("/Cargo.toml")):
            if named := re.search(rb'\[package\][^\[]*?\bname\s*=\s*"([\w-]+)"', tree.read(path) or b""):
                self._crates[named[1].decode().replace("-", "_")] = joined(folder_of(path), "src")

    def resolve(self, path: str, written: str) -> list[str]:
        place, (first, *rest) = PurePosixPath(path), written.split("::")
        is_root = place.name in _OWN_FILES or place.parent.name in ("tests", "examples", "benches")
        here = folder_of(path) if is_root else path.removesuffix(".rs")
        if first == "crate":
            folders = (joined(str(each)) for each in place.parents)
            start = next((each for each in folders if self._file(each, ("lib.rs", "main.rs"))), here)
        elif first in ("self", "super"):
            start = joined(here, *[".."] * written.split("::").count("super"))
        elif self._module_file(joined(here, first)) or first not in self._crates:
            start = joined(here, first)
        else:
            start = self._crates[first]
        names = [name for name in rest if name != "super"]
        modules = (joined(start, *names[:length]) for length in range(len(names), -1, -1))
        return [file for module in modules for file in self._module_file(module)][:1]

    def _module_file(self, module: str) -> list[str]:
        return [f"{module}.rs"] if f"{module}.rs" in self._files else self._file(module, _OWN_FILES)

    def _file(self, folder: str, names: tuple[str, ...]) -> list[str]:
        return [path for name in names if (path := joined(folder, name)) in self._files]


def _paths(root: Node) -> Iterator[str]:
    """`a::{b, c::{d as e}}` gives `a::b` and `a::c::d`."""
    pending = [("", root)]
    while pending:
        prefix, node = pending.pop()
        if node.type in ("use_list", "scoped_use_list"):
            start = text_of(node.child_by_field_name("path"))
            members = (node.child_by_field_name("list") or node).named_children
            pending += [(f"{prefix}{start}::" if start else prefix, member) for member in members]
        elif not node.is_extra:
            yield prefix + text_of(node.child_by_field_name("path") if node.type == "use_as_clause" else node)
