"""New run: a repository, an issue, and how the run is to go."""

import streamlit as st

from core import Home, InputError
from core.issues.issue import issue_text
from core.llm import read_recording
from core.repo import Repository, find_repository
from core.runs import Setup, Stage, open_run
from core.runs.actions import start_run
from core.runs.settings import PRESETS, changed, default_settings
from core.validate.settings import repro_from_file
from pages.widgets.common import forms
from pages.widgets.common.navigation import follow
from pages.widgets.common.refusals import refusals
from pages.widgets.common.visitor import visitor

home = Home.default()
like = open_run(home, st.query_params["like"]) if "like" in st.query_params else None
settings = like.settings if like else default_settings(home)
before = like.setup if like else Setup(repository=Repository(location=""), issue="")

st.title("New run")
what, how = st.columns(2, gap="large")
with what:
    location = st.text_input(
        "Repository", before.repository.location, placeholder="A folder on this machine, or a git URL"
    )
    left, right = st.columns(2)
    revision = left.text_input(
        "Revision", before.repository.revision, placeholder="As it stands, with uncommitted changes"
    )
    subfolder = right.text_input("Subfolder", before.repository.subfolder, placeholder="The whole repository")
    pasted = st.text_area(
        "Issue", before.issue, height=300, placeholder="Paste the bug report, or the URL of a GitHub issue"
    )
    uploaded = st.file_uploader("Or upload it", max_upload_size=1)
with how:
    model = {"kind": forms.model_kind(settings.model.kind, "new", recorded=True)}
    answers = st.file_uploader("Recorded answers (JSON Lines)") if model["kind"] == "recorded" else None
    if model["kind"] == "endpoint":
        model |= forms.endpoint_fields(settings.model, "new")
        st.caption("The key comes from Settings, or from `OPENAI_API_KEY`.")
    elif model["kind"] != "recorded":
        st.caption(
            "You carry each prompt to any chat window, and its answer back. No key is needed."
            if model["kind"] == "paste"
            else "Patchbay finds the likely places by itself. You write the patches, and it tests them."
        )
    presets = PRESETS if settings.sampling in PRESETS.values() else {"As in Settings": settings.sampling, **PRESETS}
    preset = next(name for name, sampling in presets.items() if sampling == settings.sampling)
    if model["kind"] == "endpoint":
        preset = st.segmented_control(
            "Sampling",
            presets,
            default=preset,
            required=True,
            format_func=lambda name: f"{name} · up to {presets[name].most_patches} patches",
        )
    checks = forms.test_fields(settings.checks, "new")
    repro = st.file_uploader("Reproduction test (optional): fails before the fix, passes after it", max_upload_size=1)
    auto = forms.auto_field(settings.auto, "new")
    start = st.button("Start", type="primary", icon=":material/play_arrow:")

    if start:
        with refusals():
            if uploaded and pasted.strip():
                raise InputError("There is both a pasted and an uploaded issue. Remove one.")
            if model["kind"] == "recorded" and not answers and not before.recording:
                raise InputError("Upload the recorded answers, or choose another model.")
            setup = Setup(
                repository=find_repository(location, revision, subfolder),
                issue=issue_text(uploaded.getvalue() if uploaded else pasted),
                recording=read_recording(answers.getvalue()) if answers else before.recording,
                repro=repro_from_file(repro.name, repro.getvalue()) if repro else before.repro,
            )
            chosen = settings.but(
                model=changed(settings.model, **model),
                sampling=presets[preset].but(
                    embeddings=settings.sampling.embeddings, edit_format=settings.sampling.edit_format
                ),
                checks=changed(settings.checks, **checks),
                auto=auto,
            )
            follow(Stage.ISSUE, start_run(home, setup, chosen, owner=visitor().name).id)
            st.rerun()
