"""The benchmark pages share these widgets: the choice of a data set and of its instances, and the forms that import."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core import Home, InputError
from core.bench.annotation.subsets import all_subsets
from core.bench.dataset_environments import folder_of_clones, read_recipes
from core.bench.datasets import Dataset, dataset_names, find_dataset, import_instances
from core.bench.harness import import_harness_report
from core.bench.instances import MAX_DATA_BYTES, read_instances
from core.bench.predictions import ImportOutcome, import_predictions
from core.bench.sources import default_name_of
from core.formats.tables import read_file
from core.wording import count
from pages.widgets.common.dialogs import dialog
from pages.widgets.common.refusals import catch_refusals, show_refusal
from pages.widgets.common.text import code_area, notice, write

EXAMPLE_RECIPE = 'owner/name@1.2:\n  python: "3.9"\n  install: uv pip install -e . pytest\n  test: python -m pytest'


def url_selectbox(name: str, options: list[str], label: str, *, width: int) -> str:
    """Shows a choice, and returns the chosen option.

    The choice is kept in the URL's parameter `name`, so that it survives a reload, and in the session, so that it
    survives a change of page.
    """
    just_chosen = st.session_state.pop(f"choose:{name}", None)
    wanted = just_chosen or st.query_params.get(name) or st.session_state.get(f"last:{name}")
    chosen = wanted if wanted in options else options[0]
    widget_key = f"in_url:{name}"
    st.session_state[widget_key] = chosen
    st.selectbox(
        label,
        options,
        format_func=lambda option: f"{label}: {option}",
        key=widget_key,
        label_visibility="collapsed",
        width=width,
        on_change=lambda: set_url_choice(name, st.session_state[widget_key]),
    )
    st.session_state[f"last:{name}"] = chosen
    if st.query_params.get(name) != chosen:
        st.query_params[name] = chosen
    return str(chosen)


def set_url_choice(name: str, option: str) -> None:
    """Makes the `url_selectbox` of that name take this option when it is next drawn."""
    st.session_state[f"choose:{name}"] = option


def dataset_header(title: str) -> tuple[Dataset, DeltaGenerator]:
    """Shows the title and the choice of a data set. It returns the data set, and the row for the page's own controls.

    If no data set has been imported, it shows the form for that, and the page ends here.
    """
    home = Home.default()
    header = st.container(horizontal=True, vertical_alignment="center")
    header.title(title)
    names = dataset_names(home)
    if not names:
        with st.container(border=True, width=720):
            st.subheader("Import a data set to begin")
            dataset_form()
        st.stop()
    with header:
        dataset = find_dataset(home, url_selectbox("data", names, "Data set", width=200))
    with st.container():
        if message := st.session_state.pop("success_message", None):
            notice("success", message)
        show_refusal()
    return dataset, header


def rerun_with_success(message: str) -> None:
    """Draws the page again, which closes any dialog, with the message under its header."""
    st.session_state["success_message"] = message
    st.rerun()


def file_fields(label: str) -> Iterator[tuple[str, bytes]]:
    """Shows the fields for uploading files or naming one. The result yields each file's name and content.

    The files are read only once the result is iterated over, so that a caller can show a refusal in its form.
    """
    uploads = st.file_uploader(label, accept_multiple_files=True)
    path = unquoted_path(st.text_input("Or its path on this machine", key=f"path:{label}"))

    def read_files() -> Iterator[tuple[str, bytes]]:
        for upload in uploads:
            yield upload.name, upload.getvalue()
        if path:
            yield Path(path).name, read_file(Path(path), MAX_DATA_BYTES)

    return read_files()


def unquoted_path(typed: str) -> str:
    """Removes the spaces and quotes that come with a path that was copied from a terminal or a file manager."""
    return typed.strip().strip("\"'")


def selection_fields(dataset: Dataset, shown: Literal["visible", "collapsed"]) -> tuple[list[str], str]:
    """Shows the fields that narrow a data set, and returns the chosen repositories and subset.

    `shown` says whether the fields have their labels.
    """
    repos = st.multiselect("Repositories", dataset.repo_names(), placeholder="All repositories", label_visibility=shown)
    subset = st.selectbox(
        "Subset", all_subsets(dataset.home), index=None, placeholder="No subset", label_visibility=shown, width=170
    )
    return repos, subset or ""


def dataset_form() -> None:
    with st.form("form:dataset", border=False):
        typed_source = st.text_input(
            "A file on this machine, or a name on the Hugging Face Hub", placeholder="SWE-bench/SWE-bench_Lite"
        )
        uploads = st.file_uploader("Or upload JSON, JSON Lines, CSV or Parquet", accept_multiple_files=True)
        name = st.text_input("Name", placeholder="As its file").strip()
        submitted = st.form_submit_button("Import the data set", type="primary")
    if not submitted:
        return
    source = unquoted_path(typed_source)
    with catch_refusals(), st.spinner("Importing"):
        if uploads and not source:
            instances = read_instances((upload.name, upload.getvalue()) for upload in uploads)
            dataset = import_instances(Home.default(), name or default_name_of(uploads[0].name), instances)
        elif source and not uploads:
            dataset = find_dataset(Home.default(), source, name)
        else:
            raise InputError("Name the data set, or else upload it.")
        set_url_choice("data", dataset.name)
        rerun_with_success(f"{dataset.name} has {count(len(dataset.ids), 'instance')}.")


@dialog("Import", width="medium")
def import_dialog(dataset: Dataset) -> None:
    predictions_title = "Predictions"
    report_title = "The official harness's report"
    predictions_tab, report_tab, dataset_tab = st.tabs([predictions_title, report_title, "Another data set"])
    with predictions_tab:
        _system_files_form(dataset, predictions_title, import_predictions)
    with report_tab:
        _system_files_form(dataset, report_title, import_harness_report)
    with dataset_tab:
        dataset_form()


def _system_files_form(
    dataset: Dataset, title: str, import_file: Callable[[Dataset, str, bytes, str], ImportOutcome]
) -> None:
    """Shows a form that imports files about a system, one by one with `import_file`."""
    with st.form(title, border=False):
        files = file_fields(title)
        system = st.text_input("System", placeholder="As the file says").strip()
        if st.form_submit_button(f"Import {title.lower()}", type="primary"):
            with catch_refusals():
                messages = [import_file(dataset, name, data, system).message for name, data in files]
                if not messages:
                    raise InputError("Upload a file, or give its path.")
                rerun_with_success(" ".join(messages))


@dialog("Repositories and environments", width="medium")
def workplace_dialog(dataset: Dataset) -> None:
    workplace = dataset.workplace
    with st.form("form:workplace", border=False):
        typed_folder = st.text_input(
            "Folder of clones", workplace.repositories, placeholder="None: each is cloned from GitHub, once"
        )
        pull_images = st.checkbox("Pull SWE-bench's Docker images", workplace.pull_images)
        write(
            "An official image that is on this machine is always used. "
            "Otherwise the environment is built from the repository's files, with the packages of its time.",
            "small",
        )
        recipes_yaml = code_area(
            "Environments of your own, in YAML",
            workplace.recipes_as_yaml(),
            labelled=True,
            placeholder=EXAMPLE_RECIPE,
            height=170,
        )
        if st.form_submit_button("Save", type="primary"):
            with catch_refusals():
                recipes = read_recipes(recipes_yaml.encode(), "The environments") if recipes_yaml.strip() else {}
                folder = folder_of_clones(typed_folder)
                dataset.save_workplace(workplace.but(repositories=folder, pull_images=pull_images, recipes=recipes))
                rerun_with_success("Saved, for the instances that start from now on.")
