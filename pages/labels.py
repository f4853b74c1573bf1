"""The Labels page shows the team's progress and agreement, charts the labels, cuts subsets, imports and exports."""

import streamlit as st

from core.bench.annotation.agreement import measure_agreement, overall_table, pairs_table
from core.bench.annotation.exchange import export_labels, import_labels, read_labels
from core.bench.annotation.labels import agreed_values_by_item
from core.bench.annotation.queue import MAX_PER_ITEM
from core.bench.annotation.schemes import BUILT_IN_NAMES, EXAMPLE_SCHEME, all_schemes, read_scheme, save_scheme
from core.bench.annotation.subsets import Subset, all_subsets, distribution_figure, save_subset
from core.bench.annotation.suggestions import accuracy_table, check_suggestions, has_suggestions
from core.wording import count
from pages.widgets.bench.datasets import file_fields, rerun_with_success, set_url_choice
from pages.widgets.bench.labelling import queue_header
from pages.widgets.common.controls import when_changed
from pages.widgets.common.figures import download_button, show_figure, show_instances, show_table
from pages.widgets.common.navigation import page_file
from pages.widgets.common.refusals import catch_refusals, guarded_callback
from pages.widgets.common.session import draw_in_place
from pages.widgets.common.text import code_area, escape_markdown, notice, write

NO_LABELS = "No labels yet. Annotate, or import some."

queue, header = queue_header("Labels")
dataset = queue.dataset
home = dataset.home
scheme = queue.scheme


@st.dialog("Import labels")
def labels_dialog() -> None:
    with st.form("form:labels", border=False):
        files = file_fields("CSV or JSON Lines, with instance_id and a column for each dimension")
        annotator = st.text_input("Annotator, for rows that name none", placeholder="As the file").strip()
        if st.form_submit_button("Import the labels", type="primary"):
            with catch_refusals():
                file_scheme, entries = read_labels(files, all_schemes(home).values(), annotator, preferred=scheme.name)
                set_url_choice("scheme", file_scheme.name)
                rerun_with_success(import_labels(home, file_scheme, entries))


@st.dialog("A scheme of your own", width="medium")
def scheme_dialog() -> None:
    starting_text = EXAMPLE_SCHEME if scheme.name in BUILT_IN_NAMES else scheme.as_yaml()
    with st.form("form:scheme", border=False):
        text = code_area("In YAML. Under a new name, it is a new scheme.", starting_text, labelled=True, height=340)
        upload = st.file_uploader("Or upload it")
        if st.form_submit_button("Save the scheme", type="primary"):
            with catch_refusals():
                if upload:
                    new_scheme = read_scheme(upload.getvalue(), upload.name)
                else:
                    new_scheme = read_scheme(text.encode(), "The scheme")
                save_scheme(home, new_scheme)
                set_url_choice("scheme", new_scheme.name)
                rerun_with_success(f"The scheme {new_scheme.name} is saved.")


def show_team() -> None:
    left, right = st.columns(2, gap="medium")
    with left:
        show_progress()
        show_table("team", queue.team_table(), height=560, empty=NO_LABELS)
        if unsettled := queue.disputes().unsettled:
            label = f"Settle {count(len(unsettled), 'disagreement')}"
            st.page_link(page_file("settle"), label=label, icon=":material/gavel:")
    with right:
        write("Agreement", "label")
        agreements = measure_agreement(scheme, queue.entries())
        show_table("fleiss", overall_table(agreements), height=300, empty="No item has labels of two annotators yet.")
        if agreements:
            show_table("cohen", pairs_table(agreements), height=440)


def show_progress() -> None:
    given, wanted = queue.progress()
    per_item_key = f"per_item:{dataset.name}:{scheme.name}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        share = given / wanted if wanted else 0
        st.progress(share, f"{given:,} of {count(wanted, 'label')}, for {count(len(queue.items), 'item')}")
        st.number_input(
            "Annotators for each item",
            min_value=1,
            max_value=MAX_PER_ITEM,
            value=queue.per_item,
            key=per_item_key,
            on_change=when_changed(per_item_key, queue.per_item, guarded_callback(queue.set_per_item)),
            width=180,
        )


def show_distribution() -> None:
    figure = distribution_figure(scheme, agreed_values_by_item(queue.entries()))
    if figure.bars:
        show_figure(dataset, figure, height=640)
    else:
        notice("info", NO_LABELS)


def show_subsets() -> None:
    left, right = st.columns([2, 1])
    with left:
        subset = subset_fields()
        with st.form("form:subset", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", width=260)
            submitted = st.form_submit_button("Save the subset")
        if submitted:
            with catch_refusals():
                save_subset(home, name, subset)
                rerun_with_success(f"The subset {name} can now be chosen for batches and in the report.")
    with right:
        values_by_item = agreed_values_by_item(queue.entries())
        kept = subset.kept_items(values_by_item)
        with st.container(horizontal=True, vertical_alignment="center"):
            write(f"Keeps {len(kept):,} of {len(values_by_item):,} labelled", "label")
            download_button("Ids", "subset.txt", lambda: "".join(f"{item}\n" for item in kept).encode())
        show_instances(dataset, kept, system="", height=630)


def subset_fields() -> Subset:
    """Shows the fields in which a subset is put together, and returns the subset that they describe."""
    saved = {name: subset for name, subset in all_subsets(home).items() if subset.scheme == scheme.name}
    start_name = st.selectbox("Start from", saved, index=0 if saved else None, placeholder="Nothing dropped", width=260)
    write("Choose the values to drop. An instance without an agreed value in such a dimension is dropped too.", "small")
    dropped_at_start = saved[start_name].dropped if start_name else {}
    dropped = {}
    for dimension in scheme.dimensions:
        options = st.pills(
            escape_markdown(dimension.name),
            dimension.options,
            selection_mode="multi",
            default=dropped_at_start.get(dimension.name, ()),
            format_func=escape_markdown,
            key=f"{scheme.name}:{start_name}:{dimension.name}",
        )
        if options:
            dropped[dimension.name] = options
    return Subset(scheme=scheme.name, dropped=dropped)


def show_suggestions() -> None:
    write("How the form's suggestions, which come from plain checks, compare with the agreed labels.", "small")
    show_table("suggestions", accuracy_table(check_suggestions(dataset)), empty=NO_LABELS)


def show_chosen_part() -> None:
    parts = {"Team": show_team, "Distribution": show_distribution}
    if scheme.about == "instances":
        parts["Subsets"] = show_subsets
    if has_suggestions(scheme):
        parts["Suggestions"] = show_suggestions
    chosen = st.segmented_control("Part", parts, default="Team", required=True, label_visibility="collapsed")
    show_part = parts[chosen]
    show_part()


if header.button("Own scheme", icon=":material/edit:", size="small"):
    scheme_dialog()
if header.button("Import", icon=":material/upload:", size="small"):
    labels_dialog()
with header:
    download_button("CSV", "labels.csv", lambda: export_labels(scheme, queue.entries(), as_json=False))
    download_button("JSON Lines", "labels.jsonl", lambda: export_labels(scheme, queue.entries(), as_json=True))
draw_in_place(show_chosen_part)
