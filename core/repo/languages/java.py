"""This module outlines Java files and resolves their imports."""

import re
from collections.abc import Iterator

from core.repo.languages.parsed import Parsed, text_of
from core.repo.languages.text import Resolver, Tree, nearest_path, paths_by_ending

# In `tax.Rate.Inner.VALUE`, this matches from `Rate` on, and its group is `Rate`.
_CLASS_AND_MEMBERS = re.compile(r"(\b[A-Z]\w*)\..*")


class Java(Parsed):
    """In Java, a file depends on the file of each class that it imports or uses."""

    grammar = "tree_sitter_java.language"
    definition = re.compile(
        rb"""\n[ \t]*+(?:(?:[a-z]++\ ){0,4}(?:class|interface|enum|record)\ +(\w+)              # public class Cart
                       | (?:public|private|protected|static|void)\ [^\n(=;]{0,200}?\b(\w++)\()  # public int total(
        """,
        re.X,
    )
    outline_query = """
        [(class_declaration name: (_) @name body: (_) @body) (interface_declaration name: (_) @name body: (_) @body)
         (enum_declaration name: (_) @name body: (_) @body) (record_declaration name: (_) @name body: (_) @body)
         (annotation_type_declaration name: (_) @name body: (_) @body)] @class
        [(method_declaration name: (_) @name body: (_)? @body) (constructor_declaration name: (_) @name body: (_) @body)
         (compact_constructor_declaration name: (_) @name body: (_) @body)] @function
        [(field_declaration declarator: (_ name: (_) @name)) (constant_declaration declarator: (_ name: (_) @name))
         (enum_constant name: (_) @name)] @variable
        [(line_comment) (block_comment) (package_declaration)] @comment
    """
    import_query = """
        [(package_declaration) (import_declaration) (type_identifier)] @import
        [(method_invocation object: (identifier) @import) (field_access object: (identifier) @import)]
    """

    def imports(self, data: bytes) -> Iterator[str]:
        """Yields the imported names, and then each full name that a class used without an import could have.

        Such a class is in the file's own package, or in a package that is imported with `*`.
        """
        imported: list[str] = []
        visible_packages: list[str] = []
        used_names: set[str] = set()
        for node in self.imported_nodes(data):
            if not node.type.endswith("_declaration"):
                used_names.add(text_of(node))
                continue
            names = [text_of(child) for child in node.named_children if child.type.endswith("identifier")]
            if node.type == "import_declaration":
                imported += names
            if node.type == "package_declaration" or "*" in text_of(node):
                visible_packages += names
        yield from imported

        imported_classes = {name.rpartition(".")[2] for name in imported}
        other_classes = sorted(name for name in used_names - imported_classes if name[:1].isupper())
        for package in visible_packages or [""]:
            for name in other_classes:
                yield f"{package}.{name}".lstrip(".")

    def resolver(self, tree: Tree) -> Resolver:
        files = paths_by_ending(path for path in tree.files if path.endswith(".java"))

        def resolve(path: str, written: str) -> list[str]:
            # A nested class or a member lies in the file of its outermost class.
            outermost_class = _CLASS_AND_MEMBERS.sub(r"\1", written)
            ending = outermost_class.replace(".", "/") + ".java"
            file = nearest_path(path, files.get(ending, ()))
            return [file] if file else []

        return resolve
