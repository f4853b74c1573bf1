"""A dialog imports issues. The inbox then says how far their loading has come, and what the import has changed."""

from pathlib import Path

import streamlit as st

from core import Home, InputError
from core.issues.lists import files_at, read_issue_list
from core.jobs.job import Job
from core.repo import find_repository
from core.triage import inbox, ranking
from pages.widgets.common.dialogs import dialog
from pages.widgets.common.refusals import catch_refusals, guarded_callback
from pages.widgets.common.text import notice, write

_IMPORTED_INTO = "imported_into"


@dialog("Import issues", width="medium")
def import_dialog() -> None:
    with st.form("import", border=False):
        location = st.text_input("Repository", placeholder="A folder on this machine, or a git URL")
        typed_url = st.text_input(
            "Load the open issues of this project on GitHub or GitLab",
            placeholder="The repository's own, unless you give files",
        )
        uploads = st.file_uploader("JSON, CSV or Markdown files", accept_multiple_files=True, max_upload_size=50)
        typed_path = st.text_input("Or a file or folder on this machine")
        st.caption("Exports from GitHub, GitLab, Jira and Linear are read as they are.")
        submitted = st.form_submit_button("Import", type="primary")
    if not submitted:
        return
    home = Home.default()
    path = typed_path.strip().strip("\"'")  # A path that was copied from a file manager may be in quotes.
    with catch_refusals():
        repository = find_repository(location)
        files = [(upload.name, upload.getvalue()) for upload in uploads]
        if path:
            files += files_at(Path(path))
        has_files = bool(uploads or path)
        url = typed_url.strip()
        if not url and not has_files:
            url = inbox.own_tracker_url(home, repository)
        if not url and not has_files:
            raise InputError("The repository has no remote on a forge. Give the project's URL, or the issues' files.")
        inbox.import_issues(home, repository, read_issue_list(files) if has_files else [], [url] if url else [])
        st.session_state[_IMPORTED_INTO] = repository
        st.session_state["home_list"] = "Inbox"
        st.rerun()


def show_import_state(home: Home) -> None:
    for job in ranking.unfinished_loads(home):
        _show_loading(home, job)
    repository = st.session_state.get(_IMPORTED_INTO)
    summary = inbox.last_import(home, repository) if repository else None
    if summary and summary.notes:
        notice("warning", " ".join([summary.sentence, *summary.notes]), "Note")
    elif summary:
        write(summary.sentence, "small")


def has_import_to_show() -> bool:
    return _IMPORTED_INTO in st.session_state


def forget_import() -> None:
    """Stops showing what the last import has changed, since the person has gone on to other work."""
    st.session_state.pop(_IMPORTED_INTO, None)


def _show_loading(home: Home, job: Job) -> None:
    give_up = guarded_callback(ranking.give_up_loading)
    arguments = (home, job.subject)
    with st.container(horizontal=True, vertical_alignment="center"):
        if job.active:
            write(f"{job.message or 'Waiting for the worker'}…", "small")
            st.button("Stop loading", key=f"stop:{job.subject}", size="small", on_click=give_up, args=arguments)
            return
        if job.state == "failed":
            notice("error", job.message, "The issues were not loaded")
        else:
            notice("info", "The loading of issues was stopped.")
        resume = guarded_callback(ranking.resume_loading)
        st.button("Load again", key=f"load:{job.subject}", size="small", on_click=resume, args=arguments)
        st.button("Close", key=f"close:{job.subject}", size="small", on_click=give_up, args=arguments)
