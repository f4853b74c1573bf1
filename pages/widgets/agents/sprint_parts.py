"""What a project has come to: its board, its graph, and each sprint's diff and tests."""

from dataclasses import replace

import streamlit as st

from core.repo.diffs import read_diff, size_in_words
from core.repo.graph import changed_edges, dependency_graph
from core.repo.neighbourhood import lay_out_in_one_column
from core.repo.paths import is_test
from core.sprints import actions
from core.sprints.history import ProjectHistory
from core.sprints.project import Project
from core.sprints.records import SprintPlan, TestReport
from core.wording import count
from pages.widgets.agents.conversation import doing
from pages.widgets.common.code import show_text
from pages.widgets.common.diff import show_diff
from pages.widgets.common.graph import show_graph
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.text import notice, write
from pages.widgets.common.view import view

HEIGHT = 620


def show_board(project: Project) -> None:
    pool, conversation = project.pool, project.conversation
    if not pool.tasks:
        write("The requirements. The tasks will stand here once the backlog is written.", "small")
        return show_text("requirements", pool.requirements, height=HEIGHT)
    planning, planned = isinstance(pool.pending, SprintPlan), pool.planned
    columns = {
        "Open": [mark for mark in pool.marks if mark.status == "open" and mark.task not in planned],
        "Planned": [mark for mark in pool.marks if mark.status == "open" and mark.task in planned],
        "Failed": [mark for mark in pool.marks if mark.status == "failed"],
        "Done": [mark for mark in pool.marks if mark.status == "done"],
    }
    handlers = {"toggle": lambda number: doing(actions.toggle_task, conversation, number)()}
    editable = planning and conversation.settings.model.kind != "recorded"
    return view("board", "board", handlers if editable else {}, height=HEIGHT + 45, columns=columns, planned=planned)


def _newest(pool: ProjectHistory) -> int:
    return max(1, pool.sprint - (pool.snapshot == pool.sprint_start))


def _chosen_sprint(pool: ProjectHistory) -> ProjectHistory:
    """As it stood at that sprint's end. The control stays on the newest until another is chosen."""
    st.session_state.setdefault(key := f"sprint:{_newest(pool)}", _newest(pool))
    sprint = st.segmented_control(
        "Sprint",
        range(1, _newest(pool) + 1),
        required=True,
        format_func="Sprint {}".format,
        key=key,
        label_visibility="collapsed",
        size="small",
    )
    return pool.until_end_of(sprint or _newest(pool))


def _report_key(pool: ProjectHistory) -> str:
    return f"report:{pool.sprint}:{len(pool.of_this_sprint(TestReport))}"


def choose_report(project: Project, entry: int) -> None:
    """Set the controls to the run of the tests that this step records."""
    then, now = project.pool_at(entry), project.pool
    st.session_state[f"sprint:{_newest(now)}"] = min(then.sprint, _newest(now))
    st.session_state[_report_key(now.until_end_of(then.sprint))] = len(then.of_this_sprint(TestReport)) - 1


def show_sprint_diff(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pool = _chosen_sprint(project.pool)
        patch = b"".join(change.patch for change in project.changes[pool.sprint - 1 : pool.sprint])
        if patch:
            write(f"{size_in_words(patch)} in {count(len(read_diff(patch)), 'file')}", "label")
    if patch:
        show_diff("diff", pool.sprint_start, patch, height=HEIGHT)
    else:
        notice("info", "No file has changed in this sprint.")


def show_sprint_graph(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pool = _chosen_sprint(project.pool)
        with_tests = st.toggle("Tests", False, key="graph_tests")
    graph = dependency_graph(pool.snapshot)
    graph = graph.subgraph(path for path in graph if with_tests or not is_test(path))
    if not (written := [path for path in pool.start.changed(pool.snapshot) if path in graph]):
        return notice("info", "The graph grows here as the code is written.")
    added, removed = changed_edges(pool.sprint_start, pool.snapshot)
    nodes, links = lay_out_in_one_column(graph, written)
    show_graph(nodes, links, {}, selected=None, added=added, removed=removed, height=HEIGHT - 30, filled=pool.changed)
    return write(
        "An arrow leads to what a file imports. This sprint's files are filled, and its imports bold.", "small"
    )


def show_sprint_tests(project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pool = _chosen_sprint(project.pool)
        reports = pool.of_this_sprint(TestReport)
        place = st.session_state.setdefault(_report_key(pool), len(reports) - 1)
        if len(reports) > 1:
            names = {each: f"Run {each + 1} {'✓' if report.clean else '✗'}" for each, report in enumerate(reports)}
            st.segmented_control(
                "Run",
                names,
                required=True,
                format_func=names.__getitem__,
                key=_report_key(pool),
                label_visibility="collapsed",
                size="small",
            )
    if reports:
        view("test_report", "report", height=HEIGHT, report=reports[place])
    else:
        notice("info", "This sprint's tests have not run yet.")


def show_delivery(project: Project) -> None:
    assert project.delivery
    met = set(project.ticks.met if project.ticks else ())
    write("Try the program, and tick what it does", "label")
    rows = [Row(text, tick=(place in met, ("tick", place))) for place, text in enumerate(project.requirements)]
    rows = [replace(row, click=("tick", place)) for place, row in enumerate(rows)]
    show_rows(
        "ticks", rows, {"tick": lambda place: doing(actions.tick, project.conversation, met ^ {place})()}, height=300
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        if not project.starts:
            write("Executability: 0%, since the program does not start", "label")
        elif project.executability is None:
            write("Executability is the share that you tick.", "small")
            st.button("It does none of them", size="small", on_click=doing(actions.tick, project.conversation, ()))
        else:
            write(f"Executability: {project.executability:.0%}, {len(met)} of {len(rows)} requirements", "label")
    show_text("manual", project.delivery.instructions, height=290)
