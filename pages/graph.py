"""Dependency graph: what the chosen files import, and what depends on them."""

from collections.abc import Sequence

import streamlit as st

from core.repo.graph import neighbourhood
from core.repo.paths import is_test
from core.runs import Stage
from core.runs.overrides import toggle_file
from core.wording import count
from pages.widgets.frame import show_header
from pages.widgets.rows import Row, Tool, show_rows
from pages.widgets.session import act, current_run, show_refusal
from pages.widgets.text import notice, write

DRAWN = 12
"""Neighbours on each side. The list beside the drawing has the others."""
LISTED = 150


def drawing(chosen: Sequence[str], neighbours: Sequence[str], edges: Sequence[tuple[str, str]]) -> str:
    """In Graphviz's language, with colours that suit both themes."""
    ids = {path: index for index, path in enumerate(dict.fromkeys([*chosen, *neighbours]))}
    lines = ['rankdir=LR; bgcolor=transparent; nodesep=0.12; ranksep=0.9; edge [color="#8a94a0", arrowsize=0.6]']
    lines.append('node [shape=box, style="rounded,filled", penwidth=0, fontname="Helvetica", fontsize=12, height=0.3]')
    for path, index in ids.items():
        label = "/".join(path.split("/")[-2:]).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        fill, ink = ("#0d7f88", "white") if path in chosen else ("#dfe5ea", "#1c2530")
        lines.append(f'{index} [label="{label}", fillcolor="{fill}", fontcolor="{ink}"]')
    lines += [f"{ids[start]} -> {ids[end]}" for start, end in edges if start in ids and end in ids]
    return "digraph {\n" + "\n".join(lines) + "\n}"


run = current_run()
show_header(run)
write("What do the chosen files import, and what depends on them?", "question")
show_refusal()
if not run.revision(Stage.FILES) or not run.files.chosen:
    notice("info", "The graph is drawn around the chosen files. Choose some at Repo tree first.")
    st.stop()
with st.spinner("Reading the imports"):
    around = neighbourhood(run.snapshot, run.files.chosen)
picture, listing = st.columns([5, 2])
with picture:
    tests = sum(map(is_test, around.dependents))
    write(
        f"An arrow leads from a file to one that it imports. Directly or not, the chosen files are depended on by "
        f"{count(len(around.dependents) - tests, 'source file')} and {count(tests, 'test file')}."
        + (
            f" Up to {DRAWN} neighbours are drawn on each side."
            if max(len(around.importers), len(around.imported)) > DRAWN
            else ""
        ),
        "small",
    )
    st.graphviz_chart(
        drawing(run.files.chosen, [*around.importers[:DRAWN], *around.imported[:DRAWN]], around.edges), width="content"
    )
with listing:
    indirect = [path for path in around.dependents if path not in around.importers]
    rows: list[Row | str] = []
    for heading, paths in {
        "Imported by them": around.imported,
        "Importing them": around.importers,
        "Depending on them indirectly": indirect,
    }.items():
        rows += (
            [f"{heading} ({len(paths)})", *(Row(path, tools=[Tool("Add", ("add", path))]) for path in paths[:LISTED])]
            if paths
            else []
        )
    show_rows(
        "neighbours",
        rows,
        {"add": lambda path: act(toggle_file, run, path)},
        height=590,
        mono=True,
        empty="The chosen files have no neighbours.",
    )
    write("Adding a file to the list makes the later stages stale.", "small")
