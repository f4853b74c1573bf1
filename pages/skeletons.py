"""Skeletons: the classes, functions and variables that the next stage will read in full."""

from typing import Any

import streamlit as st

from core.localize.elements import Elements
from core.repo.outline import Element
from core.runs import Stage
from core.runs.stages.elements import toggle_element
from pages.widgets.common.code import Tick, choose_file, code_lines, show_code
from pages.widgets.common.rows import Row, Tool, show_rows
from pages.widgets.common.session import act, remembered
from pages.widgets.common.text import write
from pages.widgets.repair.frame import Shown, stage_page


def show_choices(shown: Shown[Elements], looking: dict[str, Any]) -> None:
    chosen, why = shown.proposal.chosen, {item.element: item.why for item in shown.proposal.ranking}
    listed = [*chosen, *(element for element in why if element not in chosen)]

    def row(index: int, element: Element) -> Row:
        return Row(
            element.name,
            f"{element.path.rpartition('/')[2]}:{element.start}" + (f" · {why[element]}" if element in why else ""),
            [("model", "note")] if element in shown.proposal.by_model else [],
            [Tool("Drop" if element in chosen else "Add", ("toggle", index))],
            click=("show", index),
            selected=element == looking.get("element"),
        )

    def show(index: int) -> None:
        looking.update(path=listed[index].path, element=listed[index])
        looking["opened"].add(listed[index])

    rows: list[Row | str] = [row(index, element) for index, element in enumerate(listed)]
    if len(listed) > len(chosen):
        rows.insert(len(chosen), "The model-free ranking also suggests")
    handlers = {"show": show, **shown.edits(toggle=lambda index: act(toggle_element, shown.run, listed[index]))}
    write("Ticked", "label")
    show_rows("elements", rows, handlers, height=520, mono=True, empty="Nothing is ticked.")


def show_skeleton(shown: Shown[Elements], looking: dict[str, Any]) -> None:
    run, chosen = shown.run, shown.proposal.chosen
    source = run.snapshot.source(choose_file(run.files.chosen, looking, first=chosen[0].path if chosen else None))
    elements, opened = source.outline.elements, looking["opened"]
    visible = set(source.outline.skeleton).union(*(element.lines for element in elements if element in opened))
    visible.update(element.header[0] for element in chosen if element.path == source.path)
    lines = {line.number: line for line in code_lines(source, visible, gaps=False)}
    here = looking.get("element") or next((element for element in chosen if element.path == source.path), None)
    for index, element in enumerate(elements):
        if line := lines.get(element.header[0]):
            line.tick = line.tick or Tick(element.name, index, element in chosen)
            line.style += " marked" * (element in chosen) + " here" * (element == here)
            if element in opened or not visible.issuperset(element.lines):
                label = "Close" if element in opened else "Open"
                line.tool = Tool(label, ("open", index), f"{label} the code of {element.name}")
    handlers = {
        "open": lambda index: opened.symmetric_difference_update([elements[index]]),
        **shown.edits(tick=lambda index: act(toggle_element, run, elements[index])),
    }
    show_code("skeleton", list(lines.values()), handlers, height=505, scroll_to=(source.path, looking.get("element")))


def body(shown: Shown[Elements]) -> None:
    looking = remembered(shown.run, "skeletons")
    looking.setdefault("opened", set())
    choices, skeleton = st.columns([1, 2])
    with choices:
        show_choices(shown, looking)
    with skeleton:
        show_skeleton(shown, looking)


stage_page(Stage.ELEMENTS, body)
