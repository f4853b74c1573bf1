"""This widget shows an example statement by statement, with each result beside what the issue says of it."""

from dataclasses import dataclass
from itertools import groupby

from markupsafe import Markup

from core.issue_examples.example import IssueExample, Statement
from core.issue_examples.statements import statements_of
from core.runs.case import ChosenExample
from core.validate.confirmed_examples import has_result
from core.validate.example_outcome import ExampleOutcome, StatementOutcome
from pages.widgets.common.highlight import as_html, tokens_by_line
from pages.widgets.common.rows import Tag
from pages.widgets.common.text import with_quoted_code
from pages.widgets.common.view import show_view

_FILE_NAMES = {"python": "example.py", "javascript": "example.js", "shell": "example.sh"}
_MOST_UNFOLDED_LINES = 8


@dataclass(frozen=True)
class ExampleRow:
    code: Markup
    key: str = ""
    set_up_lines: int = 0
    """If above zero, the row holds so many lines that give no result, and of which nothing is said."""
    result: str = ""
    place: str = ""
    reported: str = ""
    expected: str = ""
    tags: tuple[Tag, ...] = ()
    is_bug: bool = False
    is_confirmed: bool = False


def show_example_table(chosen: ChosenExample, outcome: ExampleOutcome | None, offered_key: str, height: int) -> None:
    """Marks the statements that show the bug, or else the one that is offered as the bug."""
    example = chosen.example
    results = {result.observation.key: result for result in outcome.statements} if outcome else {}
    rows = _rows(chosen, results, offered_key)
    is_error_seen = any(result.shows_reported and result.observation.raised for result in results.values())
    attachments = [(f"The file {path}", text) for path, text in example.files.items()]
    if outcome and outcome.other_output.strip():
        attachments.append(("Other output", outcome.other_output.strip()))
    marked = [row for row in rows if row.is_bug or (offered_key and row.key == offered_key)]
    show_view(
        "example",
        "example",
        height=height,
        scroll_to=[row.key for row in marked],
        rows=rows,
        marked=marked,
        most_unfolded_lines=_MOST_UNFOLDED_LINES,
        notes=[with_quoted_code(note) for note in example.notes],
        has_claims=bool(example.reported_error) or any(row.reported or row.expected for row in rows),
        has_run=bool(results),
        unplaced_error="" if is_error_seen else example.reported_error,
        attachments=attachments,
    )


def _rows(chosen: ChosenExample, results: dict[str, StatementOutcome], offered_key: str) -> list[ExampleRow]:
    statements = statements_of(chosen.example)

    def is_set_up(statement: Statement) -> bool:
        result = results.get(statement.key)
        is_claimed = statement.reported or statement.expected or statement.asserts
        is_in_focus = statement is statements[-1] or statement.key == offered_key
        return not (is_claimed or is_in_focus or (result and has_result(result.observation)))

    rows = []
    for are_set_up, stretch in groupby(statements, key=is_set_up):
        if are_set_up:
            code = "\n".join(statement.code for statement in stretch)
            rows.append(ExampleRow(_highlighted(chosen.example, code), set_up_lines=code.count("\n") + 1))
        else:
            rows += [_row(chosen, statement, results.get(statement.key)) for statement in stretch]
    return rows


def _row(chosen: ChosenExample, statement: Statement, result: StatementOutcome | None) -> ExampleRow:
    code = _highlighted(chosen.example, statement.code)
    expected = statement.expected or ("no error" if statement.asserts else "")
    is_confirmed = statement.key == chosen.confirmed_key and bool(statement.reported)
    if result is None:
        return ExampleRow(code, reported=statement.reported, expected=expected, is_confirmed=is_confirmed)
    return ExampleRow(
        code,
        key=statement.key,
        result=result.observation.result,
        place=result.observation.raised_at,
        reported=statement.reported or (chosen.example.reported_error if result.shows_reported else ""),
        expected=expected,
        tags=_tags(result),
        is_bug=result.shows_the_bug,
        is_confirmed=is_confirmed,
    )


def _tags(result: StatementOutcome) -> tuple[Tag, ...]:
    tags: list[Tag] = []
    if result.shows_the_bug:
        tags.append(("the bug", "bad"))
    elif result.shows_reported:
        tags.append(("as reported", ""))
    elif result.reported:
        tags.append(("not as reported", "note"))
    if result.meets_expected:
        tags.append(("as expected", "note"))
    elif result.meets_expected is False and not result.shows_the_bug:
        tags.append(("not as expected", "warn"))
    return tuple(tags)


def _highlighted(example: IssueExample, code: str) -> Markup:
    lines = tokens_by_line(_FILE_NAMES[example.language], code)[: code.count("\n") + 1]
    return Markup("\n").join(as_html(tokens) for tokens in lines)
