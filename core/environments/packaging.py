"""The files that say how a project is installed. A build obeys them, and has the network."""

from pathlib import PurePosixPath

from core.environments.configuration import CONFIGURATION
from core.environments.ecosystems import ECOSYSTEMS
from core.repo.snapshot import Snapshot


def is_packaging(path: str) -> bool:
    if PurePosixPath(path).name == CONFIGURATION:
        return True
    return any(ecosystem.packaging_files.search(path) for ecosystem in ECOSYSTEMS)


def changed_packaging(snapshot: Snapshot, patched: Snapshot) -> list[str]:
    """Returns the paths of the packaging files that differ between two snapshots."""
    return [path for path in snapshot.changed(patched) if is_packaging(path)]


def with_packaging(snapshot: Snapshot, patched: Snapshot) -> Snapshot:
    """Returns the snapshot with the packaging files of the patched one, and with none of its other changes."""
    return snapshot.with_files({path: patched.read(path) for path in changed_packaging(snapshot, patched)})
