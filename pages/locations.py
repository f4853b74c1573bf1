"""Edit locations: the ranges of lines around which patches are sampled."""

from typing import Any

import streamlit as st

from core.localize.excerpts import line_numbers_with_headers, widen_span
from core.localize.lines import Locations
from core.repo.outline import Span
from core.runs import Stage
from core.runs.stages.lines import change_range
from core.wording import count
from pages.widgets.common.code import choose_file, code_lines, show_code
from pages.widgets.common.rows import Row, Tool, show_rows
from pages.widgets.common.session import act, remembered
from pages.widgets.common.text import write
from pages.widgets.repair.frame import Shown, stage_page


def choose_set(locations: Locations) -> int:
    if len(locations.sets) < 2:
        write("Ranges", "label")
        return 0
    labels = [f"Set {number} · {count(len(spans), 'range')}" for number, spans in enumerate(locations.sets, 1)]
    return st.segmented_control(
        "Set",
        range(len(labels)),
        default=0,
        required=True,
        format_func=labels.__getitem__,
        label_visibility="collapsed",
        key=f"set:{len(labels)}",
    )


def show_ranges(shown: Shown[Locations], index: int, spans: tuple[Span, ...], looking: dict[str, Any]) -> None:
    run, samples = shown.run, shown.proposal.samples

    def row(place: int, span: Span) -> Row:
        agree = sum(any(map(span.overlaps, sample)) for sample in samples)
        around = run.snapshot.source(span.path).outline.around(span.start)
        return Row(
            str(span).rpartition("/")[2],
            around[-1].name if around else span.path,
            [(f"{agree} of {len(samples)} samples", "note")] if agree else [],
            [Tool("Drop", ("drop", place))],
            click=("select", place),
            selected=span == looking.get("span"),
        )

    def select(place: int) -> None:
        looking.update(path=spans[place].path, span=None if spans[place] == looking.get("span") else spans[place])

    handlers = {"select": select, **shown.edits(drop=lambda place: act(change_range, run, index, spans[place], None))}
    show_rows(
        "ranges", [row(*each) for each in enumerate(spans)], handlers, height=350, mono=True, empty="There is no range."
    )


def body(shown: Shown[Locations]) -> None:
    run, locations, looking = shown.run, shown.proposal, remembered(shown.run, "locations")
    ranges, code = st.columns([1, 2])
    with ranges:
        index = choose_set(locations)
        spans = locations.sets[index] if locations.sets else ()
        show_ranges(shown, index, spans, looking)
    with code:
        source = run.snapshot.source(choose_file(run.files.chosen, looking, first=spans[0].path if spans else None))
    in_file = [span for span in spans if span.path == source.path]
    selected = looking["span"] if looking.get("span") in in_file else None

    def set_range(start: int, end: int) -> None:
        if act(change_range, run, index, selected, Span(path=source.path, start=start, end=end)):
            looking["span"] = None

    if shown.editable:
        with ranges, st.form(f"range:{selected}", border=False):
            write("Resize the selected range" if selected else "Add a range", "label")
            keys = f"from:{selected}", f"to:{selected}"
            with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                st.number_input("From line", 1, value=selected.start if selected else 1, key=keys[0])
                st.number_input("To line", 1, value=selected.end if selected else 1, key=keys[1])
                st.form_submit_button(
                    "Resize" if selected else "Add",
                    on_click=lambda: set_range(*(st.session_state[key] for key in keys)),
                )
            write(
                "Or drag over the line numbers. The bar beside them marks the window that the model will see.", "small"
            )

    context, agreement = run.settings.sampling.context_lines, locations.agreement(source.path)
    windows = line_numbers_with_headers(source, [widen_span(source, span, context) for span in in_file])
    revealed: set[int] = looking.setdefault(f"revealed:{source.path}", set())
    ticked = [element.lines for element in run.elements.chosen if element.path == source.path and not in_file]
    lines = code_lines(source, windows.union(agreement, revealed, *ticked))
    here = selected or next(iter(in_file), None)
    for line in lines:
        line.badge = f"{agreement[line.number]}/{len(locations.samples)}" if agreement[line.number] else ""
        line.style = "shown" * (line.number in windows) + " marked" * any(line.number in span.lines for span in in_file)
        line.style += " here" * bool(here and line.number == here.start)
    handlers = {"reveal": lambda start, end: revealed.update(range(start, end + 1)), **shown.edits(range=set_range)}
    with code:
        show_code("source", lines, handlers, height=505, scroll_to=(source.path, index, selected))


stage_page(Stage.LINES, body)
