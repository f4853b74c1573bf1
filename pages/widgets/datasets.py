"""What the benchmark pages share: the choice of a data set and of its instances, and the forms that import."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

import streamlit as st

from core import Home, InputError
from core.bench.annotation.subsets import subsets
from core.bench.datasets import Dataset, dataset_names, find_dataset, import_instances
from core.bench.harness import import_report
from core.bench.instances import MAX_DATA_BYTES, read_instances
from core.bench.predictions import import_predictions
from core.bench.sources import name_for
from core.bench.workplace import folder_of_clones, read_recipes
from core.tables import read_file
from core.wording import count
from pages.widgets.dialogs import dialog
from pages.widgets.refusals import refusals, show_refusal
from pages.widgets.text import code_area, notice, write


def in_url(name: str, options: list[str], label: str, width: int) -> str:
    """A choice that a reload keeps, and that the session carries over a change of page."""
    wanted = (
        st.session_state.pop(f"choose:{name}", None)
        or st.query_params.get(name)
        or st.session_state.get(f"last:{name}")
    )
    key = f"in_url:{name}"
    st.session_state[key] = chosen = wanted if wanted in options else options[0]
    st.selectbox(
        label,
        options,
        format_func=lambda option: f"{label}: {option}",
        key=key,
        label_visibility="collapsed",
        width=width,
        on_change=lambda: st.session_state.update({f"choose:{name}": st.session_state[key]}),
    )
    st.session_state[f"last:{name}"] = chosen
    if st.query_params.get(name) != chosen:
        st.query_params[name] = chosen
    return str(chosen)


def dataset_header(title: str) -> tuple[Dataset, st.delta_generator.DeltaGenerator]:
    """Returns the chosen data set, and the row for the page's own controls. Without any, the page ends here."""
    home, row = Home.default(), st.container(horizontal=True, vertical_alignment="center")
    row.title(title)
    if not (names := dataset_names(home)):
        with st.container(border=True, width=720):
            st.subheader("Import a data set to begin")
            dataset_form()
        st.stop()
    with row:
        dataset = find_dataset(home, in_url("data", names, "Data set", 200))
    with st.container():
        if said := st.session_state.pop("said", None):
            notice("success", said)
        show_refusal()
    return dataset, row


def done(said: str) -> None:
    st.session_state["said"] = said
    st.rerun()


def file_fields(label: str) -> Iterator[tuple[str, bytes]]:
    """The files are read only once the result is iterated over."""
    uploads = st.file_uploader(label, accept_multiple_files=True)
    path = st.text_input("Or its path on this machine", key=f"path:{label}").strip().strip("\"'")

    def files() -> Iterator[tuple[str, bytes]]:
        yield from ((each.name, each.getvalue()) for each in uploads)
        if path:
            yield Path(path).name, read_file(Path(path), MAX_DATA_BYTES)

    return files()


def selection_fields(dataset: Dataset, shown: Literal["visible", "collapsed"]) -> tuple[list[str], str]:
    """The repositories, and the subset."""
    repos = sorted({each.repo for each in dataset.listed.values()} - {""})
    return (
        st.multiselect("Repositories", repos, placeholder="All repositories", label_visibility=shown),
        st.selectbox(
            "Subset", subsets(dataset.home), index=None, placeholder="No subset", label_visibility=shown, width=170
        )
        or "",
    )


def dataset_form() -> None:
    with st.form("form:dataset", border=False):
        source = (
            st.text_input(
                "A file on this machine, or a name on the Hugging Face Hub", placeholder="SWE-bench/SWE-bench_Lite"
            )
            .strip()
            .strip("\"'")
        )
        uploads = st.file_uploader("Or upload JSON, JSON Lines, CSV or Parquet", accept_multiple_files=True)
        name = st.text_input("Name", placeholder="As its file").strip()
        submitted = st.form_submit_button("Import the data set", type="primary")
    if submitted:
        with refusals(), st.spinner("Importing"):
            if bool(source) == bool(uploads):
                raise InputError("Name the data set, or else upload it.")
            if uploads:
                instances = read_instances((each.name, each.getvalue()) for each in uploads)
                dataset = import_instances(Home.default(), name or name_for(uploads[0].name), instances)
            else:
                dataset = find_dataset(Home.default(), source, name)
            st.session_state["choose:data"] = dataset.name
            done(f"{dataset.name} has {count(len(dataset.ids), 'instance')}.")


@dialog("Import", width="medium")
def import_dialog(dataset: Dataset) -> None:
    importers = {"Predictions": import_predictions, "The official harness's report": import_report}
    *tabs, another = st.tabs([*importers, "Another data set"])
    for tab, (what, importer) in zip(tabs, importers.items(), strict=True):
        with tab, st.form(what, border=False):
            files, system = file_fields(what), st.text_input("System", placeholder="As the file says")
            if st.form_submit_button(f"Import {what.lower()}", type="primary"):
                with refusals():
                    if not (said := [importer(dataset, name, data, system.strip())[1] for name, data in files]):
                        raise InputError("Upload a file, or give its path.")
                    done(" ".join(said))
    with another:
        dataset_form()


@dialog("Repositories and environments", width="medium")
def workplace_dialog(dataset: Dataset) -> None:
    workplace = dataset.workplace
    with st.form("form:workplace", border=False):
        clones = st.text_input(
            "Folder of clones", workplace.repositories, placeholder="None: each is cloned from GitHub, once"
        )
        pull = st.checkbox("Pull SWE-bench's Docker images", workplace.pull_images)
        write(
            "An official image that is on this machine is always used. "
            "Otherwise the environment is built from the repository's files, with the packages of its time.",
            "small",
        )
        example = 'owner/name@1.2:\n  python: "3.9"\n  install: uv pip install -e . pytest\n  test: python -m pytest'
        recipes = code_area(
            "Environments of your own, in YAML",
            workplace.recipes_text(),
            labelled=True,
            placeholder=example,
            height=170,
        )
        if st.form_submit_button("Save", type="primary"):
            with refusals():
                own = read_recipes(recipes.encode(), "The environments") if recipes.strip() else {}
                dataset.keep_workplace(
                    workplace.but(repositories=folder_of_clones(clones), pull_images=pull, recipes=own)
                )
                done("Saved, for the instances that start from now on.")
