"""Repo tree: the files that the next stages will read."""

import streamlit as st

from core.localize.files import Files
from core.runs import Stage
from core.runs.stages.files import failing_test, move_file, plan_for_failing_test, rank_by_failing_test, toggle_file
from pages.widgets.common.rows import NOTHING, Row, Tag, Tool, show_rows
from pages.widgets.common.session import act, doing
from pages.widgets.common.text import write
from pages.widgets.repair.frame import Shown, stage_page
from pages.widgets.repair.tree import show_tree


def places(files: Files, path: str) -> list[Tag]:
    rankings = {"model": list(files.by_model), "model-free": [file.path for file in files.ranking]}
    return [(f"{name} #{paths.index(path) + 1}", "note") for name, paths in rankings.items() if path in paths]


def body(shown: Shown[Files]) -> None:
    run, files = shown.run, shown.proposal
    handlers = shown.edits(
        toggle=lambda path: act(toggle_file, run, path), move=lambda path, steps: act(move_file, run, path, steps)
    )
    why = {file.path: file.why for file in files.ranking}
    chosen, ranking, tree = st.columns([5, 5, 4])
    with chosen:
        write("Chosen, the likeliest first", "label")
        rows: list[Row | str] = [
            Row(
                path,
                why.get(path, ""),
                places(files, path) or [("yours", "")],
                [
                    Tool("↑", ("move", path, -1) if path != files.chosen[0] else NOTHING, "Move up"),
                    Tool("↓", ("move", path, 1) if path != files.chosen[-1] else NOTHING, "Move down"),
                    Tool("Drop", ("toggle", path)),
                ],
            )
            for path in files.chosen
        ]
        others = [path for path in files.by_model if path not in files.chosen]
        rows += ["The model also named"] if others else []
        rows += [Row(path, why.get(path, ""), places(files, path), [Tool("Add", ("toggle", path))]) for path in others]
        show_rows(
            "chosen",
            rows,
            handlers,
            height=520,
            empty="No file is chosen. Add one from the ranking or the tree.",
            mono=True,
        )
    with ranking:
        with st.container(horizontal=True, vertical_alignment="center"):
            write("Model-free ranking" + ", with the failing test" * bool(files.coverage), "label")
            if shown.editable and not files.coverage and (repro := failing_test(run)):
                with st.popover("Use the failing test", size="small"):
                    st.write("This runs it, and the tests most like it, in the sandbox, to see which code they reach.")
                    st.code("\n".join(plan_for_failing_test(run).summary()), language=None, wrap_lines=True)
                    st.button("Run them", type="primary", on_click=doing(rank_by_failing_test, run, repro))
        rows = [
            Row(file.path, file.why, [("✓ chosen", "good")])
            if file.path in files.chosen
            else Row(file.path, file.why, tools=[Tool("Add", ("toggle", file.path))])
            for file in files.ranking
        ]
        show_rows("ranking", rows, handlers, height=520, mono=True)
    with tree:
        show_tree(run, files.chosen, handlers, height=505)


stage_page(Stage.FILES, body)
