"""The Votes page shows the groups of equal patches, their votes, and how two of them differ."""

import streamlit as st

from core.repair.votes import Group, Votes
from core.runs import Stage
from core.runs.run import Run
from core.runs.stages.votes import toggle_group
from core.wording import count, list_first_few
from pages.widgets.common.diff import choose_layout, show_diff
from pages.widgets.common.rows import Row, RowButton, show_rows
from pages.widgets.common.session import apply_action, view_state_of
from pages.widgets.common.text import write
from pages.widgets.repair.frame import StageView, stage_page

MAX_MEMBERS_LISTED = 12


def group_row(group: Group, most_votes: int, *, is_selected: bool) -> Row:
    return Row(
        f"Group {group.label} · {count(group.votes, 'vote')}",
        list_first_few([f"#{number}" for number in group.members], MAX_MEMBERS_LISTED),
        tags=[("dropped", "")] if group.dropped else [],
        tools=[RowButton("Restore" if group.dropped else "Drop", ("toggle", group.label))],
        click=("select", group.label),
        selected=is_selected,
        struck=group.dropped,
        share=group.votes / most_votes,
    )


def show_group(run: Run, selected: Group, groups: tuple[Group, ...]) -> None:
    """Shows the selected group's patch, as a diff from the original code or from another group's patched code."""
    other_groups = {f"Against group {group.label}": group for group in groups if group is not selected}
    with st.container(horizontal=True, vertical_alignment="center"):
        write(f"Group {selected.label}, as candidate #{selected.representative} spells it", "label")
        choices = ["Against the original", *other_groups]
        choice = st.selectbox("Compare", choices, label_visibility="collapsed", width=220)
        choose_layout()

    candidate = run.representative(selected.label)
    if choice in other_groups:
        other = other_groups[choice]
        before = run.representative(other.label).patched(run.snapshot)
        patch = before.diff(candidate.patched(run.snapshot))
        write(f"Lines with − are only in {other.label}; lines with + are only in {selected.label}.", "small")
    else:
        before = run.snapshot
        patch = candidate.patch or b""
    show_diff("diff", before, patch, height=540)


def show_body(shown: StageView[Votes]) -> None:
    run = shown.run
    groups = shown.proposal.groups
    page_state = view_state_of(run, "votes")
    largest = groups[0]
    selected = next((group for group in groups if group.label == page_state.get("group")), largest)
    list_column, detail_column = st.columns([2, 5])
    with list_column:
        write("Comments, docstrings and layout do not split a group.", "small")
        rows = [group_row(group, largest.votes, is_selected=group is selected) for group in groups]
        handlers = {
            "select": lambda label: page_state.update(group=label),
            **shown.handlers_if_editable(toggle=lambda label: apply_action(toggle_group, run, label)),
        }
        show_rows("groups", rows, handlers, height=560)
    with detail_column:
        show_group(run, selected, groups)


stage_page(Stage.VOTES, show_body)
