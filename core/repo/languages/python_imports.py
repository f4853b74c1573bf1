"""Which files a Python file imports. A scan, not a parse: it is many times faster, and never fails."""

import codecs
import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

# Comments and strings are matched only so that the scan steps over them.
_SCAN = re.compile(
    rb"""\#[^\n]*
       | \"\"\"(?:[^"\\]++|\\.|"(?!""))*+(?:\"\"\"|\Z) | '''(?:[^'\\]++|\\.|'(?!''))*+(?:'''|\Z)
       | "(?:[^"\\\n]++|\\.)*+"? | '(?:[^'\\\n]++|\\.)*+'?
       | [\n;:][ \t]*+(?:from(?=[ \t.])[ \t]*(?P<base>[\w.]+?)(?:[ \t]|\\\r?\n)*\b)?
         import(?=[ \t(*\\])[ \t]*(?P<names>\((?:[^()\#]++|\#[^\n]*+)*+\)|(?:[^\n\\\#;]++|\\\r?\n)*+)""",
    re.X | re.S,
)


class PythonImports:
    def __init__(self, paths: Collection[str]) -> None:
        self._by_stem = {_stem(path): path for path in sorted(paths, reverse=True) if _stem(path) is not None}
        self._packages = {_parent(path) for path in paths if path.endswith("/__init__.py")}
        self._roots = import_roots(paths)

    def of(self, path: str, data: bytes) -> set[str]:
        folder = _parent(path)
        # A script, or a test outside a package, also sees the files beside it.
        roots = self._roots if folder in self._packages else [folder, *self._roots]
        found = set()
        for base, name in _imports(data):
            module = base.lstrip(".")
            if level := len(base) - len(module):
                starts = ["/".join(folder.split("/")[: len(folder.split("/")) - level + 1])]
            else:
                starts = roots
            wanted = [f"{module}.{name}", module] if base else [name]
            stems = ("/".join(filter(None, [start, *dotted.split(".")])) for start in starts for dotted in wanted)
            found.add(next((self._by_stem[stem] for stem in stems if stem in self._by_stem), path))
        return found - {path}


def import_roots(paths: Collection[str]) -> list[str]:
    """The folders that hold top-level packages or modules, shallowest first."""
    packages = {_parent(path) for path in paths if path.endswith("/__init__.py")}
    holders = {_parent(package) for package in packages}
    holders |= {path[: path.index("src/") + 3] for path in paths if re.search(r"(^|/)src/.*\.py$", path)}
    roots = {h for h in holders if packages.isdisjoint([h, *map(str, PurePosixPath(h).parents)])}
    return sorted(roots | {""}, key=lambda root: (root.count("/"), root))


def _imports(data: bytes) -> Iterator[tuple[str, str]]:
    """Pairs of what follows `from`, if anything, and each name that follows `import`."""
    for match in _SCAN.finditer(b"\n" + data.removeprefix(codecs.BOM_UTF8)):
        if match["names"] is not None:
            names = re.sub(rb"#[^\n]*|[()\\]", b" ", match["names"]).decode(errors="replace")
            for name in filter(str.strip, names.split(",")):
                yield (match["base"] or b"").decode(), name.split()[0]


def _parent(path: str) -> str:
    return path.rpartition("/")[0]


def _stem(path: str) -> str | None:
    stem, _, suffix = path.rpartition(".")
    return stem.removesuffix("__init__").rstrip("/") if suffix == "py" else None
