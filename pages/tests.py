"""Tests: a grid of groups by tests, with each output a click away."""

from textwrap import shorten
from typing import Any

import streamlit as st

from core.runs import Stage
from core.runs.stages.tests import (
    ask_which_tests_are_outdated,
    exclude_tests,
    include_test,
    overrule,
    try_again_with_failures,
)
from core.validate.verdicts import Trial, Trials, passes
from core.wording import count
from pages.widgets.common.code import show_output
from pages.widgets.common.navigation import go, page_file
from pages.widgets.common.session import act, doing, in_place, remembered, submitting
from pages.widgets.common.text import notice, write
from pages.widgets.common.view import view
from pages.widgets.repair.asking import MORE_PATCHES
from pages.widgets.repair.evidence import doubts, show_patch
from pages.widgets.repair.frame import Shown, stage_page

FOLDED, UNFOLDED, SETS = 5, 200, 40
"""Rows for each set of tests that the same patches break, and how many such sets."""
COMMAND_WIDTH = 80
REPRO = "the reproduction test"


def show_warnings(shown: Shown[Trials]) -> None:
    run, trials, baseline = shown.run, shown.proposal, shown.proposal.baseline
    suggested = [test for test in trials.suggested or () if not trials.is_excluded(test)]
    with st.container(horizontal=True, vertical_alignment="center"):
        if baseline and (baseline.problem or not baseline.passed):
            notice("error", f"{baseline.problem or 'No test passes.'} Its output is below.", "Before any patch")
            st.page_link(
                page_file(Stage.ENVIRONMENT),
                label="Change the environment",
                icon=":material/edit:",
                query_params={"run": run.id},
            )
        elif shown.editable and (tests := suggested or trials.broken_by_all()):
            these = count(len(tests), "test") if len(tests) > 1 else "test"
            found = (
                f"The model finds the marked {these} outdated."
                if suggested
                else f"Every patch breaks the same {these}."
            )
            notice("warning", f"{found} Exclude a test if it asserts the behaviour that the issue asks to change.")
            label = f"Exclude these {these}" if len(tests) > 1 else "Exclude this test"
            st.button(label, on_click=doing(exclude_tests, run, tests))
        elif trials.suggested == ():
            notice("info", "The model finds none of the broken tests outdated.")


def show_model_buttons(shown: Shown[Trials]) -> None:
    run, trials = shown.run, shown.proposal
    if not shown.editable or run.settings.model.kind in ("none", "recorded"):
        return

    def try_again() -> None:
        if act(try_again_with_failures, run, MORE_PATCHES):
            go(Stage.PATCHES, run.id)

    if trials.broken_tests():
        st.button("Ask which tests are outdated", size="small", on_click=doing(ask_which_tests_are_outdated, run))
    if any(trials.verdict(trial.group).status == "failed" for trial in trials.trials):
        st.button("Try again with these failures", size="small", on_click=try_again)


def show_overruling(shown: Shown[Trials], trial: Trial) -> None:
    run, group = shown.run, trial.group
    if group in shown.proposal.overruled:
        st.button("Withdraw the overruling", size="small", on_click=doing(overrule, run, group, None))
        return
    opposite = "failed" if shown.proposal.verdict(group).status == "passed" else "passed"
    with st.form(f"overrule:{group}", border=False), st.container(horizontal=True, wrap=False):
        key = f"reason:{group}"
        st.text_input(
            "Reason for overruling", key=key, placeholder="Your reason for overruling it", label_visibility="collapsed"
        )
        st.form_submit_button(f"Count as {opposite}", on_click=submitting(overrule, run, group, opposite, key=key))


def show_selection(shown: Shown[Trials], group: str, test: str) -> None:
    trials, trial = shown.proposal, shown.proposal.trial(group)
    who = f"Group {group}" if trial else "Before any patch"
    write(f"{who}: {test}" if test else f"{who}, after the {trial.depth.label}" if trial else who, "label")
    if test == REPRO:
        report = trial.repro if trial else trials.repro_before
        show_output(report.explanation if report else "", height=480)
    elif trial and test:
        detail = trial.broken[test].detail if test in trial.broken else ""
        show_output(detail or f"Outcome: {trial.outcome(test)}.", height=480)
    elif trial:
        write(trials.verdict(trial.group).reason, "small")
        if shown.editable:
            show_overruling(shown, trial)
        patch, output = st.tabs(["Patch", "Output"])
        with patch:
            show_patch(shown.run, shown.run.representative(trial.group), trial, height=360)
        with output:
            show_output(trial.output or "No test has run with it.", height=360)
    else:
        show_output(trials.baseline.output if trials.baseline else "It is still running.", height=480)


def body(shown: Shown[Trials]) -> None:
    run, trials, baseline = shown.run, shown.proposal, shown.proposal.baseline
    if not trials.command:
        notice("info", "Tests are turned off for this run, so the groups will be ranked by votes alone.")
        return
    show_warnings(shown)
    with st.container(horizontal=True, vertical_alignment="center"):
        before = (
            f" · {count(baseline.passed, 'test')} passed before any patch, in {baseline.seconds:.1f} s"
            if baseline
            else ""
        )
        command = shorten(trials.command, COMMAND_WIDTH, placeholder=" …")
        write(f"{command}{before} · {trials.limits[0]}: {', '.join(trials.limits[1:])}", "small")
        show_model_buttons(shown)
    looking = remembered(run, "tests")
    unfolded: set[str] = looking.setdefault("unfolded", set())
    first = "" if baseline and baseline.problem else trials.trials[0].group

    def selected() -> list[str]:
        return list(looking.get("cell", [first, ""]))

    def select(*cell: str) -> None:
        looking["cell"] = cell
        st.rerun("selection")  # The grid is large, and moves its own mark.

    sets = [
        (tests[: (most := UNFOLDED if tests[0] in unfolded else FOLDED)], len(tests[most:]))
        for tests in trials.broken_tests()[:SETS]
    ]
    handlers = {
        "show": select,
        "unfold": unfolded.add,
        **shown.edits(
            exclude=lambda test: act(exclude_tests, run, [test]), include=lambda test: act(include_test, run, test)
        ),
    }
    warned = {trial.group: doubts(run.representative(trial.group), trial) for trial in trials.trials}
    grid, output = st.columns([3, 2])
    with grid:
        values: dict[str, Any] = {
            "trials": trials,
            "votes": run.votes,
            "sets": sets,
            "selected": selected(),
            "doubts": warned,
        }
        view("grid", "grid", handlers, height=560, scroll_to=None, repro=REPRO, passes=passes, **values)
    with output:
        in_place(lambda: show_selection(shown, *selected()), "selection")


stage_page(Stage.TESTS, body)
