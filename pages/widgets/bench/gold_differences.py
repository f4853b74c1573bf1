"""This panel shows where a patch behaves otherwise than the gold patch, and starts the jobs that find that out."""

from dataclasses import dataclass

import streamlit as st

from core.bench.annotation.items import candidate_id_of, instance_id_of
from core.bench.comparisons import ComparisonState, comparison_state, start_comparison
from core.bench.datasets import Dataset
from core.bench.gold_differences import GOLD
from core.bench.patch_comparison import CANDIDATE, PatchComparison
from core.jobs.queue import cancel
from core.validate.behaviour.records import ObservedInput
from core.validate.behaviour.table import excerpt
from core.worker.process import ensure_worker
from pages.widgets.common.fragments import show_fragment
from pages.widgets.common.refusals import is_refusal_pending
from pages.widgets.common.view import Handlers, show_view
from pages.widgets.repair.differences import Cell, TableRow

POLL_SECONDS = 1.5


@dataclass(frozen=True)
class _Panel:
    dataset: Dataset
    item: str

    def read(self) -> ComparisonState:
        return comparison_state(self.dataset, instance_id_of(self.item), candidate_id_of(self.item))

    def draw(self, state: ComparisonState) -> None:
        instance_id = instance_id_of(self.item)
        comparison = state.comparison
        handlers: Handlers = {
            "compare": lambda again: start_comparison(self.dataset, instance_id, again=bool(again)),
            "compare_all": lambda: start_comparison(self.dataset),
            "cancel": lambda subject: self._cancel(state, subject),
        }
        show_view(
            "gold_differences",
            "gold_differences",
            handlers,
            state=state,
            comparison=comparison,
            rows=_rows(comparison) if comparison else [],
            item=self.item,
        )

    def _cancel(self, state: ComparisonState, subject: str) -> None:
        if subject in [job.subject for job in state.active_jobs]:
            cancel(self.dataset.home, subject)


def show_gold_differences(dataset: Dataset, item: str) -> None:
    """Shows the panel if the item is a patch. While a job runs, it is redrawn alone, which leaves the form as it is."""
    if not candidate_id_of(item):
        return
    panel = _Panel(dataset, item)
    undrawn = [panel.read()]
    is_polling = bool(undrawn[0].active_jobs)

    def draw() -> None:
        if undrawn:
            panel.draw(undrawn.pop())
            return
        state = panel.read()
        # Only the whole page can switch the polling on or off, or show a refusal.
        if bool(state.active_jobs) != is_polling or is_refusal_pending():
            st.rerun()
        ensure_worker(dataset.home)
        panel.draw(state)

    show_fragment(draw, poll_seconds=POLL_SECONDS if is_polling else None)


def _rows(comparison: PatchComparison) -> list[TableRow]:
    return [
        *(_row(observed, _describe_origin(observed)) for observed in comparison.inputs),
        *(_row(observed, "") for observed in comparison.tests),
        *(_row(observed, _describe_origin(observed)) for observed in comparison.unseen),
    ]


def _row(observed: ObservedInput, origin: str) -> TableRow:
    cells = [Cell(excerpt(observed, observed.before.observation.result))]
    for label in (CANDIDATE, GOLD):
        result = observed.result_of(label)
        if result is None:
            cells.append(Cell("not seen", is_value=False))
        elif result is observed.before:
            cells.append(Cell("as before", is_value=False))
        else:
            cells.append(Cell(excerpt(observed, result.observation.result)))
    return TableRow(key=observed.key, input=observed.text, origin=origin, cells=cells)


def _describe_origin(observed: ObservedInput) -> str:
    if observed.is_call:
        return f"in {observed.before.observation.test.rpartition('::')[2]}"
    return "in the issue"
