"""Which files a Python file imports. A scan, not a parse: it is many times faster, and never fails."""

import codecs
import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from core.repo.languages.text import folder_of, joined

# Comments and strings are matched only so that the scan steps over them.
_SCAN = re.compile(
    rb"""\#[^\n]*
       | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z) | '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
       | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
       | [\n;:][ \t]*+(?:from(?=[ \t.])[ \t]*(?P<base>[\w.]+?)(?:[ \t]|\\\r?\n)*\b)?
         import(?=[ \t(*\\])[ \t]*(?P<names>\((?:[^()\#]++|\#[^\n]*+)*+\)|(?:[^\n\\\#;]++|\\\r?\n)*+)""",
    re.X | re.S,
)


class PythonModules:
    def __init__(self, paths: Collection[str]) -> None:
        # A package beats a module of its name, and a module beats its stub.
        ordered = sorted((path for path in paths if path.endswith((".py", ".pyi"))), key=lambda p: (p[-1] != "i", p))
        self._by_stem = {path.rpartition(".")[0].removesuffix("__init__").rstrip("/"): path for path in ordered}
        self._packages = _packages(paths)
        self._roots = import_roots(paths)
        self._starts: dict[str, list[str]] = {}

    def resolve(self, path: str, written: str) -> list[str]:
        folder, (base, _, name) = folder_of(path), written.partition(" ")
        module = base.lstrip(".")
        if level := len(base) - len(module):
            starts = [joined(folder, *[".."] * (level - 1))]
        else:
            starts = self._starts.get(folder) or self._starts.setdefault(folder, self._seen_from(folder))
        # What is imported from a module may be a module itself, or a compiled one that has no file here.
        wanted = [f"{module}.{name}", module] if base else [name]
        wanted.append(wanted[-1].rpartition(".")[0] or wanted[-1])
        stems = ("/".join(filter(None, [start, *dotted.split(".")])) for dotted in wanted for start in starts)
        return next(([self._by_stem[stem]] for stem in stems if stem in self._by_stem), [])

    def _seen_from(self, folder: str) -> list[str]:
        """A script, or a test outside a package, sees the files beside it first."""
        if self._packages.isdisjoint([folder, *map(str, PurePosixPath(folder).parents)]):
            return [folder, *self._roots]
        return self._roots if folder in self._packages else [*self._roots, folder]


def import_roots(paths: Collection[str]) -> list[str]:
    """The folders that hold top-level packages or modules, shallowest first."""
    packages = _packages(paths)
    holders = {folder_of(package) for package in packages}
    holders |= {path[: f"/{path}".index("/src/") + 3] for path in paths if re.search(r"(^|/)src/.*\.py$", path)}
    roots = {h for h in holders if packages.isdisjoint([h, *map(str, PurePosixPath(h).parents)])}
    return sorted(roots | {""}, key=lambda root: (root.count("/"), root))


def scan_imports(data: bytes) -> Iterator[str]:
    """What follows `from`, if anything; a space; and one of the names that follow `import`."""
    for match in _SCAN.finditer(b"\n" + data.removeprefix(codecs.BOM_UTF8)):
        if match["names"] is not None:
            names = re.sub(rb"#[^\n]*|[()\\]", b" ", match["names"]).decode(errors="replace")
            for name in filter(str.strip, names.split(",")):
                yield f"{(match['base'] or b'').decode()} {name.split()[0]}"


def _packages(paths: Collection[str]) -> set[str]:
    return {folder_of(path) for path in paths if path.endswith("/__init__.py")}
