"""The files that say how a project is installed. A build obeys them, and has the network."""

import re

from core.repo.snapshot import Snapshot

_PACKAGING_FILE = re.compile(
    r"""
    (^|/)
    ( patchbay\.toml | pyproject\.toml | setup\.(py|cfg) | MANIFEST\.in | (hatch|pdm)_build\.py | meson\.build
    | uv\.toml | Pipfile | \.python-version | package(-lock)?\.json | [^/]+\.lock
    | [^/]*(requirements|constraints)[^/]*\.(txt|in) | requirements/[^/]+\.(txt|in)
    )$
    """,
    re.VERBOSE,
)


def changed_packaging(snapshot: Snapshot, patched: Snapshot) -> list[str]:
    """Returns the paths of the packaging files that differ between two snapshots."""
    return [path for path in snapshot.changed(patched) if _PACKAGING_FILE.search(path)]


def with_packaging(snapshot: Snapshot, patched: Snapshot) -> Snapshot:
    """Returns the snapshot with the packaging files of the patched one, and with none of its other changes."""
    return snapshot.with_files({path: patched.read(path) for path in changed_packaging(snapshot, patched)})
