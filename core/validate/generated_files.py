"""With an interpreter or an image, Patchbay builds nothing. It borrows what installing the project has generated."""

from pathlib import Path

from core.repo.git import Git
from core.repo.snapshot import Snapshot

_GENERATED_FILES = ("*version*.py", "*.so")
"""Installing a project generates such files in its packages. git ignores them, but the package may need them."""


def generated_paths(installed_project: Path, snapshot: Snapshot) -> list[str]:
    """Returns `node_modules`, and files such as `_version.py`, if they lie within the user's or the image's project."""
    found = [installed_project / "node_modules", installed_project / snapshot.subfolder / "node_modules"]
    packages = [path.rpartition("/")[0] for path in snapshot.entries if path.endswith("/__init__.py")]
    for package in packages:
        for pattern in _GENERATED_FILES:
            found += (installed_project / package).glob(pattern)

    # The user's checkout may be at a later revision, whose tracked files must not reach the tests of this one.
    tracked = []
    if (installed_project / ".git").exists():
        tracked = (Git(installed_project).ask("ls-files", "-z") or "").split("\0")
    inside = [path for path in found if path.exists() and path.resolve().is_relative_to(installed_project)]
    return sorted({str(path.relative_to(installed_project)) for path in inside}.difference(tracked))
