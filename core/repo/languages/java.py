"""Java."""

import re
from collections.abc import Iterator

from core.repo.languages.parsed import Parsed, text_of
from core.repo.languages.text import Resolver, Tree, by_ending, nearest


class Java(Parsed):
    grammar = "tree_sitter_java.language"
    definition = re.compile(
        rb"""\n[ \t]*+(?:(?:[a-z]++\ ){0,4}(?:class|interface|enum|record)\ +(\w+)
                       | (?:public|private|protected|static|void)\ [^\n(=;]{0,200}?\b(\w++)\()""",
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
        """A class of the file's own package, or of one imported with `*`, shows only where it is used."""
        packages, imported, used = list[str](), list[str](), set[str]()
        for node in self.imported_nodes(data):
            if not node.type.endswith("_declaration"):
                used.add(text_of(node))
                continue
            names = [text_of(part) for part in node.named_children if part.type.endswith("identifier")]
            imported += names if node.type == "import_declaration" else []
            packages += names if node.type == "package_declaration" or "*" in text_of(node) else []
        yield from imported
        classes = sorted(name for name in used - {each.rpartition(".")[2] for each in imported} if name[:1].isupper())
        yield from (f"{package}.{name}".lstrip(".") for package in packages or [""] for name in classes)

    def resolver(self, tree: Tree) -> Resolver:
        files = by_ending(path for path in tree.files if path.endswith(".java"))

        def resolve(path: str, written: str) -> list[str]:
            """What follows the first class in a name lies in that class's file."""
            outermost = re.sub(r"(\b[A-Z]\w*)\..*", r"\1", written)
            return nearest(path, files.get(f"{outermost.replace('.', '/')}.java", ()))

        return resolve
