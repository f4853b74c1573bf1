"""The queue that gives each item of a data set to a set number of annotators."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from core.bench.annotation.labels import Entry, Label, agreed, by_item, drafts_of, entries, keep
from core.bench.annotation.schemes import Scheme
from core.bench.datasets import Dataset
from core.bench.figures import Table
from core.bench.predictions import candidate_id, predictions_for
from core.errors import InputError
from core.store import label_table, prediction_table, queue_table
from core.store.database import transaction

HELD_SECONDS = 3600
"""After so long without a sign from its annotator, an open item is given to another as well."""
DEFAULT_PER_ITEM = 2
MAX_PER_ITEM = 100
Disputes = dict[str, list[Entry]]


@dataclass(frozen=True)
class Queue:
    dataset: Dataset
    scheme: Scheme

    @cached_property
    def items(self) -> list[str]:
        """Equal patches of several systems are one item."""
        if self.scheme.about == "instances":
            return self.dataset.ids
        candidates = prediction_table.distinct_candidates(self.dataset.home, self.dataset.name)
        return [f"{instance_id}#{candidate}" for instance_id, candidate in candidates]

    @property
    def per_item(self) -> int:
        return queue_table.find_per_item(self.dataset.home, self.dataset.name, self.scheme.name) or DEFAULT_PER_ITEM

    def set_per_item(self, annotators: int) -> None:
        if not 1 <= annotators <= MAX_PER_ITEM:
            raise InputError(f"An item goes to 1 to {MAX_PER_ITEM} annotators.")
        queue_table.set_per_item(self.dataset.home, self.dataset.name, self.scheme.name, annotators)

    def next_for(self, annotator: str) -> str | None:
        """The item that this person has open; or else the first that needs them, which is now held for them."""
        home, now = self.dataset.home, time.time()
        with transaction(home):
            own, held = self.states_of(annotator), self._hold_counts(now)
            taken, wanted = self._done_counts() + held, self.per_item
            # A lapsed hold without a draft has no claim on an item that others have filled.
            for entry in drafts_of(home, self.scheme, annotator):
                lapsed = entry.time <= now - HELD_SECONDS and entry.label == Label() and taken[entry.item] >= wanted
                if entry.item in self.items and not lapsed:
                    keep(home, self.scheme, Entry(entry.item, annotator, "open", now, entry.label))
                    return entry.item
            item = next((each for each in self.items if each not in own and taken[each] < wanted), None)
            if item:
                keep(home, self.scheme, Entry(item, annotator, "open", now, Label()))
            return item

    def states_of(self, annotator: str) -> dict[str, str]:
        """Of that person's items, in the order in which they were last changed."""
        states = label_table.state_by_item(self.dataset.home, self.scheme.name, annotator)
        known = set(self.items)
        return {item: state for item, state in states.items() if item in known}

    def progress(self) -> tuple[int, int]:
        """The labels that have been given, of those that are wanted."""
        done, wanted = self._done_counts(), self.per_item
        return sum(min(done[item], wanted) for item in self.items), wanted * len(self.items)

    def entries(self) -> list[Entry]:
        known = set(self.items)
        return [entry for entry in entries(self.dataset.home, self.scheme) if entry.item in known]

    def before(self, item: str, annotator: str) -> str | None:
        """The item that this person finished or skipped before that one. Their first has only itself."""
        earlier = [each for each, state in self.states_of(annotator).items() if state != "open"]
        return next(reversed(earlier[: earlier.index(item) or 1] if item in earlier else earlier), None)

    def team_table(self) -> Table:
        by_person: dict[str, list[Entry]] = {}
        for entry in self.entries():
            by_person.setdefault(entry.annotator, []).append(entry)
        rows = [
            (
                name,
                *(sum(each.state == state for each in own) for state in ("done", "skipped", "settled")),
                sum(each.label.unsure for each in own),
                own[-1].in_words()[0],
            )
            for name, own in sorted(by_person.items())
        ]
        return Table(("Annotator", "Done", "Skipped", "Settled", "Unsure", "Last label"), rows)

    def disputes(self) -> tuple[Disputes, Disputes]:
        """The open ones, and the settled. Only of items that have all their labels, so that annotators stay blind."""
        wanted, held = self.per_item, self._hold_counts(time.time())
        unsettled, settled = Disputes(), Disputes()
        for item, given in sorted(by_item(self.entries()).items()):
            done = [entry for entry in given if entry.state == "done"]
            differ = {name for entry in done for name in entry.label.values} - agreed(done).keys()
            if differ and len(done) >= wanted and not held[item]:
                (unsettled if differ - agreed(given).keys() else settled)[item] = given
        return unsettled, settled

    def patch(self, item: str) -> bytes | None:
        """None for an instance."""
        instance, _, candidate = item.partition("#")
        patches = [each.patch for each in predictions_for(self.dataset, instance).values()] if candidate else []
        return next((patch for patch in patches if candidate_id(patch) == candidate), None)

    def _done_counts(self) -> Counter[str]:
        return Counter(label_table.done_items(self.dataset.home, self.scheme.name))

    def _hold_counts(self, now: float) -> Counter[str]:
        return Counter(label_table.items_drafted_since(self.dataset.home, self.scheme.name, now - HELD_SECONDS))
