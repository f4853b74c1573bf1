"""Bar charts whose bars lead to their instances, and plain tables."""

from collections.abc import Callable, Sequence
from itertools import groupby

import streamlit as st

from core.bench.datasets import Dataset
from core.bench.figures import Figure, Table, table_csv
from core.wording import count
from pages.widgets.instances import instance_dialog
from pages.widgets.rows import Row, show_rows
from pages.widgets.text import write
from pages.widgets.view import view

LISTED = 500


def show_figure(dataset: Dataset, figure: Figure, *, height: int) -> None:
    key = f"bar:{figure.name}"
    picked = min(st.session_state.get(key, 0), len(figure.bars) - 1)
    bar = figure.bars[picked]
    chart, side = st.columns([2, 1])
    with chart:
        with st.container(horizontal=True, vertical_alignment="center"):
            write(figure.note, "small")
            download("CSV", figure.file_name, lambda: table_csv(figure.rows()))
        groups = [(name, [*bars]) for name, bars in groupby(enumerate(figure.bars), key=lambda each: each[1].group)]
        handlers = {"pick": lambda index: st.session_state.update({key: index})}
        view(
            "bars",
            "bars",
            handlers,
            height=height,
            scroll_to=figure.name,
            groups=groups,
            picked=picked,
            intervals=figure.with_intervals,
        )
    with side:
        write(" · ".join(filter(None, [bar.group, bar.label])), "label")
        write(f"{figure.leads_to}: {count(len(bar.instances), 'instance')}", "small")
        show_instances(dataset, bar.instances, bar.system, height=height - 20)


def show_instances(dataset: Dataset, items: Sequence[str], system: str, *, height: int) -> None:
    keys = [item.partition("#")[0] for item in items]
    rows: list[Row | str] = [Row(key, dataset.listed[key].title, click=("open", key)) for key in keys[:LISTED]]
    rows += [f"And {len(keys) - LISTED:,} more, in the CSV"] * (len(keys) > LISTED)
    show_rows(
        "instances",
        rows,
        {"open": lambda key: st.session_state.update(opened=key)},
        height=height,
        empty="None.",
        mono=True,
    )
    if opened := st.session_state.pop("opened", None):
        instance_dialog(dataset, opened, system)


def show_table(key: str, table: Table, *, height: int = 700, empty: str = "") -> None:
    view("table", key, height=height, growth=0, header=table.header, rows=table.rows, empty=empty)


def download(label: str, name: str, content: Callable[[], bytes]) -> None:
    """The content is made only when it is asked for."""
    st.download_button(
        label, content, name, key=f"download:{name}", icon=":material/download:", on_click="ignore", size="small"
    )
