"""These widgets draw bar charts in which a click on a bar lists its instances, and plain tables."""

from collections.abc import Callable, Sequence

import streamlit as st

from core.bench.annotation.items import instance_id_of
from core.bench.datasets import Dataset
from core.bench.figures import Bar, Figure, Table, table_csv
from core.wording import count
from pages.widgets.bench.instances import instance_dialog
from pages.widgets.common.rows import Row, show_rows
from pages.widgets.common.text import write
from pages.widgets.common.view import show_view

MAX_LISTED = 500


def show_figure(dataset: Dataset, figure: Figure, *, height: int) -> None:
    """Shows the chart, and beside it the instances of the bar that was last clicked."""
    state_key = f"bar:{figure.name}"
    # The chart may have fewer bars than when the click was made.
    picked_index = min(st.session_state.get(state_key, 0), len(figure.bars) - 1)
    bar = figure.bars[picked_index]
    chart_column, list_column = st.columns([2, 1])
    with chart_column:
        with st.container(horizontal=True, vertical_alignment="center"):
            write(figure.note, "small")
            download_button("CSV", figure.file_name, lambda: table_csv(figure.rows()))
        show_view(
            "bars",
            "bars",
            {"pick": lambda index: st.session_state.update({state_key: index})},
            height=height,
            scroll_to=figure.name,
            groups=_numbered_bars_by_group(figure).items(),
            picked=picked_index,
            intervals=figure.with_intervals,
        )
    with list_column:
        write(f"{bar.group} · {bar.label}" if bar.group else bar.label, "label")
        write(f"{figure.instances_caption}: {count(len(bar.instances), 'instance')}", "small")
        show_instances(dataset, bar.instances, bar.system, height=height - 20)


def show_instances(dataset: Dataset, items: Sequence[str], system: str, *, height: int) -> None:
    """Lists the instances of these items. A click on one opens its dialog, on the result of `system`."""
    rows: list[Row | str] = []
    for item in items[:MAX_LISTED]:
        instance_id = instance_id_of(item)
        rows.append(Row(instance_id, dataset.summaries[instance_id].title, click=("open", instance_id)))
    if len(items) > MAX_LISTED:
        rows.append(f"And {len(items) - MAX_LISTED:,} more, in the CSV")
    handlers = {"open": lambda instance_id: st.session_state.update(opened=instance_id)}
    show_rows("instances", rows, handlers, height=height, empty="None.", mono=True)
    if opened_id := st.session_state.pop("opened", None):
        instance_dialog(dataset, opened_id, system)


def show_table(key: str, table: Table, *, height: int = 700, empty: str = "") -> None:
    """Shows the table, or the text `empty` if it has no rows."""
    show_view("table", key, height=height, growth=0, header=table.header, rows=table.rows, empty=empty)


def download_button(label: str, name: str, content: Callable[[], bytes]) -> None:
    """Shows a button that downloads the file `name`. Its `content` is made only when the button is clicked."""
    st.download_button(
        label, content, name, key=f"download:{name}", icon=":material/download:", on_click="ignore", size="small"
    )


def _numbered_bars_by_group(figure: Figure) -> dict[str, list[tuple[int, Bar]]]:
    """Returns each group's bars with their indexes in the figure, by which a click names a bar."""
    groups: dict[str, list[tuple[int, Bar]]] = {}
    for index, bar in enumerate(figure.bars):
        groups.setdefault(bar.group, []).append((index, bar))
    return groups
