"""This module outlines Go files and resolves their imports."""

import re
from collections.abc import Iterable

from core.repo.languages.parsed import Parsed
from core.repo.languages.text import Resolver, Tree, folder_of, join_path

_OWN_PACKAGE = "."
"""Every file is given this import, which stands for the package in which it lies."""
# This matches `module example.org/shop` in a `go.mod`.
_MODULE = re.compile(rb"^module\s+(\S+)", re.M)


class Go(Parsed):
    """In Go, an import means every file of a package. A test also depends on the package in which it lies."""

    grammar = "tree_sitter_go.language"
    # This matches `func New`, `func (c *Cart) Total`, `type Cart`, `var cart` and `const Rate`.
    definition = re.compile(rb"\n(?:func(?: \([^\n)]*+\))?|type|var|const) +(\w+)")
    directives = (b"//go:", b"// +build", b"//export")
    outline_query = """
        (function_declaration name: (_) @name body: (_)? @body) @function
        (method_declaration
            receiver: (_ (_ type: [(type_identifier) @owner (_ . (type_identifier) @owner)
                                   (pointer_type (generic_type type: (_) @owner))]))
            name: (_) @name body: (_)? @body) @function
        (type_spec name: (_) @name type: [(struct_type) (interface_type)]) @class
        (field_declaration name: (_) @name) @variable
        (method_elem name: (_) @name) @variable
        [(type_spec name: (_) @name) (type_alias name: (_) @name)] @variable
        [(var_spec name: (identifier) @name) (const_spec name: (identifier) @name)] @variable
        [(comment) (package_clause)] @comment
    """
    import_query = "(import_spec path: (_) @import)"

    def imports(self, data: bytes) -> Iterable[str]:
        return [_OWN_PACKAGE, *super().imports(data)]

    def resolver(self, tree: Tree) -> Resolver:
        package_files: dict[str, list[str]] = {}
        module_folders: dict[str, str] = {}
        for path in tree.files:
            if path.endswith(".go") and not path.endswith("_test.go"):
                package_files.setdefault(folder_of(path), []).append(path)
            elif f"/{path}".endswith("/go.mod"):
                declaration = _MODULE.search(tree.read(path) or b"")
                if declaration:
                    module_name = declaration[1].decode(errors="replace").strip('"')
                    module_folders[module_name] = folder_of(path)

        def resolve(path: str, written: str) -> list[str]:
            if written == _OWN_PACKAGE:
                return package_files.get(folder_of(path), []) if path.endswith("_test.go") else []
            enclosing_modules = [name for name in module_folders if f"{written}/".startswith(f"{name}/")]
            module = max(enclosing_modules, key=len, default=None)
            if not module:
                return []
            within_module = written[len(module) + 1 :]
            return package_files.get(join_path(module_folders[module], within_module), [])

        return resolve
