"""The repository's files as a tree that opens folder by folder, or as the matches of a search."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

import streamlit as st

from core.runs.run import Run
from pages.widgets.common.session import remembered
from pages.widgets.common.view import Handlers, view

SHOWN = 400


@dataclass(frozen=True)
class Node:
    path: str
    name: str
    depth: int
    folder: bool
    on: bool
    """Open, for a folder; chosen, for a file."""


def show_tree(run: Run, chosen: Collection[str], handlers: Handlers, *, height: int) -> None:
    paths = list(run.snapshot.files)
    holding = {str(folder) for path in chosen for folder in PurePosixPath(path).parents}
    opened: set[str] = remembered(run, "tree").setdefault("opened", holding)
    search = st.text_input(
        "Search the tree", placeholder="Search the tree", type="search", live=True, label_visibility="collapsed"
    )
    if terms := search.casefold().split():
        found = [path for path in paths if all(term in path.casefold() for term in terms)]
        nodes = [Node(path, path, 0, False, path in chosen) for path in sorted(found, key=len)]
    else:
        nodes = list(_below("", paths, opened, chosen))
    handlers = {"open": lambda path: opened.symmetric_difference_update([path]), **handlers}
    view("tree", "tree", handlers, height=height, nodes=nodes[:SHOWN], more=max(0, len(nodes) - SHOWN))


def _below(prefix: str, paths: list[str], opened: set[str], chosen: Collection[str]) -> Iterator[Node]:
    folders: dict[str, list[str]] = {}
    for path in paths:
        name, slash, _ = path.removeprefix(prefix).partition("/")
        folders.setdefault(name if slash else "", []).append(path)
    files, depth = folders.pop("", []), prefix.count("/")
    for name, inside in sorted(folders.items()):
        yield Node(prefix + name, name, depth, True, prefix + name in opened)
        if prefix + name in opened:
            yield from _below(f"{prefix}{name}/", inside, opened, chosen)
    yield from (Node(path, path.removeprefix(prefix), depth, False, path in chosen) for path in files)
