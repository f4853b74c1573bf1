"""Putting a patch on a new branch of the user's clone."""

from collections.abc import Sequence

import streamlit as st

from core.home import expanded
from core.repo.branch import PlannedCommit, commit_to_branch, find_branch_bases
from core.repo.capture import Origin
from pages.widgets.common.refusals import refusals
from pages.widgets.common.text import notice, write


@st.dialog("Apply to a new branch", width="medium")
def apply_dialog(origin: Origin, patch: bytes, key: str, changes: Sequence[PlannedCommit]) -> None:
    """`changes` add up to the patch."""
    folder = st.text_input("Your clone", "" if origin.repository.is_url else origin.repository.location)
    branch = st.text_input("New branch", f"patchbay/{key}").strip()
    if not folder.strip():
        return
    with refusals():
        clone = expanded(folder.strip())
        now = find_branch_bases(clone, origin, patch)
        if now.explanation:
            notice("warning" if now.bases else "error", now.explanation)
        if now.bases:
            base = st.radio("Start the branch from", now.bases, format_func=now.bases.__getitem__)
            write("Your working tree, your index and your other branches stay as they are.", "small")
            if st.button("Create the branch", type="primary"):
                commit = commit_to_branch(clone, base, changes, branch)
                notice("success", f"Commit {commit[:10]} is on the new branch. To see it: git switch {branch}")
