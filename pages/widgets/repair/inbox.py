"""The inbox on Home: imported issues to start or dismiss, and the form that imports them."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from core import Home, InputError
from core.issues.lists import files_at, read_issue_list
from core.repo import find_repository
from core.runs import Stage
from core.runs.settings import default_settings
from core.triage import inbox, ranking
from core.triage.inbox import InboxEntry
from core.wording import count
from pages.widgets.common.code import show_text
from pages.widgets.common.dialogs import dialog, in_dialog
from pages.widgets.common.navigation import follow
from pages.widgets.common.refusals import guarded, refusals
from pages.widgets.common.rows import Row, Tag, Tool, show_rows
from pages.widgets.common.text import write

SHOWN = 200


@dialog("Import issues", width="medium")
def import_dialog() -> None:
    with st.form("import", border=False):
        location = st.text_input("Repository", placeholder="A folder on this machine, or a git URL")
        uploads = st.file_uploader("JSON, CSV or Markdown files", accept_multiple_files=True, max_upload_size=50)
        path = st.text_input("Or a file or folder on this machine").strip().strip("\"'")
        st.caption("From GitHub: `gh issue list --limit 500 --json number,title,body,url,comments > issues.json`")
        submitted = st.form_submit_button("Import", type="primary")
    if submitted:
        with refusals():
            repository = find_repository(location)
            if not uploads and not path:
                raise InputError("Upload the issues, or name their file or folder.")
            files = [(each.name, each.getvalue()) for each in uploads]
            issues = read_issue_list([*files, *(files_at(Path(path)) if path else ())])
            inbox.import_issues(Home.default(), repository, issues)
            st.session_state["home_list"] = "Inbox"
            st.rerun()


def show_inbox(wanted: str, polling: bool) -> None:
    home, state = Home.default(), st.session_state
    is_ranking = ranking.is_ranking(home)
    entries = {entry.id: entry for entry in inbox.entries(home)}
    unranked = sum(entry.files is None or bool(entry.problem) for entry in entries.values())
    if "go" in state or state.pop("inbox_changed", False) or (polling != is_ranking and not in_dialog()):
        st.rerun()  # A click inside the fragment reruns only the fragment.
    showing = "dismissed" if state.get("show_dismissed") else "open"
    found = [each for each in entries.values() if each.state == showing and wanted.casefold() in _words(each)]
    ticked: set[int] = state.setdefault("ticked", set())
    chosen = [entry.id for entry in found if entry.id in ticked]

    def start(*ids: int) -> None:
        state["inbox_changed"] = True
        runs = inbox.start(home, ids, default_settings(home))
        state["home_list"] = "Runs"
        if len(runs) == 1:
            follow(Stage.ISSUE, runs[0])

    def move(*ids: int) -> None:
        state["inbox_changed"] = True
        inbox.mark(home, ids, "open" if showing == "dismissed" else "dismissed")
        ticked.difference_update(ids)

    verb = "Restore" if showing == "dismissed" else "Dismiss"
    with st.container(horizontal=True, vertical_alignment="center"):
        if chosen:
            st.button("Tick none", size="small", on_click=ticked.clear)
        else:
            st.button(
                "Tick all", size="small", disabled=not found, on_click=ticked.update, args=[[e.id for e in found]]
            )
        number = f" {len(chosen):,}" * bool(chosen)
        st.button(
            f"Start{number}", type="primary", size="small", disabled=not chosen, on_click=guarded(start), args=chosen
        )
        st.button(f"{verb}{number}", size="small", disabled=not chosen, on_click=guarded(move), args=chosen)
        if unranked and not is_ranking:
            label = f"Find the files for {count(unranked, 'issue')}"
            st.button(label, size="small", on_click=guarded(ranking.resume_ranking), args=[home])
        write(f"Finding the files for {count(unranked, 'issue')}…" if unranked and is_ranking else "", "small")
        st.toggle("Dismissed", key="show_dismissed")
    read = entries.get(state.get("reading", 0))
    rows = [_row(entry, entries, entry.id in ticked, entry is read, verb) for entry in found[:SHOWN]]
    handlers = {
        "tick": lambda entry: ticked.symmetric_difference_update({entry}),
        "read": lambda entry: state.update(reading=None if read and read.id == entry else entry, inbox_changed=True),
        "start": start,
        "move": move,
    }
    empty = "No issue matches." if wanted else f"There are no {showing} issues."
    show_rows("inbox", rows, handlers, height=590, empty=empty)
    if len(found) > SHOWN:
        write(f"{count(len(found) - SHOWN, 'more issue')} not shown. Search to find them.", "small")


def show_entry(entry: InboxEntry, entries: Mapping[int, InboxEntry]) -> None:
    write(f"{entry.project} {entry.label}", "label")
    show_text("issue", inbox.issue_of(Home.default(), entry.id).text, height=330, prose=True)
    others = [entries[other] for other in entry.duplicates]
    rows: list[Row | str] = ["Likely files", *(Row(path, why) for path, why in entry.files or ())]
    rows += ["Likely duplicates"] * bool(others)
    rows += [Row(each.title, f"{each.label} · {each.state}", click=("read", each.id)) for each in others]
    show_rows("evidence", rows, {"read": lambda other: st.session_state.update(reading=other)}, height=480)


def _words(entry: InboxEntry) -> str:
    return " ".join([entry.label, entry.title, entry.project, *(path for path, _ in entry.files or ())]).casefold()


def _row(entry: InboxEntry, entries: Mapping[int, InboxEntry], ticked: bool, selected: bool, verb: str) -> Row:
    tags: list[Tag] = [(f"like {entries[other].label}", "warn") for other in entry.duplicates]
    files = "No files yet" if entry.files is None else ", ".join(path for path, _ in entry.files[:2])
    return Row(
        entry.title,
        " · ".join([f"{entry.project} {entry.label if entry.number else ''}", entry.problem or files]),
        tags,
        [Tool("Start", ("start", entry.id)), Tool(verb, ("move", entry.id))],
        click=("read", entry.id),
        selected=selected,
        tick=(ticked, ("tick", entry.id)),
    )
