"""A bundle as a file: a zip with its records, and the files of one snapshot under the ids of their content."""

import hashlib
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

from core.errors import InputError
from core.home import Home
from core.repo.capture import MAX_FILES
from core.repo.snapshot import Snapshot, object_store

MAX_BUNDLE_BYTES = 500_000_000
MAX_PART_BYTES = 100_000_000
"""Of the records, and of each file."""
MAX_SNAPSHOT_BYTES = 2_000_000_000
MAX_DEPTH = 100
_WRITTEN_AT_ONCE = 20_000_000
_ROW = re.compile(rb"(100644|100755|120000) blob ([0-9a-f]{40})\t(.+)|160000 commit [0-9a-f]{40}\t(.+)", re.S)


def pack(records: str, snapshot: Snapshot) -> bytes:
    blobs = {entry.blob: path for path, entry in snapshot.entries.items() if entry.mode != "160000"}
    if large := [path for path in blobs.values() if snapshot.entries[path].size > MAX_PART_BYTES]:
        raise InputError(f"{large[0]} is over 100 MB, which is too much for a bundle.")
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("bundle.json", records)
        archive.writestr("tree", snapshot.git("ls-tree", "-r", "-z", snapshot.tree))
        for path, data in snapshot.contents(blobs.values()):
            archive.writestr(f"blobs/{snapshot.entries[path].blob}", data)
    return packed.getvalue()


def records_in(data: bytes) -> bytes:
    with _opened(data) as archive:
        return _read(archive, "bundle.json")


def snapshot_in(home: Home, data: bytes) -> str:
    """Writes it to the object store, and returns its tree. Nothing is ever unpacked under its own name."""
    git = object_store(home)
    with _opened(data) as archive:
        listing = _read(archive, "tree")
        if listing.count(b"\0") > MAX_FILES:
            raise InputError(f"The bundle has over {MAX_FILES:,} files.")
        rows = [_ROW.fullmatch(row) for row in listing.split(b"\0")[:-1]]
        if not all(row and _stays_inside(row[3] or row[4]) for row in rows):
            raise InputError("The bundle names a path that no repository can hold.")
        blobs = [row[2].decode() for row in rows if row and row[2]]
        if sum(archive.getinfo(f"blobs/{blob}").file_size for blob in blobs) > MAX_SNAPSHOT_BYTES:
            raise InputError("The bundle's files are over 2 GB.")
        stream = bytearray()
        for left, blob in reversed(list(enumerate(set(blobs)))):
            content = _read(archive, f"blobs/{blob}")
            if hashlib.sha1(b"blob %d\0%s" % (len(content), content)).hexdigest() != blob:
                raise InputError("The bundle is damaged: a file is not what its id says.")
            stream += b"blob\ndata %d\n%s\n" % (len(content), content)
            if len(stream) > _WRITTEN_AT_ONCE or not left:
                git("fast-import", "--quiet", "--depth=0", stdin=bytes(stream))
                stream.clear()
    with git.staging(None) as staged:
        staged("update-index", "-z", "--index-info", stdin=listing[: listing.rfind(b"\0") + 1])
        return staged.text("write-tree")


def _stays_inside(path: bytes) -> bool:
    parts = os.fsdecode(path).lower().split("/")
    return len(parts) <= MAX_DEPTH and {"", ".", "..", ".git"}.isdisjoint(parts)


@contextmanager
def _opened(data: bytes) -> Iterator[zipfile.ZipFile]:
    if len(data) > MAX_BUNDLE_BYTES:
        raise InputError("The bundle is over 500 MB.")
    try:
        yield zipfile.ZipFile(io.BytesIO(data))
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, EOFError, ValueError, RuntimeError, OverflowError) as error:
        raise InputError("This is no Patchbay bundle, or it is damaged.") from error


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more is inflated than the header has announced."""
    about = archive.getinfo(name)
    if about.file_size > MAX_PART_BYTES or about.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("A part of the bundle is over 100 MB, or is packed in an unknown way.")
    with archive.open(about) as part:
        return part.read(about.file_size + 1)
