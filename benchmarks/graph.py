"""How far the dependency graph agrees with grimp's."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

from core import Home
from core.repo import find_repository
from core.repo.capture import capture
from core.repo.graph import dependency_graph

# In a process of its own, so that grimp finds the checkout and not an installed copy.
GRIMP = """
import sys, grimp
graph = grimp.build_graph(sys.argv[1], cache_dir=None)
for module in graph.modules:
    print(module, *graph.find_modules_directly_imported_by(module))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone")
    parser.add_argument("package", type=Path, help="its folder in the repository, such as src/flask")
    arguments, home = parser.parse_args(), Home.default()
    origin = capture(home, find_repository(arguments.clone, "HEAD"))
    snapshot, package = origin.snapshot(home), arguments.package
    with tempfile.TemporaryDirectory() as folder:
        snapshot.check_out(Path(folder))
        command = [sys.executable, "-c", GRIMP, package.name]
        rows = [
            row.split() for row in subprocess.check_output(command, cwd=folder / package.parent, text=True).splitlines()
        ]
    theirs, modules = (
        {(row[0], other) for row in rows for other in row[1:] if other != row[0]},
        {row[0] for row in rows},
    )
    names = {
        path: ".".join(Path(path).relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
        for path in snapshot.files
        if Path(path).is_relative_to(package) and path.endswith(".py")
    }
    edges = ((names.get(start), names.get(end)) for start, end in dependency_graph(snapshot).edges)
    ours = {(start, end) for start, end in edges if start in modules and end in modules}
    agreed, either = len(ours & theirs), len(ours | theirs)
    print(
        f"{package.name} at {(origin.commit or '')[:8]}: {agreed:,} of {either:,} edges, {100 * agreed / either:.2f}%"
    )
    print("Only ours:", list(ours - theirs)[:10], "\nOnly grimp's:", list(theirs - ours)[:10])


if __name__ == "__main__":
    main()
