"""This benchmark measures how far Patchbay's dependency graph agrees with grimp's."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from core import Home
from core.repo import find_repository
from core.repo.capture import capture
from core.repo.graph import dependency_graph
from core.repo.snapshot import Snapshot

# This runs in a process of its own, so that grimp finds the checkout and not an installed copy.
GRIMP_SCRIPT = """
import sys, grimp
graph = grimp.build_graph(sys.argv[1], cache_dir=None)
for module in graph.modules:
    print(module, *graph.find_modules_directly_imported_by(module))
"""


def imports_by_grimp(snapshot: Snapshot, package: Path) -> dict[str, list[str]]:
    """Returns each module of the package, with the modules that it imports."""
    with tempfile.TemporaryDirectory() as folder:
        snapshot.check_out(Path(folder))
        command = [sys.executable, "-c", GRIMP_SCRIPT, package.name]
        output = subprocess.check_output(command, cwd=folder / package.parent, text=True)
    imports = {}
    for line in output.splitlines():
        module, *imported = line.split()
        imports[module] = [other for other in imported if other != module]
    return imports


def module_names(snapshot: Snapshot, package: Path) -> dict[str, str]:
    """Returns the name of each of the package's modules by its path, such as "flask.app" for "src/flask/app.py"."""
    names = {}
    for path in snapshot.files:
        if Path(path).is_relative_to(package) and path.endswith(".py"):
            parts = Path(path).relative_to(package.parent).with_suffix("").parts
            names[path] = ".".join(parts).removesuffix(".__init__")
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("package", type=Path, help="its folder in the repository, such as src/flask")
    arguments = parser.parse_args()
    home = Home.default()
    origin = capture(home, find_repository(arguments.clone, "HEAD"))
    snapshot = origin.snapshot(home)
    package = arguments.package
    imports = imports_by_grimp(snapshot, package)
    theirs = {(module, other) for module, imported in imports.items() for other in imported}
    names = module_names(snapshot, package)
    edges = [(names.get(start), names.get(end)) for start, end in dependency_graph(snapshot).edges]
    ours = {(start, end) for start, end in edges if start in imports and end in imports}
    in_both = len(ours & theirs)
    in_either = len(ours | theirs)
    commit = (origin.commit or "")[:8]
    print(f"{package.name} at {commit}: {in_both:,} of {in_either:,} edges, {100 * in_both / in_either:.2f}%")
    print("Only ours:", list(ours - theirs)[:10], "\nOnly grimp's:", list(theirs - ours)[:10])


if __name__ == "__main__":
    main()
