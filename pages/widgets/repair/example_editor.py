"""This form edits the example on the Issue page. What is typed stays until it is saved or discarded."""

import hashlib

import streamlit as st

from core.issue_examples.example import IssueExample
from core.runs.example_decisions import edit_example
from core.runs.run import Run
from pages.widgets.common.session import action_callback, view_state_of
from pages.widgets.common.text import code_area, escape_markdown, write
from pages.widgets.repair.example_form import LANGUAGES


class ExampleEditor:
    def __init__(self, run: Run, example: IssueExample | None) -> None:
        self._run = run
        self._example = example or IssueExample(script="")
        self._state = view_state_of(run, "example-editor")
        # The keys change with the stored example and with each opening, which resets the fields.
        self._digest = hashlib.sha256(self._example.model_dump_json().encode()).hexdigest()[:8]
        self._key = f"example:{run.id}:{self._digest}:{self._state.get('openings', 0)}"

    @property
    def is_open(self) -> bool:
        return self._state.get("open_for") == self._digest

    def open(self) -> None:
        self._state.update(open_for=self._digest, openings=self._state.get("openings", 0) + 1)

    def close(self) -> None:
        self._state["open_for"] = None

    def save_changes(self, run: Run) -> Run:
        """Saves what has been typed, if anything. It is for the page's own Approve button."""
        is_changed = self._typed_script() != self._example.script or self._typed_files() != self._example.files
        return self._save(run) if self.is_open and is_changed else run

    def show(self, save_label: str) -> None:
        example = self._example
        if not example.script:
            st.radio(
                "Language",
                LANGUAGES,
                format_func=LANGUAGES.__getitem__,
                key=f"{self._key}:language",
                horizontal=True,
                label_visibility="collapsed",
                persist_state="session",
            )
        height = 220 if example.files else 340
        code_area("The script", example.script, key=self._key, height=height, persist_state="session")
        for path, text in example.files.items():
            key = f"{self._key}:file:{path}"
            code_area(escape_markdown(path), text, labelled=True, key=key, persist_state="session")
        mark = "//" if st.session_state.get(f"{self._key}:language", example.language) == "javascript" else "#"
        write(
            f"Below a statement, “{mark} reported: 1” states its wrong result, and “{mark} expected: 1.5” the right "
            "one. Only an expected result can prove a fix.",
            "small",
        )
        with st.container(horizontal=True):
            st.button(save_label, icon=":material/play_arrow:", on_click=action_callback(self._save, self._run))
            st.button("Discard the changes", on_click=self.close)

    def _save(self, run: Run) -> Run:
        language = st.session_state.get(f"{self._key}:language", self._example.language)
        saved = edit_example(run, self._typed_script(), language, self._typed_files())
        self.close()
        return saved

    def _typed_script(self) -> str:
        return str(st.session_state.get(self._key, self._example.script))

    def _typed_files(self) -> dict[str, str]:
        files = self._example.files
        return {path: st.session_state.get(f"{self._key}:file:{path}", text) for path, text in files.items()}
