"""This panel shows what each patch does on the same inputs, the question that tells them apart, and the example.

Its `page_state` holds the key of the input that the person has chosen to answer, as `asked`.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from core.runs import behaviour
from core.runs.run import Run
from core.validate.behaviour.evidence import agrees
from core.validate.behaviour.questions import Question, ResultQuestion, question_about
from core.validate.behaviour.records import Answer, ObservedInput, SharedResult
from core.validate.behaviour.table import DifferenceTable, describe_observing, difference_table, excerpt
from core.validate.verdicts import Trials
from core.wording import on_one_line
from pages.widgets.common.rows import Tag
from pages.widgets.common.session import view_state_of
from pages.widgets.common.text import write
from pages.widgets.common.view import Handlers, show_view
from pages.widgets.repair.example_form import show_example
from pages.widgets.repair.question import name_groups, show_answers_on_old_tests, show_question
from pages.widgets.repair.results import ApplyToTests, callback_for

ANSWER_WIDTH = 120


@dataclass(frozen=True)
class Cell:
    text: str
    is_value: bool = True
    tags: Sequence[Tag] = ()


@dataclass(frozen=True)
class TableRow:
    key: str
    input: str
    origin: str
    cells: list[Cell]
    answer: str = ""
    is_asked: bool = False


def show_differences(run: Run, trials: Trials, apply: ApplyToTests | None, *, height: int = 250) -> None:
    """Without `apply`, nothing can be answered or edited."""
    if not trials.trials:
        return
    table = difference_table(trials, run.ranking(trials))
    question = _question_to_show(run, trials, table) if apply else None
    if table.rows and question and apply:
        table_column, question_column = st.columns([8, 5])
        with table_column:
            _show_table(run, trials, table, question, apply, height)
        with question_column:
            show_question(run, question, apply, height=height - 50)
    elif table.rows:
        _show_table(run, trials, table, None, apply, height)
    elif question and apply:
        show_question(run, question, apply, height=height)
    show_answers_on_old_tests(trials, apply)
    _show_what_was_compared(trials, table, apply)
    show_example(run, trials, apply)


def _question_to_show(run: Run, trials: Trials, table: DifferenceTable) -> Question | None:
    asked = view_state_of(run, "differences").get("asked")
    for observed in table.rows:
        if observed.key == asked and asked not in trials.given_answers:
            return question_about(observed, run.ranking(trials))
    return behaviour.open_question(run, trials)


def _show_table(
    run: Run, trials: Trials, table: DifferenceTable, question: Question | None, apply: ApplyToTests | None, height: int
) -> None:
    asked = question.observed.key if isinstance(question, ResultQuestion) else None
    rows = [_row(observed, table, trials.given_answers.get(observed.key), asked) for observed in table.rows]
    sections = [("", rows)]
    if len(trials.trials) == 1:
        calls = {observed.key for observed in table.rows if observed.is_call}
        sections = [
            ("The issue's example", [row for row in rows if row.key not in calls]),
            ("What else changes", [row for row in rows if row.key in calls]),
        ]
    handlers: Handlers = {}
    if apply:
        handlers = {
            "ask": lambda key: view_state_of(run, "differences").update(asked=key),
            "withdraw": lambda key: apply(lambda run: behaviour.withdraw_answer(run, key)),
        }
    names = [name_groups(run, column) for column in table.columns]
    show_view("differences", "differences", handlers, height=height, growth=0.5, sections=sections, column_names=names)


def _row(observed: ObservedInput, table: DifferenceTable, answer: Answer | None, asked: str | None) -> TableRow:
    before = observed.before
    reported: list[Tag] = [("as reported", "warn")] if observed.shows_reported else []
    cells = [Cell(excerpt(observed, before.observation.result), tags=reported or _tags(before, answer))]
    for column in table.columns:
        result = observed.result_of(column[0])
        if result is None:
            cells.append(Cell("not seen", is_value=False))
        elif result is before:
            cells.append(Cell("the same", is_value=False, tags=_tags(result, answer)))
        else:
            cells.append(Cell(excerpt(observed, result.observation.result), tags=_tags(result, answer)))
    return TableRow(
        key=observed.key,
        input=observed.text,
        origin=_describe_origin(observed),
        cells=cells,
        answer=_describe_answer(observed, answer) if answer else "",
        is_asked=observed.key == asked,
    )


def _tags(result: SharedResult, answer: Answer | None) -> list[Tag]:
    """Only a finding is ever green, so a right result is blue."""
    if answer and answer.author == "person":
        is_right = agrees(answer, result)
        return [] if is_right is None else [("right", "note") if is_right else ("wrong", "bad")]
    if answer and agrees(answer, result):
        return [("the model's choice", "")]
    if result.meets_expected is None:
        return []
    return [("as expected", "note") if result.meets_expected else ("not as expected", "bad")]


def _describe_origin(observed: ObservedInput) -> str:
    if observed.is_call:
        return f"in {observed.before.observation.test.rpartition('::')[2]}"
    if observed.expected:
        return f"the example, which expects {on_one_line(observed.expected, ANSWER_WIDTH)}"
    return "the example"


def _describe_answer(observed: ObservedInput, answer: Answer) -> str:
    author = "The model's answer" if answer.author == "model" else "Answered"
    text = f"{author}: {on_one_line(answer.in_words, ANSWER_WIDTH)}"
    if answer.right and not any(agrees(answer, result) for result in observed.results):
        return f"{text}, which is none of these results"
    return text


def _show_what_was_compared(trials: Trials, table: DifferenceTable, apply: ApplyToTests | None) -> None:
    sentences = describe_observing(trials)
    if trials.has_observations and not any(observed.changes for observed in table.rows):
        sentences.append("No result differs from that without a patch.")
    with st.container(horizontal=True, vertical_alignment="center"):
        write(" ".join(sentences), "small")
        if apply and trials.calls and trials.calls.has_more_on_request:
            st.button("Compare the rest", size="small", on_click=callback_for(apply, behaviour.compare_all_calls))
