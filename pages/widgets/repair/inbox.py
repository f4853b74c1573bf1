"""The inbox on Home lists imported issues to start or dismiss. A dialog imports them."""

from collections.abc import Mapping
from pathlib import Path

import streamlit as st

from core import Home, InputError
from core.issues.lists import files_at, read_issue_list
from core.repo import find_repository
from core.runs import Stage
from core.runs.settings import default_settings
from core.triage import inbox, ranking
from core.triage.filters import search_entries, unranked_entries
from core.triage.inbox import InboxEntry
from core.wording import count
from pages.widgets.common.code import show_text
from pages.widgets.common.dialogs import dialog, in_dialog
from pages.widgets.common.navigation import follow_run
from pages.widgets.common.refusals import catch_refusals, guarded_callback
from pages.widgets.common.rows import Row, RowButton, show_rows
from pages.widgets.common.text import write
from pages.widgets.common.view import Handlers

MAX_ROWS = 200
FILES_PER_ROW = 2


@dialog("Import issues", width="medium")
def import_dialog() -> None:
    with st.form("import", border=False):
        location = st.text_input("Repository", placeholder="A folder on this machine, or a git URL")
        uploads = st.file_uploader("JSON, CSV or Markdown files", accept_multiple_files=True, max_upload_size=50)
        typed_path = st.text_input("Or a file or folder on this machine")
        st.caption("From GitHub: `gh issue list --limit 500 --json number,title,body,url,comments > issues.json`")
        submitted = st.form_submit_button("Import", type="primary")
    if not submitted:
        return
    path = typed_path.strip().strip("\"'")  # A path that was copied from a file manager may be in quotes.
    with catch_refusals():
        repository = find_repository(location)
        if not uploads and not path:
            raise InputError("Upload the issues, or name their file or folder.")
        files = [(upload.name, upload.getvalue()) for upload in uploads]
        if path:
            files += files_at(Path(path))
        inbox.import_issues(Home.default(), repository, read_issue_list(files))
        st.session_state["home_list"] = "Inbox"
        st.rerun()


def show_inbox(search: str, is_polling: bool) -> None:
    """Lists the open or the dismissed issues that match the search, below the buttons that act on the ticked ones.

    Home draws this as a fragment. `is_polling` says whether that redraws itself, as it should while a ranking runs.
    """
    home = Home.default()
    is_ranking = ranking.is_ranking(home)
    entries = {entry.id: entry for entry in inbox.entries(home)}
    _redraw_home_if_outdated(polling_is_wrong=is_polling != is_ranking)

    listed_state = "dismissed" if _shows_dismissed() else "open"
    matches = [entry for entry in search_entries(entries.values(), search) if entry.state == listed_state]
    with st.container(horizontal=True, vertical_alignment="center"):
        _show_bulk_buttons(matches)
        _show_ranking_state(home, len(unranked_entries(entries.values())), is_ranking=is_ranking)
        st.toggle("Dismissed", key="show_dismissed")

    rows = [_entry_row(entry, entries) for entry in matches[:MAX_ROWS]]
    handlers: Handlers = {
        "tick": _tick_or_untick,
        "read": _open_or_close,
        "start": _start_runs,
        "move": _dismiss_or_restore,
    }
    empty = "No issue matches." if search else f"There are no {listed_state} issues."
    show_rows("inbox", rows, handlers, height=590, empty=empty)
    if len(matches) > MAX_ROWS:
        write(f"{count(len(matches) - MAX_ROWS, 'more issue')} not shown. Search to find them.", "small")


def show_entry(entry: InboxEntry, entries: Mapping[int, InboxEntry]) -> None:
    """Shows an issue's text, its likely files and its likely duplicates."""
    write(f"{entry.project} {entry.label}", "label")
    show_text("issue", inbox.issue_of(Home.default(), entry.id).text, height=330, prose=True)
    rows: list[Row | str] = ["Likely files"]
    rows += [Row(path, reason) for path, reason in entry.files or ()]
    if entry.duplicates:
        rows.append("Likely duplicates")
    for duplicate_id in entry.duplicates:
        duplicate = entries[duplicate_id]
        rows.append(Row(duplicate.title, f"{duplicate.label} · {duplicate.state}", click=("read", duplicate_id)))
    show_rows("evidence", rows, {"read": lambda entry_id: st.session_state.update(reading=entry_id)}, height=480)


def _redraw_home_if_outdated(*, polling_is_wrong: bool) -> None:
    """Reruns the whole page if the rest of it must change too, since a click in a fragment reruns only the fragment."""
    if "go" in st.session_state or st.session_state.pop("inbox_changed", False):
        st.rerun()
    if polling_is_wrong and not in_dialog():  # A rerun would close the dialog.
        st.rerun()


def _show_bulk_buttons(matches: list[InboxEntry]) -> None:
    ticked = _ticked_ids()
    matching_ids = [entry.id for entry in matches]
    chosen_ids = [entry_id for entry_id in matching_ids if entry_id in ticked]
    if chosen_ids:
        st.button("Tick none", size="small", on_click=ticked.clear)
    else:
        st.button("Tick all", size="small", disabled=not matches, on_click=ticked.update, args=[matching_ids])
    how_many = f" {len(chosen_ids):,}" if chosen_ids else ""
    st.button(
        f"Start{how_many}",
        type="primary",
        size="small",
        disabled=not chosen_ids,
        on_click=guarded_callback(_start_runs),
        args=chosen_ids,
    )
    st.button(
        f"{_dismiss_or_restore_label()}{how_many}",
        size="small",
        disabled=not chosen_ids,
        on_click=guarded_callback(_dismiss_or_restore),
        args=chosen_ids,
    )


def _show_ranking_state(home: Home, unranked_count: int, *, is_ranking: bool) -> None:
    """Says how many issues are still being ranked, or offers to go on with a ranking that has stopped."""
    issues = count(unranked_count, "issue")
    if unranked_count and not is_ranking:
        st.button(
            f"Find the files for {issues}", size="small", on_click=guarded_callback(ranking.resume_ranking), args=[home]
        )
    # Even when it is empty, this text fills the row, which keeps the next widget at the right edge.
    write(f"Finding the files for {issues}…" if unranked_count and is_ranking else "", "small")


def _entry_row(entry: InboxEntry, entries: Mapping[int, InboxEntry]) -> Row:
    if entry.problem:
        ranking_result = entry.problem
    elif entry.files is None:
        ranking_result = "No files yet"
    else:
        ranking_result = ", ".join(path for path, _ in entry.files[:FILES_PER_ROW])
    number = entry.label if entry.number else ""
    return Row(
        entry.title,
        f"{entry.project} {number} · {ranking_result}",
        tags=[(f"like {entries[duplicate_id].label}", "warn") for duplicate_id in entry.duplicates],
        tools=[RowButton("Start", ("start", entry.id)), RowButton(_dismiss_or_restore_label(), ("move", entry.id))],
        click=("read", entry.id),
        selected=entry.id == st.session_state.get("reading"),
        tick=(entry.id in _ticked_ids(), ("tick", entry.id)),
    )


def _shows_dismissed() -> bool:
    return bool(st.session_state.get("show_dismissed"))


def _dismiss_or_restore_label() -> str:
    return "Restore" if _shows_dismissed() else "Dismiss"


def _ticked_ids() -> set[int]:
    ticked: set[int] = st.session_state.setdefault("ticked", set())
    return ticked


def _tick_or_untick(entry_id: int) -> None:
    _ticked_ids().symmetric_difference_update([entry_id])


def _open_or_close(entry_id: int) -> None:
    was_open = st.session_state.get("reading") == entry_id
    st.session_state["reading"] = None if was_open else entry_id
    st.session_state["inbox_changed"] = True


def _start_runs(*entry_ids: int) -> None:
    home = Home.default()
    st.session_state["inbox_changed"] = True
    run_ids = inbox.start(home, entry_ids, default_settings(home))
    st.session_state["home_list"] = "Runs"
    if len(run_ids) == 1:
        follow_run(Stage.ISSUE, run_ids[0])


def _dismiss_or_restore(*entry_ids: int) -> None:
    st.session_state["inbox_changed"] = True
    inbox.mark(Home.default(), entry_ids, "open" if _shows_dismissed() else "dismissed")
    _ticked_ids().difference_update(entry_ids)
