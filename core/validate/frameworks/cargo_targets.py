"""This module finds the targets of a Cargo project, and the files of each target's modules."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import PurePosixPath
from typing import Any

from core.repo.languages.text import folder_of, join_path
from core.repo.paths import is_vendored
from core.repo.snapshot import Snapshot
from core.validate.frameworks.rust_items import Item, read_items

_FOLDERS_BY_KIND = {"bin": "src/bin", "test": "tests", "example": "examples", "bench": "benches"}
_PATH_ATTRIBUTE = re.compile(r'\bpath\s*=\s*"([^"]+)"')
_DECLARATION_IN_MACRO = re.compile(rb"\bmod\s+(\w+)\s*;")
_INCLUSION = re.compile(
    rb'\b(?:(?P<docs>doc\s*=\s*include_str|doctest)|include(?:_str|_bytes)?)!\(\s*"(?P<path>[^"]+)"'
)


@dataclass(frozen=True)
class Target:
    """A Target is one crate of a package: its library, a program, an integration test, an example or a benchmark."""

    package: str
    kind: str
    name: str
    root: str
    is_tested: bool
    has_doc_tests: bool
    has_harness: bool

    @property
    def flags(self) -> tuple[str, ...]:
        """These make `cargo test` run this target. `--package` would change the features of the dependencies."""
        return ("--lib",) if self.kind == "lib" else (f"--{self.kind}", self.name)


@dataclass(frozen=True)
class Module:
    """A Module is a file of a crate. Its `names` lead to it from the crate's root."""

    path: str
    names: tuple[str, ...]
    is_test_code: bool


def read_manifest(data: bytes | None) -> dict[str, Any]:
    """Returns the tables of a Cargo.toml. One that cannot be read has none, and Cargo will report it."""
    try:
        return tomllib.loads((data or b"").decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return {}


def table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


class Crates:
    """Crates holds the targets and the Rust files of one snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._modules_by_root: dict[str, list[Module]] = {}

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return dict(self._snapshot.contents(self._own_files(".rs")))

    def _own_files(self, ending: str) -> list[str]:
        entries = self._snapshot.entries
        vendored = tuple(f"{folder_of(path)}/" for path in entries if path.endswith("/.cargo-checksum.json"))
        paths = [path for path, entry in entries.items() if entry.is_file and f"/{path}".endswith(ending)]
        return [path for path in paths if not (is_vendored(path) and path.startswith(vendored))]

    @cached_property
    def targets(self) -> list[Target]:
        manifests = self._snapshot.contents(self._own_files("/Cargo.toml"))
        return [target for path, data in manifests for target in self._targets_in(folder_of(path), read_manifest(data))]

    def _targets_in(self, folder: str, manifest: dict[str, Any]) -> Iterator[Target]:
        package = table(manifest.get("package")).get("name")
        if not isinstance(package, str):
            return
        settings = [("lib", {"name": package, "path": "src/lib.rs"} | table(manifest.get("lib")))]
        for kind in _FOLDERS_BY_KIND:
            stated = [table(entry) for entry in manifest[kind]] if isinstance(manifest.get(kind), list) else []
            found = self._found_by_convention(folder, kind, package)
            settings += [(kind, {"path": found.get(str(entry.get("name")), "")} | entry) for entry in stated]
            if table(manifest["package"]).get(f"auto{kind}s".replace("benchs", "benches")) is not False:
                settings += [(kind, {"name": name, "path": path}) for name, path in found.items()]
        roots = set()
        for kind, entry in settings:
            root = join_path(folder, str(entry["path"]))
            if root in self.sources and (kind, root) not in roots:
                roots.add((kind, root))
                yield Target(
                    package=package,
                    kind=kind,
                    name=str(entry.get("name")),
                    root=root,
                    is_tested=bool(entry.get("test", kind in ("lib", "bin", "test"))),
                    has_doc_tests=kind == "lib" and bool(entry.get("doctest", True)),
                    has_harness=bool(entry.get("harness", True)),
                )

    def _found_by_convention(self, folder: str, kind: str, package: str) -> dict[str, str]:
        """Returns the paths of the targets that Cargo finds by itself, from the package's folder, by their names."""
        found = {package: "src/main.rs"} if kind == "bin" else {}
        pattern = re.compile(rf"{re.escape(join_path(folder, _FOLDERS_BY_KIND[kind]))}/([^/]+)(\.rs|/main\.rs)")
        for path in self.sources:
            if match := pattern.fullmatch(path):
                found[match[1]] = str(PurePosixPath(path).relative_to(folder))
        return found

    def targets_with(self, path: str) -> list[Target]:
        """Returns the targets that have the file among their modules."""
        return [target for target in self.targets if any(module.path == path for module in self.modules(target.root))]

    def modules(self, root: str) -> list[Module]:
        if root not in self._modules_by_root:
            modules: list[Module] = []
            if root in self.sources:
                self._add_modules(Module(root, (), is_test_code=False), folder_of(root), modules, {root})
            self._modules_by_root[root] = modules
        return self._modules_by_root[root]

    def _add_modules(self, module: Module, folder: str, modules: list[Module], above: set[str]) -> None:
        """Adds a module, and those that it declares. `folder` is where their files lie by default."""
        modules.append(module)
        data = self.sources[module.path]
        file = read_items(data)
        for outer, item in file.descendants():
            inline_names = [part.name for part in outer]
            stated_paths = [path for attribute in item.attributes for path in _PATH_ATTRIBUTE.findall(attribute)]
            base = join_path(folder, *inline_names)
            for name in _declared_modules(item, data):
                stated = [join_path(base if outer else folder_of(module.path), path) for path in stated_paths]
                usual = [join_path(base, f"{name}.rs"), join_path(base, name, "mod.rs")]
                for path in dict.fromkeys([*stated, *usual]):
                    if path not in self.sources or path in above:
                        continue
                    declared = read_items(self.sources[path])
                    is_test_code = module.is_test_code or any(part.is_test_code for part in (*outer, item, declared))
                    holds_only_tests = item.is_named_for_tests and declared.holds_test_functions
                    child = Module(path, (*module.names, *inline_names, name), is_test_code or holds_only_tests)
                    own_folder = folder_of(path) if path in stated else join_path(base, name)
                    self._add_modules(child, own_folder, modules, {*above, path})

    def locate(self, root: str, name: str) -> tuple[str, str]:
        """Returns the file of the crate's test `cart::tests::adds`, and its name within that file: `tests::adds`."""
        names = tuple(part.removeprefix("r#") for part in name.split("::"))
        around = [module for module in self.modules(root) if names[:-1][: len(module.names)] == module.names]
        if not around:
            return root, name
        depth = max(len(module.names) for module in around)
        innermost = [module.path for module in around if len(module.names) == depth]
        # Each platform may have its own file for one module.
        path = next((path for path in innermost if names[-1].encode() in self.sources[path]), innermost[0])
        return path, "::".join(names[depth:])

    def full_names(self, root: str, path: str, name: str) -> list[str]:
        """Returns the names by which a crate knows a test of one of its files."""
        return ["::".join([*module.names, name]) for module in self.modules(root) if module.path == path]

    def is_test_code(self, path: str) -> bool:
        """Returns whether a file is compiled or included only for tests. The examples in docs are tests too."""
        uses = [*self._uses_as_module(path), *self._uses_by_inclusion.get(path, ())]
        return bool(uses) and all(uses)

    def _uses_as_module(self, path: str) -> list[bool]:
        """Says of each crate that has the file as a module whether it is test code there."""
        if path not in self.sources:
            return []
        return [
            module.is_test_code or target.kind == "test"
            for target in self.targets
            for module in self.modules(target.root)
            if module.path == path
        ]

    @cached_property
    def _uses_by_inclusion(self) -> dict[str, list[bool]]:
        """This says of each `include_str!` and its like whether it serves tests, by the file that it includes."""
        uses: dict[str, list[bool]] = {}
        for path, data in self.sources.items():
            inclusions = list(_INCLUSION.finditer(data))
            if not inclusions:
                continue
            as_module = self._uses_as_module(path)
            test_spans = [item.span for _, item in read_items(data).descendants() if item.is_test_code]
            for inclusion in inclusions:
                is_in_tests = any(start <= inclusion.start() < end for start, end in test_spans)
                serves_tests = is_in_tests or bool(inclusion["docs"]) or (bool(as_module) and all(as_module))
                included = join_path(folder_of(path), inclusion["path"].decode(errors="replace"))
                uses.setdefault(included, []).append(serves_tests)
        return uses


@lru_cache(maxsize=8)
def crates_of(snapshot: Snapshot) -> Crates:
    return Crates(snapshot)


def _declared_modules(item: Item, data: bytes) -> list[str]:
    """Returns the name in `mod cart;`, or the names of such declarations within a macro's call."""
    if item.kind == "macro_invocation":
        return [name.decode() for name in _DECLARATION_IN_MACRO.findall(data, *item.span)]
    return [item.name] if item.kind == "mod_item" and item.body is None else []
