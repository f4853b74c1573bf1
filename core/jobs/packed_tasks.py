"""This module packs a task for another process, which may be on a machine that shares no folder with this one."""

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from core.home import Home
from core.progress import UNWATCHED, Progress
from core.repo.snapshot import Snapshot, object_store
from core.repo.submodules import Submodule

T = TypeVar("T")
_PROGRESS_REFERENCE = ()
"""This stands for a `Progress` in a pickle. A `Snapshot` is there as its tree's id and its subfolder."""


@dataclass(frozen=True)
class PackedTask(Generic[T]):
    """A PackedTask holds a pickled function, and what a worker needs to open that function's snapshots."""

    task: bytes
    home: Home | None
    """This is None for a remote worker, which uses its own home folder."""
    objects: bytes
    """For a remote worker, this is a git pack with the trees of the task's snapshots. It holds no commit."""

    def carry_out(self) -> T:
        """Unpacks the task in the worker's process, runs it, and returns its result."""
        home = self.home or Home.default()
        if self.objects:
            object_store(home)("unpack-objects", "-q", stdin=self.objects)

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, reference: Any) -> Snapshot | Progress:
                if reference == _PROGRESS_REFERENCE:
                    return UNWATCHED
                tree, subfolder = reference
                return Snapshot(home, tree, subfolder)

        task: Callable[[], T] = Unpacker(io.BytesIO(self.task)).load()
        return task()


def pack_task(home: Home, task: Callable[[], T], *, remote: bool) -> PackedTask[T]:
    """Pickles a task. The worker gets each snapshot in its own home folder, and `UNWATCHED` for each `Progress`."""
    trees: set[str] = set()

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> tuple[str, ...] | None:
            if isinstance(value, Snapshot):
                trees.add(value.tree)
                return value.tree, value.subfolder
            if isinstance(value, Submodule):
                trees.add(value.tree)
            return _PROGRESS_REFERENCE if isinstance(value, Progress) else None

    pickled = io.BytesIO()
    Packer(pickled).dump(task)
    if not remote:
        return PackedTask(pickled.getvalue(), home=home, objects=b"")
    tree_list = "".join(f"{tree}\n" for tree in trees).encode()
    git_pack = object_store(home)("pack-objects", "-q", "--revs", "--stdout", "--window=0", stdin=tree_list)
    return PackedTask(pickled.getvalue(), home=None, objects=git_pack)
