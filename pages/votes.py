"""Votes: the groups of equal patches, their counts, and how two of them differ."""

import streamlit as st

from core.repair.votes import Group, Votes
from core.runs import Stage
from core.runs.stages.votes import toggle_group
from core.wording import count, list_first_few
from pages.widgets.common.diff import choose_layout, show_diff
from pages.widgets.common.rows import Row, Tool, show_rows
from pages.widgets.common.session import act, remembered
from pages.widgets.common.text import write
from pages.widgets.repair.frame import Shown, stage_page


def row(group: Group, most: int, selected: bool) -> Row:
    return Row(
        f"Group {group.label} · {count(group.votes, 'vote')}",
        list_first_few([f"#{number}" for number in group.members], 12),
        [("dropped", "")] if group.dropped else [],
        [Tool("Restore" if group.dropped else "Drop", ("toggle", group.label))],
        click=("select", group.label),
        selected=selected,
        struck=group.dropped,
        share=group.votes / most,
    )


def body(shown: Shown[Votes]) -> None:
    run, groups, looking = shown.run, shown.proposal.groups, remembered(shown.run, "votes")
    selected = next((group for group in groups if group.label == looking.get("group")), groups[0])
    chart, detail = st.columns([2, 5])
    with chart:
        write("Comments, docstrings and layout do not split a group.", "small")
        handlers = {
            "select": lambda label: looking.update(group=label),
            **shown.edits(toggle=lambda label: act(toggle_group, run, label)),
        }
        show_rows("groups", [row(group, groups[0].votes, group is selected) for group in groups], handlers, height=560)
    with detail:
        with st.container(horizontal=True, vertical_alignment="center"):
            write(f"Group {selected.label}, as candidate #{selected.representative} spells it", "label")
            others = {f"Against group {group.label}": group for group in groups if group is not selected}
            against = st.selectbox(
                "Compare", ["Against the original", *others], label_visibility="collapsed", width=220
            )
            choose_layout()
        before, candidate = run.snapshot, run.representative(selected.label)
        patch = candidate.patch or b""
        if against in others:
            before = run.representative(others[against].label).patched(run.snapshot)
            patch = before.diff(candidate.patched(run.snapshot))
            write(
                f"Lines with − are only in {others[against].label}; lines with + are only in {selected.label}.", "small"
            )
        show_diff("diff", before, patch, height=540)


stage_page(Stage.VOTES, body)
