"""This widget shows the issue's example beside its results without any patch, and lets a person edit it."""

import hashlib

import streamlit as st

from core.issue_examples.example import IssueExample
from core.issue_examples.statements import written_example
from core.runs import behaviour
from core.runs.offers import can_ask_for_an_example
from core.runs.run import Run
from core.validate.verdicts import Trials
from pages.widgets.common.code import show_output
from pages.widgets.common.text import code_area, escape_markdown, write
from pages.widgets.repair.results import ApplyToTests, callback_for

_TITLES = {"issue": "The issue's example", "person": "The example, as edited", "model": "The model's example"}
LANGUAGES = {"python": "Python", "javascript": "JavaScript", "shell": "Shell"}
_HEIGHT = 200


def show_example(run: Run, trials: Trials, apply: ApplyToTests | None) -> None:
    example = trials.example
    if example is None and apply is None:
        return
    with st.expander(
        _TITLES[example.author] if example else "Write an example", icon=":material/code:", type="compact"
    ):
        script_column, result_column = st.columns(2)
        with script_column:
            _show_form(run, trials, example or IssueExample(script=""), apply)
        with result_column:
            write("Without any patch", "label")
            show_output(_transcript(trials), height=_HEIGHT, key="example")
            for note in example.notes if example else ():
                write(note, "small")


def _show_form(run: Run, trials: Trials, example: IssueExample, apply: ApplyToTests | None) -> None:
    # The fields keep what is typed for as long as the stored example stays the same.
    key = f"example:{run.id}:{hashlib.sha256(example.model_dump_json().encode()).hexdigest()[:8]}"
    is_read_only = apply is None

    def use_what_is_typed(run: Run) -> Run:
        files = {path: st.session_state[f"{key}:file:{path}"] for path in example.files}
        language = st.session_state.get(f"{key}:language", example.language)
        typed = written_example(st.session_state[key], language, files=files)
        return behaviour.use_example(run, typed.but(reported_error=example.reported_error))

    with st.form("example", border=False):
        if not example.script:
            st.radio("Language", LANGUAGES, format_func=LANGUAGES.__getitem__, key=f"{key}:language", horizontal=True)
        code_area("The script", example.script, key=key, height=_HEIGHT, disabled=is_read_only)
        for path, text in example.files.items():
            code_area(escape_markdown(path), text, labelled=True, key=f"{key}:file:{path}", disabled=is_read_only)
        write("To state a statement's right result, put a comment such as “# expected: 1.5” below it.", "small")
        with st.container(horizontal=True):
            st.form_submit_button("Run it", disabled=is_read_only, on_click=callback_for(apply, use_what_is_typed))
            if apply is None:
                return
            if example.script:
                st.form_submit_button("Drop it", on_click=callback_for(apply, behaviour.drop_example))
            if trials.example_is_dropped or example.author != "issue":
                st.form_submit_button("Use the issue's", on_click=callback_for(apply, behaviour.restore_example))
            if can_ask_for_an_example(run, trials):
                st.form_submit_button(
                    "Ask the model for one", on_click=callback_for(apply, behaviour.ask_for_an_example)
                )


def _transcript(trials: Trials) -> str:
    results = trials.example_results
    if results is None:
        return "Nothing has run."
    lines = []
    for observed in results.inputs:
        seen = observed.before.observation
        if seen.value or seen.output or seen.raised:
            lines += [f"› {observed.text}", seen.result]
    return "\n".join(lines) or results.output or "It gave no result."
