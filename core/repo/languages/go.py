"""Go."""

import re
from collections.abc import Iterable

from core.repo.languages.parsed import Parsed
from core.repo.languages.text import Resolver, Tree, folder_of, joined

_OWN_PACKAGE = "."
_MODULE = re.compile(rb"^module\s+(\S+)", re.M)


class Go(Parsed):
    grammar = "tree_sitter_go.language"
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
        """An import means every file of a package. A test also depends on the package that it lies in."""
        packages: dict[str, list[str]] = {}
        modules: dict[str, str] = {}
        for path in tree.files:
            if path.endswith(".go") and not path.endswith("_test.go"):
                packages.setdefault(folder_of(path), []).append(path)
            elif f"/{path}".endswith("/go.mod") and (named := _MODULE.search(tree.read(path) or b"")):
                modules[named[1].decode(errors="replace").strip('"')] = folder_of(path)

        def resolve(path: str, written: str) -> list[str]:
            if written == _OWN_PACKAGE:
                return packages.get(folder_of(path), []) if path.endswith("_test.go") else []
            module = max((name for name in modules if f"{written}/".startswith(f"{name}/")), key=len, default=None)
            return packages.get(joined(modules[module], written[len(module) + 1 :]), []) if module else []

        return resolve
