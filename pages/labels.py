"""Labels: the team's progress and agreement, the distribution, subsets, and labels in and out."""

import streamlit as st

from core.bench.annotation.agreement import agreement, overall_table, pairs_table
from core.bench.annotation.exchange import export_labels, import_labels, read_labels
from core.bench.annotation.labels import agreed_by_item
from core.bench.annotation.queue import MAX_PER_ITEM
from core.bench.annotation.schemes import BUILT_IN, EXAMPLE, keep_scheme, read_scheme, schemes
from core.bench.annotation.subsets import Subset, distribution, keep_subset, subsets
from core.bench.annotation.suggestions import check_suggestions, checks_table
from core.wording import count
from pages.widgets.datasets import done, file_fields
from pages.widgets.figures import download, show_figure, show_instances, show_table
from pages.widgets.labelling import queue_header
from pages.widgets.navigation import page_file
from pages.widgets.refusals import guarded, refusals
from pages.widgets.session import in_place
from pages.widgets.text import code_area, notice, plain, write

NO_LABELS = "No labels yet. Annotate, or import some."

queue, header = queue_header("Labels")
dataset, home, scheme = queue.dataset, queue.dataset.home, queue.scheme


@st.dialog("Import labels")
def labels_dialog() -> None:
    with st.form("form:labels", border=False):
        files = file_fields("CSV or JSON Lines, with instance_id and a column for each dimension")
        name = st.text_input("Annotator, for rows that name none", placeholder="As the file")
        if st.form_submit_button("Import the labels", type="primary"):
            with refusals():
                found, read = read_labels(files, schemes(home).values(), name.strip(), preferred=scheme.name)
                st.session_state["choose:scheme"] = found.name
                done(import_labels(home, found, read))


@st.dialog("A scheme of your own", width="medium")
def scheme_dialog() -> None:
    with st.form("form:scheme", border=False):
        text = code_area(
            "In YAML. Under a new name, it is a new scheme.",
            EXAMPLE if scheme.name in BUILT_IN else scheme.as_yaml(),
            labelled=True,
            height=340,
        )
        upload = st.file_uploader("Or upload it")
        if st.form_submit_button("Save the scheme", type="primary"):
            with refusals():
                kept = keep_scheme(
                    home,
                    read_scheme(upload.getvalue(), upload.name) if upload else read_scheme(text.encode(), "The scheme"),
                )
                st.session_state["choose:scheme"] = kept.name
                done(f"The scheme {kept.name} is saved.")


def show_team() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            given, wanted = queue.progress()
            st.progress(
                given / wanted if wanted else 0,
                f"{given:,} of {count(wanted, 'label')}, for {count(len(queue.items), 'item')}",
            )
            st.number_input(
                "Annotators for each item",
                1,
                MAX_PER_ITEM,
                queue.per_item,
                key=(key := f"per_item:{dataset.name}:{scheme.name}"),
                on_change=guarded(lambda: queue.set_per_item(st.session_state[key])),
                width=180,
            )
        show_table("team", queue.team_table(), height=560, empty=NO_LABELS)
        if unsettled := len(queue.disputes()[0]):
            st.page_link(
                page_file("settle"), label=f"Settle {count(unsettled, 'disagreement')}", icon=":material/gavel:"
            )
    with right:
        write("Agreement", "label")
        found = agreement(scheme, queue.entries())
        show_table("fleiss", overall_table(found), height=300, empty="No item has labels of two annotators yet.")
        if found:
            show_table("cohen", pairs_table(found), height=440)


def show_distribution() -> None:
    figure = distribution(scheme, agreed_by_item(queue.entries()))
    show_figure(dataset, figure, height=640) if figure.bars else notice("info", NO_LABELS)


def show_subsets() -> None:
    known = {name: each for name, each in subsets(home).items() if each.scheme == scheme.name}
    left, right = st.columns([2, 1])
    with left:
        start = st.selectbox("Start from", known, index=0 if known else None, placeholder="Nothing dropped", width=260)
        write(
            "Choose the values to drop. An instance without an agreed value in such a dimension is dropped too.",
            "small",
        )
        before = known[start].dropped if start else {}
        dropped = {
            each.name: st.pills(
                plain(each.name),
                each.options,
                selection_mode="multi",
                default=before.get(each.name, ()),
                format_func=plain,
                key=f"{scheme.name}:{start}:{each.name}",
            )
            for each in scheme.dimensions
        }
        subset = Subset(scheme=scheme.name, dropped={name: options for name, options in dropped.items() if options})
        with st.form("form:subset", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", width=260)
            saving = st.form_submit_button("Save the subset")
        if saving:
            with refusals():
                keep_subset(home, name, subset)
                done(f"The subset {name} can now be chosen for batches and in the report.")
    with right:
        values = agreed_by_item(queue.entries())
        kept = subset.of(values)
        with st.container(horizontal=True, vertical_alignment="center"):
            write(f"Keeps {len(kept):,} of {len(values):,} labelled", "label")
            download("Ids", "subset.txt", lambda: "".join(f"{key}\n" for key in kept).encode())
        show_instances(dataset, kept, "", height=630)


def show_suggestions() -> None:
    write("How the form's suggestions, which come from plain checks, compare with the agreed labels.", "small")
    show_table("suggestions", checks_table(check_suggestions(dataset)), empty=NO_LABELS)


if header.button("Own scheme", icon=":material/edit:", size="small"):
    scheme_dialog()
if header.button("Import", icon=":material/upload:", size="small"):
    labels_dialog()
with header:
    download("CSV", "labels.csv", lambda: export_labels(scheme, queue.entries(), as_json=False))
    download("JSON Lines", "labels.jsonl", lambda: export_labels(scheme, queue.entries(), as_json=True))
parts = {"Team": show_team, "Distribution": show_distribution}
parts |= {"Subsets": show_subsets} if scheme.about == "instances" else {}
parts |= {"Suggestions": show_suggestions} if scheme.name == "issues" else {}
in_place(
    lambda: parts[st.segmented_control("Part", parts, default="Team", required=True, label_visibility="collapsed")]()
)
