"""The Decision page shows the ranked groups and the chosen patch's evidence. A check has a screen of its own."""

from functools import partial

import streamlit as st

from core.repo.branch import PlannedCommit
from core.runs import Stage
from core.runs.outcome import answer_tests, offered_tests_patch
from core.runs.run import Run
from core.runs.stages.decision import choose_patch
from core.server.permissions import may_create_branch
from core.sharing.pull_request import pull_request_text
from core.validate.decision import Decision, Rank
from core.wording import count, list_first_few, on_one_line
from pages.widgets.common.diff import choose_layout
from pages.widgets.common.job import show_job
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import apply_action, current_run, draw_in_place
from pages.widgets.common.text import notice, write
from pages.widgets.common.visitor import visitor
from pages.widgets.repair.branch import apply_dialog
from pages.widgets.repair.check_screen import show_check
from pages.widgets.repair.deciding import change_tests, finish_changing_tests, is_returning_to_decision
from pages.widgets.repair.differences import show_differences
from pages.widgets.repair.evidence import show_patch, show_tested_diff
from pages.widgets.repair.findings import finding_tag, show_finding
from pages.widgets.repair.frame import StageView, show_header, stage_page
from pages.widgets.repair.results import show_test_results

INPUT_WIDTH = 60


def rank_row(position: int, rank: Rank, *, is_chosen: bool) -> Row:
    tags = [finding_tag(rank.finding)]
    if is_chosen:
        tags.append(("chosen", "note"))
    if rank.alike:
        tags.append((f"behaves like {list_first_few(rank.alike)}", ""))
    return Row(
        f"{position}. Group {rank.group} · {count(rank.votes, 'vote')}",
        rank.why if is_chosen else f"{rank.verdict} {rank.why}",
        tags=tags,
        click=("choose", rank.candidate),
        selected=is_chosen,
    )


def show_ranking(shown: StageView[Decision]) -> None:
    decision = shown.proposal
    write("Ranked by finding, other evidence and votes. Click to choose.", "small")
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


def show_chosen_patch(shown: StageView[Decision], rank: Rank, patch: bytes) -> None:
    run = shown.run
    candidate = run.representative(rank.group)
    trial = run.trials.trial(rank.group)
    show_finding(finding_tag(rank.finding), rank.verdict)
    if trial:
        # An answer is meant to change the choice, whereas a review of the chosen patch's tests keeps it.
        show_differences(run, run.trials, partial(change_tests, run, chosen=None) if shown.editable else None)
        apply = partial(change_tests, run, chosen=rank.candidate) if shown.editable else None
        show_test_results(run, run.trials, trial, candidate, apply, height=320)
    test_patch = offered_tests_patch(run)
    with st.container(horizontal=True, vertical_alignment="center"):
        write(f"Candidate #{candidate.number}", "label")
        with_test = False
        if test_patch and st.toggle("With its test", help="Adds the reproduction test and your answers to the diff."):
            with_test = True
            patch += test_patch
            candidate = candidate.but(patch=patch)
        choose_layout()
        st.download_button(
            "Download the diff", patch, f"patchbay-{run.id}.diff", "text/x-diff", size="small", on_click="ignore"
        )
        if st.button("Pull request", size="small"):
            pull_request_dialog(pull_request_text(run, with_test=with_test))
        may_make_branch = not run.setup.example and may_create_branch(visitor())
        if may_make_branch and st.button("Apply to a new branch", size="small"):
            apply_dialog(run.case.origin, patch, run.id, [PlannedCommit(patch, f"Fix: {run.title}")])
    explain_answer_tests(run, with_test=with_test)
    if trial:
        show_tested_diff(run, candidate, trial, height=430)
    else:
        show_patch(run, candidate, height=430)


def explain_answer_tests(run: Run, *, with_test: bool) -> None:
    tests = answer_tests(run)
    if tests.test and with_test:
        write(f"{tests.test.name} is written from your answers. Patchbay has not run that file.", "small")
    if tests.untestable:
        inputs = list_first_few([on_one_line(text, INPUT_WIDTH) for text in tests.untestable])
        write(
            f"No test could be written for {inputs}. That takes Python code whose inputs can be written out.", "small"
        )


def show_ending(rank: Rank | None) -> None:
    """Says that the run is finished. That is good news only if the chosen patch fixes the bug."""
    next_step = "Download the patch, or put it on a branch."
    if rank is None:
        notice("warning", "The run is finished. No patch is chosen.")
    elif rank.finding == "fixes":
        notice("success", f"The run is finished. {next_step}")
    elif rank.finding == "unproven":
        notice("info", f"The run is finished. No test shows that the chosen patch fixes the bug. {next_step}")
    elif rank.finding == "untested":
        notice("warning", "The run is finished. No test could judge the chosen patch.")
    elif rank.finding == "fixes_with_changed_tests":
        notice("warning", "The run is finished. The chosen patch changes tests, and nobody has accepted that.")
    else:
        notice("warning", "The run is finished. The chosen patch has failed.")


def show_body(shown: StageView[Decision]) -> None:
    run = shown.run
    rank = shown.proposal.chosen_rank
    if shown.editable and run.state(Stage.DECISION) == "approved":
        show_ending(rank)
    ranking_column, patch_column = st.columns([2, 5])
    with ranking_column:
        show_ranking(shown)
    if rank and run.patch is not None:
        with patch_column:
            draw_in_place(partial(show_chosen_patch, shown, rank, run.patch))


def show_page() -> None:
    run = current_run()
    finish_changing_tests(run)
    if run.setup.is_check:
        st.session_state.pop("following", None)  # This page follows a check through all its stages.
        show_check(run)
    elif run.job and is_returning_to_decision(run):
        show_header(run)
        write("The decision is shown again once these tests have run.", "question")
        show_job(run, run.job, follows_the_run=False)
    else:
        stage_page(Stage.DECISION, show_body)


show_page()
