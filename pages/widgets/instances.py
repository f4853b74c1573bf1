"""One instance: its issue, its gold patch, and what the systems made of it."""

import streamlit as st

from core.bench.datasets import Dataset
from core.bench.predictions import Status
from core.bench.results import results_of
from core.runs import open_run
from pages.widgets.code import show_text
from pages.widgets.dialogs import dialog
from pages.widgets.diff import show_foreign_diff
from pages.widgets.navigation import go
from pages.widgets.rows import Tag
from pages.widgets.text import Tone, notice, write

STATUS_TAGS: dict[Status, Tag] = {
    "resolved": ("✓ resolved", "good"),
    "unresolved": ("✗ unresolved", "bad"),
    "not applied": ("✗ does not apply", "bad"),
    "no patch": ("✗ no patch", "bad"),
    "environment": ("environment unfit", "warn"),
    "not graded": ("not graded", ""),
}
_TONES: dict[str, Tone] = {"good": "success", "bad": "error", "warn": "warning"}


@dialog("Instance", width="large")
def instance_dialog(dataset: Dataset, key: str, system: str = "") -> None:
    results = {each.name: each.results[key] for each in results_of(dataset, [key])}
    with st.container(horizontal=True, vertical_alignment="center"):
        write(key, "title")
        labels = {name: f"{name} · {STATUS_TAGS[each.status][0]}" for name, each in results.items()}
        first = [*results].index(system) if system in results else 0
        name = (
            st.selectbox("System", results, first, labels.__getitem__, label_visibility="collapsed", width=420)
            if results
            else None
        )
        result = results[name] if name else None
        if result and result.prediction.run and st.button("Open the run"):
            run = open_run(dataset.home, result.prediction.run)
            go(run.stage, run.id)
            st.rerun()
    if result:
        mark, tone = STATUS_TAGS[result.status]
        differs = f" The published verdict is {'resolved' if result.published else 'unresolved'}." * (
            result.agrees is False
        )
        notice(_TONES.get(tone, "info"), result.reason + differs, mark)
    issue, patches = st.columns(2)
    with issue:
        log = result.own.log if result and result.own else ""
        tabs = st.tabs(["Issue", *["Test output"] * bool(log)])
        with tabs[0]:
            show_text("statement", dataset.problem(key).statement, height=500, prose=True)
        for tab in tabs[1:]:
            with tab:
                show_text("log", log, height=500, tail=True)
    with patches:
        solution = dataset.solution(key)
        shown = {
            "Its patch": result.prediction.patch if result else b"",
            "Gold patch": solution.patch,
            "Test patch": solution.test_patch,
        }
        shown = {title: patch for title, patch in shown.items() if patch}
        for tab, title in zip(st.tabs([*shown]) if shown else (), shown, strict=True):
            with tab:
                show_foreign_diff(title, shown[title], height=500)
