"""This module finds the packages whose built output the tests load. Those must be built anew for each patch."""

import posixpath
import re
from collections.abc import Iterator

from core.environments.javascript.project import Package, Project
from core.repo.paths import is_test

SOURCE_SUFFIXES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts")
_BUILD_SCRIPTS = ("build", "compile", "prepare", "prepack", "prepublishOnly", "prepublish")
_ONLY_SETS_UP_GIT_HOOKS = re.compile(r"(husky|simple-git-hooks|lefthook)( install)?")
_IMPORT = re.compile(rb"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']([^"'\n]+)["']""")
_PATH_OF_PROGRAM = re.compile(rb"""["'`](?:\.\.?/)*((?:dist|bin)/[\w./-]+|dist)["'`]""")
"""This finds a path such as `"../dist/cli.js"`, with which a test may start the program."""
_USUAL_OUTPUT_FOLDER = re.compile(r"(dist|build|out|distribution)([/-]|$)")
_STATED_OUTPUT_FOLDER = re.compile(r"""(?:"outDir"\s*:\s*"|(?:--out-dir|--outDir|--outdir|\s-d)[ =])([\w./-]+)""")
_SCRIPT_FILE = re.compile(r"[\w./-]{1,200}\.[cm]?[jt]s\b")
"""This finds `build/build.mjs` in a script."""
_HTTP_CLIENT = re.compile(r"""["'](undici|node-fetch|got|axios|(node:)?https)["']|\bawait fetch\(""")
_ADDRESS = re.compile(r"""["'`]https?://""")
_ENDINGS = ("", *SOURCE_SUFFIXES, ".json", ".vue", *(f"/index{suffix}" for suffix in SOURCE_SUFFIXES))


def build_script(package: Package) -> str:
    """Returns the name of the script that builds the package, or an empty string."""
    scripts = package.scripts
    names = [name for name in _BUILD_SCRIPTS if name in scripts]
    return next((name for name in names if not _ONLY_SETS_UP_GIT_HOOKS.fullmatch(scripts[name])), "")


def packages_to_build(project: Project, test_command: str) -> list[Package]:
    """Returns the packages whose output the tests load, each after those on which it depends."""
    if not any(build_script(package) for package in project.packages):
        return []
    needed = set(_loaded_as_built(project))
    if any(_is_in_output_folder(project.package, word.strip("'\"")) for word in test_command.split()):
        needed.add(project.package)
    return with_dependencies_first(project, needed)


def must_use_committed_output(package: Package) -> bool:
    """Returns whether the build downloads files, which no test run can, and its output is in the repository."""
    script = package.scripts.get(build_script(package), "")
    programs = [package.text(path) for path in _SCRIPT_FILE.findall(script)]
    downloads = any(_HTTP_CLIENT.search(text) and _ADDRESS.search(text) for text in programs)
    return downloads and all(any(package.has(file + ending) for ending in _ENDINGS) for file in _entry_files(package))


def is_loaded_as_built(project: Project, package: Package, file: str) -> bool:
    """Tells whether a file of a package, or else its entry point, leads to built output, also in another member."""
    if _owner_if_built(project, package.path(file)) and not _is_exported_source(package, file):
        return True
    members = [member for member in with_dependencies_first(project, {package}) if member != package]
    return any(_owner_if_built(project, member.folder) for member in members)


def _is_exported_source(package: Package, file: str) -> bool:
    """A name such as `shop/cart` need not be a file. `exports` may lead from it to a source."""
    targets = _strings_in(package.field("exports", f"./{file}")) if file else []
    return bool(targets) and not any(_is_built(package, posixpath.normpath(target)) for target in targets)


def built_entry_files(package: Package, loaded: list[str]) -> list[str]:
    """Returns those of a package's entry points, and of the files `loaded`, that lie in a folder of output."""
    files = [posixpath.normpath(file) for file in [*_entry_files(package), *loaded] if file]
    files = [file if file.endswith(SOURCE_SUFFIXES) else f"{file}.js" for file in files]
    return [file for file in files if _is_in_output_folder(package, file)]


def with_dependencies_first(project: Project, needed: set[Package]) -> list[Package]:
    """Returns the packages, each after the members of the workspace on which it depends."""
    ordered: list[Package] = []
    for package in project.packages:
        if package in needed:
            _add_after_dependencies(project, package, ordered, set())
    return ordered


def _add_after_dependencies(project: Project, package: Package, ordered: list[Package], seen: set[Package]) -> None:
    if package in ordered or package in seen:
        return
    seen.add(package)
    for name in package.dependencies:
        if member := project.package_named(name):
            _add_after_dependencies(project, member, ordered, seen)
    ordered.append(package)


def _loaded_as_built(project: Project) -> Iterator[Package]:
    """Yields a package for each sign that its built output is loaded. In a workspace, any file's imports count."""
    snapshot = project.snapshot
    by_name = {package.string("name"): package for package in project.packages}
    paths = [path for path in snapshot.files if path.endswith(SOURCE_SUFFIXES)]
    for source in snapshot.sources(path for path in paths if is_test(path) or project.root.members):
        for written in _imports_in(source.data):
            if written.startswith("."):
                if is_test(source.path):
                    yield from _owner_if_built(project, _resolve(source.path, written))
            elif package := by_name.get("/".join(written.split("/")[: 2 if written.startswith("@") else 1])):
                yield from _owner_if_built(project, package.folder)
        if is_test(source.path) and (owner := _owner_of(project, source.path)):
            for path in {match.decode() for match in _PATH_OF_PROGRAM.findall(source.data)}:
                if _is_in_output_folder(owner, path) or _imports_output(owner, path):
                    yield owner


def _imports_in(data: bytes) -> set[str]:
    return {match.decode(errors="replace") for match in _IMPORT.findall(data)}


def _resolve(importer: str, written: str) -> str:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(importer), written))
    return "" if target == "." else target


def _imports_output(package: Package, file: str) -> bool:
    """Returns whether a file in the repository only leads on to built output, as a short `bin/cli.js` often does."""
    relative_imports = [written for written in _imports_in(package.text(file).encode()) if written.startswith(".")]
    return any(_is_in_output_folder(package, _resolve(file, written)) for written in relative_imports)


def _owner_of(project: Project, path: str) -> Package | None:
    owners = [package for package in project.packages if f"{path}/".startswith(f"{package.folder}/".lstrip("/"))]
    return max(owners, key=lambda package: len(package.folder), default=None)


def _owner_if_built(project: Project, target: str) -> list[Package]:
    owner = _owner_of(project, target)
    if owner is None:
        return []
    files = _entry_files(owner) if target == owner.folder else [owner.route_to(target)]
    return [owner] if any(_is_built(owner, posixpath.normpath(file)) for file in files) else []


def _entry_files(package: Package) -> list[str]:
    exported = [file for file in _strings_in(package.field("exports")) if file.endswith(SOURCE_SUFFIXES)]
    entries = [file for file in [*exported, package.string("main")] if file and "*" not in file]
    return [file for file in entries if not re.search(r"\.d\.[cm]?ts$", file)] or ["index"]


def _strings_in(value: object) -> list[str]:
    if isinstance(value, dict):
        return _strings_in(list(value.values()))
    if isinstance(value, list):
        return [string for item in value for string in _strings_in(item)]
    return [value] if isinstance(value, str) else []


def _is_built(package: Package, file: str) -> bool:
    """Returns whether a file is the output of a build. Some projects commit theirs, so it may be in the repository."""
    if _is_in_output_folder(package, file):
        return True
    if is_test(f"{file}/") or is_test(f"{file}.js") or is_test(file) or file.startswith(("src/", "node_modules/")):
        return False
    stems = (file, re.sub(r"\.([cm]?)js$", r".\1ts", file))
    found = [stem + ending for stem in stems for ending in _ENDINGS if package.has(stem + ending)]
    if not found or _imports_output(package, found[0]):
        return True
    has_sources_elsewhere = any(
        package.has(f"src/{stem}{suffix}") for stem in _stems(file) for suffix in (".js", ".ts")
    )
    return found[0].endswith((".js", ".cjs", ".mjs")) and has_sources_elsewhere


def _stems(file: str) -> tuple[str, str]:
    return "index", posixpath.basename(file).partition(".")[0]


def _is_in_output_folder(package: Package, file: str) -> bool:
    file = file.removeprefix("./")
    settings = f"{package.text('tsconfig.json')} {package.scripts.get(build_script(package), '')}"
    stated = [posixpath.normpath(folder) for folder in _STATED_OUTPUT_FOLDER.findall(settings)]
    return bool(_USUAL_OUTPUT_FOLDER.match(file)) or any(f"{file}/".startswith(f"{folder}/") for folder in stated)
