"""The Decision page shows the ranked groups, and the chosen patch to download or to put on a branch."""

from functools import partial

import streamlit as st

from core.repo.branch import PlannedCommit
from core.runs import Stage
from core.runs.outcome import reproduction_patch
from core.runs.run import Run
from core.runs.stages.decision import choose_patch
from core.sharing.pull_request import pull_request_text
from core.validate.decision import Decision, Rank
from core.wording import count
from pages.widgets.common.diff import choose_layout
from pages.widgets.common.rows import STATUS_TAGS, Row, show_rows
from pages.widgets.common.session import apply_action, draw_in_place
from pages.widgets.common.text import notice, write
from pages.widgets.common.visitor import is_student
from pages.widgets.repair.branch import apply_dialog
from pages.widgets.repair.evidence import show_patch
from pages.widgets.repair.frame import StageView, stage_page


def rank_row(position: int, rank: Rank, *, is_chosen: bool) -> Row:
    tags = [STATUS_TAGS[rank.status]]
    if is_chosen:
        tags.append(("chosen", "note"))
    return Row(
        f"{position}. Group {rank.group} · {count(rank.votes, 'vote')}",
        f"{rank.verdict} {rank.why}",
        tags=tags,
        click=("choose", rank.candidate),
        selected=is_chosen,
    )


def show_ranking(shown: StageView[Decision]) -> None:
    decision = shown.proposal
    write("Ranked by verdict, then by votes. Click to choose.", "small")
    rows = [
        rank_row(position, rank, is_chosen=rank.candidate == decision.chosen)
        for position, rank in enumerate(decision.ranking, 1)
    ]
    handlers = shown.handlers_if_editable(choose=lambda number: apply_action(choose_patch, shown.run, number))
    show_rows("ranking", rows, handlers, height=540)


@st.dialog("The text of a pull request", width="medium")
def pull_request_dialog(text: str) -> None:
    write("Drafted from the evidence. Add why the change is right.", "small")
    title, _, description = text.partition("\n\n")
    st.code(title, language=None, wrap_lines=True)
    st.code(description, language="markdown", wrap_lines=True)


def show_chosen_patch(run: Run, decision: Decision, patch: bytes) -> None:
    group = next(rank.group for rank in decision.ranking if rank.candidate == decision.chosen)
    candidate = run.representative(group)
    test_patch = reproduction_patch(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        write(f"Candidate #{candidate.number}", "label")
        with_test = False
        if test_patch and st.toggle("With its test", help="Adds the reproduction test to the diff."):
            with_test = True
            patch += test_patch
            candidate = candidate.but(patch=patch)
        choose_layout()
        st.download_button(
            "Download the diff", patch, f"patchbay-{run.id}.diff", "text/x-diff", size="small", on_click="ignore"
        )
        if st.button("Pull request", size="small"):
            pull_request_dialog(pull_request_text(run, with_test=with_test))
        may_make_branch = not run.setup.example and not is_student()
        if may_make_branch and st.button("Apply to a new branch", size="small"):
            apply_dialog(run.case.origin, patch, run.id, [PlannedCommit(patch, f"Fix: {run.title}")])
    show_patch(run, candidate, run.trials.trial(group), height=490)


def show_body(shown: StageView[Decision]) -> None:
    run = shown.run
    if shown.editable and run.state(Stage.DECISION) == "approved":
        notice("success", "The run is finished. Download the patch, or put it on a branch.")
    ranking_column, patch_column = st.columns([2, 4])
    with ranking_column:
        show_ranking(shown)
    if run.patch is not None:
        with patch_column:
            draw_in_place(partial(show_chosen_patch, run, shown.proposal, run.patch))


stage_page(Stage.DECISION, show_body)
