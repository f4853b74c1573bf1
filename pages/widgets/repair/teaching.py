"""Teaching: the switch, a stage's explanation beside the funnel, and guessing before the answer is shown."""

from math import log

import streamlit as st

from core.repo.outline import Span
from core.runs import Stage, actions
from core.runs.run import Run
from core.teaching import guesses
from core.teaching.funnel import funnel
from core.teaching.lessons import lesson
from core.wording import dollars, list_first_few
from pages.widgets.common.code import code_lines, show_code, show_text
from pages.widgets.common.controls import when_changed
from pages.widgets.common.diff import show_diff
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.session import act, doing, remembered
from pages.widgets.common.text import notice, write
from pages.widgets.common.view import view


def switch(run: Run, label: str, setting: str) -> None:
    """Shows a toggle for one of the run's settings. It is stored, so that a reload and a shared link keep it."""

    def store(is_on: bool) -> None:
        changes = {setting: is_on}
        if setting == "teach":
            changes["guess_first"] = False
        act(actions.adjust_settings, run, lambda settings: settings.but(**changes))

    stored_value = getattr(run.settings, setting)
    key = f"{setting}:{run.id}:{stored_value}"
    st.toggle(label, stored_value, key=key, on_change=when_changed(key, stored_value, store))


def show_lesson(run: Run, stage: Stage, *, guessing: bool) -> None:
    words, picture = st.columns([5, 4], gap="medium", vertical_alignment="center")
    with words:
        notice("info", stage.definition.explanation, stage.label)
        if not guessing and (said := lesson(run, stage)):
            notice("success", said, "In this example")
    levels = [level for level in funnel(run) if not (guessing and level.stage == stage)]
    if levels:
        with picture:
            widths = [log(level.tokens + 2) / log(levels[0].tokens + 2) for level in levels]
            prices = [price if (price := level.price(run)) is None else dollars(price) for level in levels]
            view("funnel", "funnel", levels=zip(levels, widths, prices, strict=True), model=run.settings.model.name)


def show_guessing(run: Run, stage: Stage) -> None:
    options, looking = guesses.options(run, stage), remembered(run, f"guess:{stage}")
    ticked: set[str] = looking.setdefault("ticked", set())
    with st.container(horizontal=True, vertical_alignment="center"):
        write(guesses.QUESTIONS[stage], "question")
        st.button(
            "Show the answer",
            type="primary",
            icon=":material/visibility:",
            on_click=doing(guesses.guess, run, stage, ticked),
        )
    shown = options[min(looking.get("place", 0), len(options) - 1)] if options else None
    choices, code, issue = st.columns([3, 4, 3])
    with choices:
        rows = [
            Row(
                each.name,
                each.detail,
                click=("look", place),
                selected=each is shown,
                tick=(each.name in ticked, ("tick", place)),
            )
            for place, each in enumerate(options)
        ]

        def tick(place: int) -> None:
            ticked.symmetric_difference_update([options[place].name])
            looking["place"] = place

        handlers = {"tick": tick, "look": lambda place: looking.update(place=place)}
        show_rows("options", rows, handlers, height=490, mono=True, empty="There is nothing to choose from.")
    with code:
        if shown and isinstance(shown.place, Span):
            source = run.snapshot.source(shown.place.path)
            lines = code_lines(source, range(max(0, shown.place.start - 300), shown.place.start + 700))
            for line in lines:
                line.style = "marked" * (line.number in shown.place.lines) + " here" * (
                    line.number == shown.place.start
                )
            show_code("option", lines, height=490, scroll_to=shown.name)
        elif shown and isinstance(shown.place, bytes):
            show_diff("option_diff", run.snapshot, shown.place, height=490)
    with issue:
        show_text("issue", run.case.issue.text, height=490, prose=True)


def show_comparison(run: Run, stage: Stage) -> None:
    guessed = guesses.guess_at(run, stage) if run.settings.guess_first and stage in guesses.QUESTIONS else None
    if guessed is None or run.path[-1].kind != "proposal" or run.path[-1].stage != stage:
        return
    proposed = [each.name for each in guesses.options(run, stage) if each.proposed]
    other = "Passed" if stage == Stage.TESTS else "Proposed"
    parts = {
        "Both": [name for name in proposed if name in guessed],
        "Only you": [name for name in guessed if name not in proposed],
        f"{other}, but not guessed": [name for name in proposed if name not in guessed],
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        said = " ".join(f"{label}: {list_first_few(names, 4)}." for label, names in parts.items() if names)
        notice("success" if {*guessed} == {*proposed} else "warning", said or "None, and you were right.", "Your guess")
        if stage != Stage.TESTS and guessed and {*guessed} != {*proposed}:
            st.button("Use my guess", on_click=doing(guesses.use_guess, run, stage))
