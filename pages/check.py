"""The Check page asks for a repository and for one or several patches, and starts a check.

With `?like=RUN` in its URL, the form starts from that check's input.
"""

from collections.abc import Sequence

import streamlit as st

from core import Home, InputError
from core.check.start import check_setup, given_branch, given_commit, given_diff, given_pull_request, start_check
from core.issues.issue import issue_text
from core.repo import Repository, find_repository
from core.runs import Stage, open_run
from core.runs.settings import GivenPatch, changed, default_settings
from pages.widgets.common import forms
from pages.widgets.common.navigation import go_to_run
from pages.widgets.common.refusals import catch_refusals
from pages.widgets.common.text import code_area, escape_markdown, write
from pages.widgets.common.visitor import visitor


def ask_for_names(label: str, placeholder: str, kind: str, earlier: Sequence[GivenPatch]) -> list[str]:
    """Asks for the commits, the branches or the pull requests. No such name can hold a space."""
    earlier_names = " ".join(patch.source.name for patch in earlier if patch.source.kind == kind)
    typed = st.text_input(label, earlier_names, placeholder=placeholder)
    return [name.rstrip(",") for name in typed.split() if name != ","]


def ask_for_earlier_diffs(earlier: Sequence[GivenPatch]) -> list[GivenPatch]:
    """Offers the diffs of the earlier check, since a browser's upload field cannot be filled in."""
    return [
        patch
        for index, patch in enumerate(earlier)
        if patch.source.kind == "file"
        and st.checkbox(escape_markdown(f"Check {patch.source.label} again"), True, key=f"again:{index}")
    ]


def show_page() -> None:
    home = Home.default()
    saved = default_settings(home)
    repository = Repository(location="")
    earlier_patches: Sequence[GivenPatch] = ()
    earlier_issue = ""
    if "like" in st.query_params:
        earlier_run = open_run(home, st.query_params["like"])
        saved = earlier_run.settings
        repository = earlier_run.setup.repository
        if earlier_check := earlier_run.setup.check:
            earlier_patches = earlier_check.patches
            earlier_issue = earlier_run.setup.issue if earlier_check.has_issue else ""

    st.title("Check a patch")
    write("Patchbay runs the patch's own tests and the project's, in the sandbox. It needs no model.", "small")
    # In a form, one click on the button also takes in the field that is still being typed in.
    with st.form("check", border=False, enter_to_submit=False):
        project_column, patches_column = st.columns(2, gap="large")
        with project_column:
            location = st.text_input(
                "Repository", repository.location, placeholder="A folder on this machine, or a git URL"
            )
            left, right = st.columns(2)
            revision = left.text_input("Base revision", repository.revision, placeholder="Worked out from the patch")
            subfolder = right.text_input("Subfolder", repository.subfolder, placeholder="The whole repository")
            issue = st.text_area(
                "Issue (optional)",
                earlier_issue,
                height=200,
                placeholder="Paste the bug report or its URL. A pull request brings the issue that it closes.",
            )
            checks = forms.environment_fields(saved.checks, "check")
        with patches_column:
            pull_requests = ask_for_names(
                "Pull requests", "URLs or numbers, on GitHub or GitLab", "pull_request", earlier_patches
            )
            left, right = st.columns(2)
            with left:
                branches = ask_for_names("Local branches", "Such as fix-rounding", "branch", earlier_patches)
            with right:
                commits = ask_for_names("Commits", "Such as HEAD", "commit", earlier_patches)
            pasted = code_area("A diff", "", labelled=True, height=200, placeholder="Paste the output of git diff")
            uploads = st.file_uploader("Or upload diffs", accept_multiple_files=True, max_upload_size=2)
            patches = ask_for_earlier_diffs(earlier_patches)
            write("Give one patch, or several rivals. Put spaces between names.", "small")
        if not st.form_submit_button("Check", type="primary", icon=":material/fact_check:"):
            return
    with catch_refusals():
        repository = find_repository(location, revision, subfolder)
        patches += [given_pull_request(name) for name in pull_requests]
        patches += [given_branch(name) for name in branches]
        patches += [given_commit(name) for name in commits]
        if pasted.strip():
            patches.append(given_diff(pasted.encode()))
        patches += [given_diff(upload.getvalue(), upload.name) for upload in uploads]
        if not patches:
            raise InputError("Give a patch to check: a pull request, a branch, a commit or a diff.")
        setup = check_setup(repository, patches, issue=issue_text(issue) if issue.strip() else "")
        settings = saved.but(checks=changed(saved.checks, **checks))
        run = start_check(home, setup, settings, owner=visitor().name)
        go_to_run(Stage.DECISION, run.id)
        st.rerun()


show_page()
