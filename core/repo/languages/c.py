"""This module outlines C files and resolves their includes."""

import re

from core.repo.languages.parsed import Parsed
from core.repo.languages.text import Resolver, Tree, folder_of, join_path, nearest_path, paths_by_ending

_HEADER_SUFFIXES = ("h", "hh", "hpp", "hxx", "ipp")
_IMPLEMENTATION_SUFFIXES = ("c", "cc", "cpp", "cxx")
# These parts of the outline query find the name in a declarator, behind up to two levels such as the stars of `**f()`.
_NAMED = "(function_declarator declarator: (identifier) @name)"
_FUNCTION = f"[{_NAMED} (pointer_declarator declarator: [{_NAMED} (pointer_declarator declarator: {_NAMED})])]"
_VARIABLE = "[(identifier) @name (_ declarator: [(identifier) @name (_ declarator: (identifier) @name)])]"


class C(Parsed):
    """In C, a file depends on each header that it includes, and on the source file with that header's name."""

    grammar = "tree_sitter_c.language"
    definition = re.compile(
        rb"""\n(?:\#define\ +(\w+)                                           # #define RATE
             | (?:typedef\ )?(?:struct|union|enum)\ +(\w++)\ *\{             # struct cart {
             | (?:\w++[ \t*]++(?!\()){0,8}(\w++)\ ?\([^\n;]*+(?!;))          # int total(int net), with no semicolon
        """,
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
    # This finds a macro, as in `int API main(void)`, or C++, which many headers hold.
    beyond_grammar = re.compile(rb"\b[A-Z][A-Z0-9_]{2,}\b|::|\b(class|namespace|template|using)\b")
    import_query = "(preproc_include path: [(string_literal) (system_lib_string)] @import)"

    def resolver(self, tree: Tree) -> Resolver:
        suffixes = (*_HEADER_SUFFIXES, *_IMPLEMENTATION_SUFFIXES)
        files = paths_by_ending(path for path in tree.files if path.rpartition(".")[2] in suffixes)

        def find_included(path: str, written: str) -> str | None:
            """A name in quotes is first looked for beside the including file. A name in angle brackets is not."""
            name = written.strip("<>")
            is_quoted = name == written
            beside = join_path(folder_of(path), name)
            if is_quoted and beside in tree.files:
                return beside
            return nearest_path(path, files.get(name, ()))

        def resolve(path: str, written: str) -> list[str]:
            included = find_included(path, written)
            if included is None:
                return []
            stem, _, suffix = included.rpartition("/")[2].rpartition(".")
            if suffix not in _HEADER_SUFFIXES:
                return [included]
            namesakes = [file for ending in _IMPLEMENTATION_SUFFIXES for file in files.get(f"{stem}.{ending}", ())]
            implementation = nearest_path(included, namesakes)
            return [included, implementation] if implementation else [included]

        return resolve
