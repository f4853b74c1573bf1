"""C."""

import re

from core.repo.languages.parsed import Parsed
from core.repo.languages.text import Resolver, Tree, by_ending, folder_of, joined, nearest

_NAMED = "(function_declarator declarator: (identifier) @name)"
_FUNCTION = f"[{_NAMED} (pointer_declarator declarator: [{_NAMED} (pointer_declarator declarator: {_NAMED})])]"
_VARIABLE = "[(identifier) @name (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])]"


class C(Parsed):
    grammar = "tree_sitter_c.language"
    definition = re.compile(
        rb"""\n(?:\#define\ +(\w+)
             | (?:typedef\ )?(?:struct|union|enum)\ +(\w++)\ *\{
             | (?:\w++[ \t*]++(?!\()){0,8}(\w++)\ ?\([^\n;]*+(?!;))""",
        re.X,
    )
    outline_query = f"""
        (function_definition declarator: {_FUNCTION} body: (_) @body) @function
        (preproc_function_def name: (_) @name) @function
        (type_definition type: (_ !name body: (_)) declarator: (type_identifier) @name) @class
        [(struct_specifier name: (_) @name body: (_)) (union_specifier name: (_) @name body: (_))
         (enum_specifier name: (_) @name body: (_))] @class
        (type_definition declarator: (type_identifier) @name) @variable
        (declaration declarator: {_VARIABLE}) @variable
        [(preproc_def name: (_) @name) (enumerator name: (_) @name)] @variable
        [(comment) (field_declaration)] @comment
    """
    import_query = "(preproc_include path: [(string_literal) (system_lib_string)] @import)"

    def resolver(self, tree: Tree) -> Resolver:
        """Whoever includes a header also depends on the file of its name that implements it."""
        files = by_ending(path for path in tree.files if path.endswith((".c", ".h")))

        def resolve(path: str, written: str) -> list[str]:
            name = written.strip("<>")
            beside = joined(folder_of(path), name)
            headers = [beside] if beside in tree.files and name == written else nearest(path, files.get(name, ()))
            stems = [header.rpartition("/")[2].removesuffix(".h") for header in headers if header.endswith(".h")]
            return headers + [source for stem in stems for source in nearest(headers[0], files.get(f"{stem}.c", ()))]

        return resolve
