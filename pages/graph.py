"""Dependency graph: what some files import, what depends on them, and what a patch does to that."""

import streamlit as st

from core.localize.context import traceback_context
from core.repo.graph import changed_edges, dependency_graph, plan_tests
from core.repo.neighbourhood import neighbourhood
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.runs import Stage
from core.runs.graph_views import GraphView, graph_views
from core.runs.run import Run
from core.runs.stages.files import toggle_file
from core.wording import count
from pages.widgets.common.code import code_lines, show_code
from pages.widgets.common.graph import show_graph
from pages.widgets.common.refusals import show_refusal
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import current_run, doing, in_place, remembered
from pages.widgets.common.text import notice, write
from pages.widgets.repair.frame import show_header

LISTED = 400


def show_skeleton(run: Run, snapshot: Snapshot, path: str) -> None:
    write(path, "label")
    with st.container(horizontal=True):
        st.button("GraphView on it", size="small", on_click=lambda: st.session_state.update(graph_centre=path))
        if run.revision(Stage.FILES) and path in run.snapshot.files:
            label = "Drop from the chosen files" if path in run.files.chosen else "Add to the chosen files"
            st.button(label, size="small", on_click=doing(toggle_file, run, path), help="Later stages become stale.")
    source = (snapshot if path in snapshot.files else run.snapshot).source(path)
    show_code("skeleton", code_lines(source, source.outline.skeleton, gaps=False), height=440, scroll_to=path)


def show_side(run: Run, centre: GraphView, selected: str) -> None:
    context = traceback_context(run.snapshot, run.case.issue.text)
    tabs = st.tabs(["Skeleton", "Test plan", *["Traceback"] * bool(context)], key="graph_side", on_change="rerun")
    with tabs[0]:
        show_skeleton(run, centre.after, selected)
    if tabs[1].open:
        with tabs[1]:
            show_plan(plan_tests(run.snapshot, centre.paths, centre.after))
    for tab in tabs[2:]:
        with tab:
            show_rows(
                "context", [Row(each.name, f"{each} · {why}") for each, why in context], {}, height=520, mono=True
            )


def show_plan(plan: list[str]) -> None:
    tests = sum(map(is_test, plan))
    affects = f"{count(len(plan) - tests, 'source file')} and {count(tests, 'test file')}"
    write(f"A change here affects {affects}. Each stands after what it imports.", "small")
    rows: list[Row | str] = [Row(path, tags=[("test", "note")] * is_test(path)) for path in plan[:LISTED]]
    rows += [f"And {len(plan) - LISTED:,} more; patchbay graph lists them all"] * (len(plan) > LISTED)
    show_rows("plan", rows, {}, height=480, mono=True)


def show_around(run: Run, named: dict[str, GraphView]) -> None:
    graph, looking = dependency_graph(run.snapshot), remembered(run, "graph")
    with st.container(horizontal=True, vertical_alignment="center"):
        write("What do these files import, and what depends on them?", "question")
        with_tests = st.toggle("Tests", False, key="graph_tests")
        depth = st.segmented_control(
            "Depth", [1, 2, 3], default=1, required=True, format_func="Depth {}".format, label_visibility="collapsed"
        )
        around = st.selectbox("Around", [*named, *graph], key="graph_centre", label_visibility="collapsed", width=340)
    centre = named.get(around or "") or GraphView([around or ""], run.snapshot, run.snapshot)
    patched, (added, removed) = centre.after, changed_edges(run.snapshot, centre.after)
    if centre.first_code_file is None:
        notice("info", "Patchbay reads no imports in these files. Choose a file of code above.")
        return
    if looking.get("around") != around:
        looking.update(around=around, unfolded=set(), selected=centre.first_code_file)
    selected = looking["selected"] if looking["selected"] in centre.graph else centre.first_code_file
    picture, side = st.columns([9, 4])
    with picture:
        unfolded = {*looking["unfolded"], *(path for edge in [*added, *removed] for path in edge)}
        handlers = {"select": lambda path: looking.update(selected=path), "unfold": looking["unfolded"].add}
        show_graph(
            *neighbourhood(centre.visible_graph(with_tests=with_tests), centre.paths, depth, unfolded),
            handlers,
            selected=selected,
            added=added,
            removed=removed,
            height=590,
        )
        with st.container(horizontal=True, vertical_alignment="center"):
            changes = f"The patch adds {count(len(added), 'import')} (green) and removes {len(removed)} (red, dashed). "
            changes = changes if added or removed else "The patch changes no import. "
            legend = "An arrow leads to what a file imports. Click a file for its skeleton, or a package to unfold it."
            write(changes * (patched != run.snapshot) + legend, "small")
            if looking["unfolded"]:
                st.button("Fold again", size="small", on_click=looking["unfolded"].clear)
    with side:
        show_side(run, centre, selected)


run = current_run()
show_header(run)
show_refusal()
if not run.revision(Stage.ISSUE):
    notice("info", "The graph is there once the repository's snapshot has been taken.")
    st.stop()
with st.spinner("Reading the imports"):
    dependency_graph(run.snapshot)
    centres = graph_views(run)
in_place(lambda: show_around(run, centres))
