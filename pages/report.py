"""Report: how the systems did on a data set, with the instances behind every bar."""

from functools import partial

import streamlit as st

from core.bench.figures import table_csv
from core.bench.predictions import systems
from core.bench.report import Report, build_report, data_version
from core.bench.selection import select
from pages.widgets.datasets import dataset_header, selection_fields
from pages.widgets.figures import download, show_figure, show_table
from pages.widgets.navigation import page_file
from pages.widgets.session import in_place
from pages.widgets.text import notice, plain

dataset, header = dataset_header("Report")
with header:
    repos, subset = selection_fields(dataset, "collapsed")
    names = st.multiselect("Systems", systems(dataset), placeholder="All systems", label_visibility="collapsed")
# Reading every patch takes a while, and a click on a bar changes nothing.
about = dataset.name, repos, subset, names
if st.session_state.get("report_of") != (about, data_version(dataset)):
    st.session_state["report"] = build_report(dataset, select(dataset, (), repos, subset), names)
    st.session_state["report_of"] = about, data_version(dataset)
report: Report = st.session_state["report"]
if not report.systems:
    notice("info", "There are no predictions for these instances yet.")
    st.page_link(page_file("batches"), label="Start a batch, or import predictions", icon=":material/arrow_forward:")
    st.stop()
show_table("overview", report.overview(), height=290)
figures = {figure.title: figure for figure in report.figures}
by_label = [title for title in figures if figures[title].name.startswith("by ")]
with st.container(horizontal=True, vertical_alignment="center"):
    choices = [title for title in figures if title not in by_label] + ["By annotation"] * bool(by_label)
    title = (
        st.segmented_control(
            "Chart", choices, default=choices[0], required=True, format_func=plain, label_visibility="collapsed"
        )
        if choices
        else None
    )
    if title == "By annotation":
        title = st.selectbox("Dimension", by_label, label_visibility="collapsed", width=200)
    st.space("stretch")
    download("Summary", "summary.csv", lambda: table_csv(report.summary()))
    download("Verdicts", "verdicts.csv", lambda: table_csv(report.verdicts()))
if title:
    in_place(partial(show_figure, dataset, figures[title], height=670 - min(290, 30 * (len(report.systems) + 1))))
