"""A task packed for another process, which may be on a machine that shares no folder with this one."""

import io
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from core.home import Home
from core.progress import UNWATCHED, Progress
from core.repo.snapshot import Snapshot, object_store

T = TypeVar("T")


@dataclass(frozen=True)
class PackedTask(Generic[T]):
    task: bytes
    home: Home | None
    """None if the worker has its own."""
    objects: bytes
    """Then, a git pack with the trees of the task's snapshots. Like them, it holds no commit."""

    def carry_out(self) -> T:
        home = self.home or Home.default()
        if self.objects:
            object_store(home)("unpack-objects", "-q", stdin=self.objects)

        class Unpacker(pickle.Unpickler):
            def persistent_load(self, snapshot: Any) -> Snapshot | Progress:
                return Snapshot(home, *snapshot) if snapshot else UNWATCHED

        task: Callable[[], T] = Unpacker(io.BytesIO(self.task)).load()
        return task()


def pack_task(home: Home, task: Callable[[], T], *, remote: bool) -> PackedTask[T]:
    """A snapshot travels as its tree's id, and arrives in the worker's home. Whoever watches stays behind."""
    trees, packed = set[str](), io.BytesIO()

    class Packer(pickle.Pickler):
        def persistent_id(self, value: object) -> tuple[str, ...] | None:
            if isinstance(value, Snapshot):
                trees.add(value.tree)
                return value.tree, value.subfolder
            return () if isinstance(value, Progress) else None

    Packer(packed).dump(task)
    if not remote:
        return PackedTask(packed.getvalue(), home, b"")
    wanted = "".join(f"{tree}\n" for tree in trees).encode()
    return PackedTask(
        packed.getvalue(),
        None,
        object_store(home)("pack-objects", "-q", "--revs", "--stdout", "--window=0", stdin=wanted),
    )
