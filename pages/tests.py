"""Tests: a grid of groups by tests, with each output a click away."""

import streamlit as st

from core.runs import Stage, overrides
from core.validate.verdicts import Baseline, Trial, Trials, passes
from core.wording import count
from pages.widgets.code import show_text
from pages.widgets.diff import show_diff
from pages.widgets.frame import Shown, stage_page
from pages.widgets.navigation import page_file
from pages.widgets.session import act, doing, remembered, submitting
from pages.widgets.text import notice, write
from pages.widgets.view import view

ROWS = 200
REPRO = "the reproduction test"


def show_warnings(shown: Shown[Trials], baseline: Baseline) -> None:
    run, trials = shown.run, shown.proposal
    with st.container(horizontal=True, vertical_alignment="center"):
        if baseline.problem or not baseline.passed:
            cause = baseline.problem or "No test passes."
            notice("error", f"{cause} Check the interpreter and the test command, then run again.", "Before any patch")
            st.page_link(page_file("settings"), label="Settings", icon=":material/tune:", query_params={"run": run.id})
        elif shown.editable and (common := trials.broken_by_all()):
            tests = count(len(common), "test")
            notice(
                "warning",
                f"Every patch breaks the same {tests}. Do they assert the behaviour that the issue asks to change?",
            )
            st.button(
                f"Exclude these {tests}" if len(common) > 1 else "Exclude this test",
                on_click=doing(overrides.exclude_tests, run, common),
            )


def show_overruling(shown: Shown[Trials], trial: Trial) -> None:
    run, group = shown.run, trial.group
    if group in shown.proposal.overruled:
        st.button("Withdraw the overruling", size="small", on_click=doing(overrides.overrule, run, group, None))
        return
    failed = shown.proposal.verdict(group).status != "passed"
    with st.form(f"overrule:{group}", border=False), st.container(horizontal=True, wrap=False):
        key = f"reason:{group}"
        st.text_input(
            "Reason for overruling", key=key, placeholder="Your reason for overruling it", label_visibility="collapsed"
        )
        st.form_submit_button(
            "Count as passed" if failed else "Count as failed",
            on_click=submitting(overrides.overrule, run, group, "passed" if failed else "failed", key=key),
        )


def show_output(shown: Shown[Trials], baseline: Baseline, trial: Trial | None, test: str) -> None:
    trials, who = shown.proposal, f"Group {trial.group}" if trial else "Before any patch"
    write(f"{who}: {test}" if test else who, "label")
    if test == REPRO:
        report = trial.repro if trial else trials.repro_before
        show_text("output", f"{report.problem}\n{report.output}".strip() if report else "", height=480)
    elif trial and test:
        broken = trial.broken.get(test)
        show_text("output", (broken.detail or f"Outcome: {broken.outcome}.") if broken else "It passed.", height=480)
    elif trial:
        write(trials.verdict(trial.group).reason, "small")
        if shown.editable:
            show_overruling(shown, trial)
        patch, output = st.tabs(["Patch", "Output"])
        with patch:
            show_diff("diff", shown.run.snapshot, shown.run.representative(trial.group).patch or b"", height=360)
        with output:
            show_text("output", trial.output, height=360)
    else:
        show_text("output", baseline.output, height=480)


def body(shown: Shown[Trials]) -> None:
    run, trials, baseline = shown.run, shown.proposal, shown.proposal.baseline
    if baseline is None:
        notice("info", "Tests are turned off for this run, so the groups will be ranked by votes alone.")
        return
    show_warnings(shown, baseline)
    write(
        f"{trials.command} · {count(baseline.passed, 'test')} passed before any patch, "
        f"in {baseline.seconds:.1f} s · sandbox: {trials.sandbox}",
        "small",
    )
    looking, broken = remembered(run, "tests"), trials.broken_tests()
    first = [trials.trials[0].group, ""] if trials.trials and not baseline.problem else ["", ""]
    group, test = selected = looking.get("cell", first)
    grid, output = st.columns([3, 2])
    with grid:
        handlers = {
            "show": lambda *cell: looking.update(cell=list(cell)),
            **shown.edits(
                exclude=lambda test: act(overrides.exclude_tests, run, [test]),
                include=lambda test: act(overrides.include_test, run, test),
            ),
        }
        counts = {"unlisted": max(0, len(broken) - ROWS), "unbroken": baseline.passed - len(broken)}
        view(
            "grid",
            "grid",
            handlers,
            height=520,
            trials=trials,
            votes=run.votes,
            tests=broken[:ROWS],
            selected=selected,
            repro=REPRO,
            passes=passes,
            counts=counts,
        )
    with output:
        show_output(shown, baseline, trials.trial(group), test)


stage_page(Stage.TESTS, "Do the verdicts hold?", body)
