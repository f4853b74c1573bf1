"""This module finds out, without running anything, how a Python project's names are usually imported."""

import ast
import re
import sys
import threading
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache

from core.issue_examples.python_syntax import parsed
from core.repo.git import GitError
from core.repo.languages.python_imports import import_roots
from core.repo.paths import is_test, is_vendored
from core.repo.snapshot import Snapshot

_NO_LIBRARY_CODE = ("doc", "docs", "example", "examples", "benchmarks", "bin", "scripts", "tools", "setup", "conftest")
_IMPORT = re.compile(r"(from (?P<module>[\w.]+) )?import \(?(?P<names>[\w., ]+)")
_DECLARATION = re.compile(r"""(?P<name>\w+) = (?P<maker>\w+)\(['"](?P=name)['"]\)""")
"""This matches `f = Function('f')`, which makes an object that has nothing but its name."""
_DOCUMENTS_AND_CODE = ("*.py", "*.rst", "*.md", "*.txt")


class ProjectNames:
    """A ProjectNames knows a project's modules, what they export, and how its docs and its code import names."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._exports: dict[str, frozenset[str]] = {}
        self.usual_in_docs = cache(self._usual_in_docs)
        self.usual_in_code = cache(self._usual_in_code)

    @cached_property
    def paths_by_module(self) -> dict[str, str]:
        paths = [path for path in self._snapshot.files if path.endswith(".py")]
        roots = sorted({self._snapshot.subfolder, *import_roots(paths)}, key=len, reverse=True)
        modules: dict[str, str] = {}
        for path in paths:
            root = next(root for root in roots if not root or path.startswith(f"{root}/"))
            parts = path.removeprefix(root).strip("/").removesuffix(".py").removesuffix("/__init__").split("/")
            folders = [*root.split("/"), parts[0]]
            is_library = not any(folder in _NO_LIBRARY_CODE or is_test(f"{folder}/") for folder in folders)
            is_test_script = len(parts) == 1 and is_test(path)
            if is_library and not is_test_script and all(part.isidentifier() for part in parts):
                modules.setdefault(".".join(parts), path)
        return modules

    @cached_property
    def packages(self) -> list[str]:
        """Returns the names of the top-level packages and modules, the largest first."""
        sizes = Counter(module.partition(".")[0] for module in self.paths_by_module)
        return [name for name, _ in sizes.most_common()]

    def owns(self, module: str) -> bool:
        return module.partition(".")[0] in self.packages

    def exports(self, module: str) -> frozenset[str]:
        """Returns the names that `from module import *` gives for certain."""
        if module not in self._exports:
            self._exports[module] = frozenset()  # Two modules may import each other.
            path = self.paths_by_module.get(module)
            tree = parsed((self._snapshot.read(path) or b"").decode(errors="replace")) if path else None
            if path and tree:
                package = module if path.endswith("__init__.py") else module.rpartition(".")[0]
                self._exports[module] = frozenset(self._public_names(tree, package))
        return self._exports[module]

    def _public_names(self, tree: ast.Module, package: str) -> set[str]:
        names: set[str] = set()
        for node in tree.body:
            match node:
                case ast.Assign([ast.Name("__all__")], ast.List(items) | ast.Tuple(items)):
                    return {str(item.value) for item in items if isinstance(item, ast.Constant)}
                case ast.ImportFrom(module, [ast.alias("*")], level):
                    base = package.rsplit(".", level - 1)[0] if level else ""
                    names |= self.exports(".".join(filter(None, [base, module])))
                case ast.ImportFrom(module, aliases, level) if level or self.owns(module or ""):
                    names |= {alias.asname or alias.name for alias in aliases}
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                    names.add(name)
                case ast.Assign(targets):
                    names |= {part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)}
        return {name for name in names if not name.startswith("_")}

    def _usual_in_docs(self, name: str, is_called: bool = False) -> str:
        """Returns the statement with which the docs and doctests most often bind this name, or an empty string.

        Docs may bind `f` in one way where they call it and in another where they do not, so the like use counts first.
        """
        use = re.compile(rf"(?<![\w.'\"]){re.escape(name)}\b(?P<call>\()?")
        all_uses: Counter[str] = Counter()
        like_uses: Counter[str] = Counter()
        waiting_by_path: dict[str, str] = {}
        for path, code in self._lines_of_docs:
            found = use.search(code) if name in code else None
            if not found:
                continue
            if binding := self._binding_of(name, code):
                all_uses[binding] += 1
                waiting_by_path[path] = binding
            elif (binding := waiting_by_path.pop(path, "")) and bool(found["call"]) == is_called:
                like_uses[binding] += 1
        return _most_common(like_uses or all_uses)

    def _usual_in_code(self, name: str) -> str:
        lines = [line for path, line in self._import_lines if name in line and path.endswith(".py")]
        return _most_common(Counter(filter(None, (self._binding_of(name, line) for line in lines))))

    @cached_property
    def _import_lines(self) -> list[tuple[str, str]]:
        # Git is many times faster with one fixed string than with a regular expression.
        return [row for row in self._grep(["-F", "-e", "import "], _DOCUMENTS_AND_CODE) if not is_vendored(row[0])]

    @cached_property
    def _lines_of_docs(self) -> list[tuple[str, str]]:
        """Returns the path and the code of each doctest's line, and of each other import in a document."""
        doctests = self._grep(["-F", "-e", ">>> "], _DOCUMENTS_AND_CODE)
        prompted = [(path, line.removeprefix(">>> ")) for path, line in doctests if line.startswith(">>> ")]
        return prompted + [(path, line) for path, line in self._import_lines if not path.endswith(".py")]

    def _binding_of(self, name: str, code: str) -> str:
        """Returns the part of this line that binds the name, as a statement of its own, or an empty string."""
        declared = _DECLARATION.fullmatch(code)
        if declared and declared["name"] == name:
            return f'{name} = {declared["maker"]}("{name}")'
        imported = _IMPORT.match(code)
        if not imported:
            return ""
        for clause in imported["names"].split(","):
            words = clause.split()
            binds_name = words == [name] or words[1:] == ["as", name]
            if binds_name and self._can_import(imported["module"], words[0]):
                start = f"from {imported['module']} " if imported["module"] else ""
                return f"{start}import {' '.join(words)}"
        return ""

    def _can_import(self, base: str | None, name: str) -> bool:
        """Docs also import from modules that only their reader has, such as `myapp.models`."""
        if base is None:
            return name in self.paths_by_module or not self.owns(name)
        is_standard = base.partition(".")[0] in sys.stdlib_module_names
        return is_standard or (base in self.paths_by_module and not is_test(self.paths_by_module[base]))

    def defining_module(self, name: str) -> str:
        """Returns the module that defines a name at its top level. Of several, that with the shortest name wins."""
        return min(self._definitions.get(name, []), key=lambda module: (module.count("."), module), default="")

    @cached_property
    def _definitions(self) -> dict[str, list[str]]:
        modules_by_path = {path: module for module, path in self.paths_by_module.items() if not is_test(path)}
        definitions = defaultdict(list)
        for path, line in self._grep(["-E", "-e", "^(class|def|async def) ", "-e", "^[A-Z][A-Za-z0-9_]* = "], ["*.py"]):
            found = re.match(r"(class |def |async def )?(\w+)", line)
            if found and path in modules_by_path:
                definitions[found[2]].append(modules_by_path[path])
        return definitions

    def lines_in_source(self, lines: Iterable[str]) -> set[str]:
        """Returns those of these stripped lines that the project's own code holds, apart from its tests."""
        wanted = set(lines)
        if not wanted:
            return set()
        found = self._grep(["-F", "-f", "-"], ["*.py"], "\n".join(wanted))
        paths = set(self.paths_by_module.values())
        return {line for path, line in found if line in wanted and path in paths and not is_test(path)}

    def _grep(self, options: list[str], patterns: Iterable[str], stdin: str = "") -> list[tuple[str, str]]:
        """Returns the path and the stripped text of each line that git finds."""
        tree = self._snapshot.tree
        try:
            output = self._snapshot.git("grep", "-z", "-a", *options, tree, "--", *patterns, stdin=stdin.encode())
        except GitError:  # Git fails if no line matches.
            return []
        rows = (row.partition("\0") for row in output.decode(errors="replace").split("\n"))
        return [(name.removeprefix(f"{tree}:"), line.strip()) for name, _, line in rows if line]


@lru_cache(maxsize=4)
def _names_in_thread(snapshot: Snapshot, _thread: int) -> ProjectNames:
    return ProjectNames(snapshot)


def project_names(snapshot: Snapshot) -> ProjectNames:
    """Searches a project once for all its issues. Each thread has its own, since `exports` fills its cache in steps."""
    return _names_in_thread(snapshot, threading.get_ident())


def _most_common(counts: Counter[str]) -> str:
    return min(counts, key=lambda statement: (-counts[statement], len(statement), statement)) if counts else ""
