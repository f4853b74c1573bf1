"""History: who decided what, and two branches side by side."""

import difflib
from datetime import datetime

import streamlit as st

from core.runs.actions import return_to, take_kept_decision
from core.runs.conflicts import kept_aside
from core.runs.history import branches, compare
from core.runs.revisions import Revision
from core.runs.run import Run
from core.trajectories.own_runs import as_atif
from pages.widgets.common.code import show_text
from pages.widgets.common.diff import show_diff
from pages.widgets.common.figures import download_button
from pages.widgets.common.navigation import go
from pages.widgets.common.refusals import show_refusal
from pages.widgets.common.rows import Row, Tool, show_rows
from pages.widgets.common.session import act, current_run
from pages.widgets.common.text import notice, write
from pages.widgets.repair.frame import show_header


def row(revision: Revision, tool: Tool | None) -> Row:
    when = datetime.fromtimestamp(revision.time).strftime("%d %b %H:%M:%S")
    return Row(
        f"{revision.stage.label}: {revision.deed}",
        " · ".join(filter(None, [when, revision.note])),
        tools=[tool] if tool else [],
    )


def show_comparison(left: Run, right: Run) -> None:
    lines = []
    for each in compare(left, right):
        if each.left is None or each.right is None:
            lines += (
                []
                if each.left == each.right
                else [f"{each.stage.label}: only {'the first' if each.left else 'the second'} has reached it"]
            )
        elif changes := list(difflib.unified_diff(each.left, each.right, n=0))[2:]:
            lines += [f"{each.stage.label}:", *(f"  {line[0]} {line[1:]}" for line in changes if line[0] != "@")]
        else:
            lines.append(f"{each.stage.label}: the same")
    write("Lines with − are only in the first branch; lines with + are only in the second.", "small")
    show_text("comparison", "\n".join(lines), height=330)
    if left.patch and right.patch:
        first, second = (
            side.patches.candidate(side.decision.chosen or 0).patched(side.snapshot) for side in (left, right)
        )
        write("From the first's chosen patch to the second's", "label")
        show_diff("diff", first, first.diff(second), height=330)


def go_back(revision: int) -> None:
    if returned := act(return_to, run, revision):
        go(returned.stage, run.id)


run = current_run()
show_header(run)
show_refusal()
tips = {
    tip.id: f"Branch {number}, at {tip.stage.label}{' (current)' if tip.id == run.head else ''}"
    for number, tip in enumerate(branches(run), 1)
}
if not tips:
    notice("info", "Nothing has been decided yet.")
    st.stop()
trail, comparison = st.columns([2, 3], gap="large")
with trail:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        shown = st.selectbox("Revisions of", tips, len(tips) - 1, format_func=tips.__getitem__)
        download_button("ATIF", f"{run.id}.json", lambda: as_atif(run.at(shown)))
    rows: list[Row | str] = [row(each, Tool("Use it", ("take", each.id))) for each in kept_aside(run)]
    rows = ["Kept aside, since another came first", *rows, "This branch"] if rows else []
    rows += [
        row(each, None if each.id == run.head else Tool("Return here", ("return", each.id)))
        for each in reversed(run.at(shown).path)
    ]
    show_rows(
        "revisions", rows, {"return": go_back, "take": lambda kept: act(take_kept_decision, run, kept)}, height=580
    )
with comparison:
    if len(tips) < 2:
        notice(
            "info", "There is one branch. Changing an earlier stage starts another, and the two can be compared here."
        )
    else:
        first, second = (
            column.selectbox(label, tips, index, format_func=tips.__getitem__)
            for column, label, index in zip(
                st.columns(2), ("Compare", "With"), (len(tips) - 2, len(tips) - 1), strict=True
            )
        )
        show_comparison(run.at(first), run.at(second))
