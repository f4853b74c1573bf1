"""The verdict on each system's prediction for each instance, from the best source that there is."""

from collections.abc import Sequence
from dataclasses import dataclass

from core.bench.datasets import Dataset
from core.bench.evaluation import grade_key, grade_of, stored_grades
from core.bench.grading import Grade
from core.bench.predictions import Kind, Prediction, Status, predictions_for, predictions_of, systems
from core.bench.run_results import collect_assisted

COUNTED: tuple[Status, ...] = ("resolved", "unresolved", "not applied", "no patch")
"""What a resolved share is a share of."""


@dataclass(frozen=True)
class Result:
    prediction: Prediction
    status: Status
    reason: str
    own: Grade | None
    """Patchbay's grade of its patch; or the gold patch's, where that found the environment unfit."""
    resolving: dict[bytes, bool] | None
    """Of each group's patch, once they are all graded."""

    @property
    def published(self) -> bool | None:
        official = self.prediction.official
        return official == "resolved" if official in COUNTED else self.prediction.claimed

    @property
    def agrees(self) -> bool | None:
        """None unless Patchbay and somebody else have both judged it."""
        judged = self.own and self.own.status in COUNTED and self.published is not None
        return (self.own.status == "resolved") == self.published if self.own and judged else None


@dataclass(frozen=True)
class System:
    name: str
    kind: Kind
    results: dict[str, Result]
    """An imported system answers for every instance, as on a leaderboard; a batch for those that it has run."""

    def having(self, *statuses: Status) -> list[str]:
        return [key for key, result in self.results.items() if result.status in statuses]


def results_of(dataset: Dataset, ids: Sequence[str], names: Sequence[str] = ()) -> list[System]:
    collect_assisted(dataset)
    kinds = systems(dataset)
    found = [_system(dataset, ids, name, kinds[name]) for name in names or kinds if name in kinds]
    return [system for system in found if system.results]


def status_of(dataset: Dataset, key: str, patch: bytes) -> Status:
    """Of a patch, whichever system made it."""
    own, made = grade_of(dataset, key, patch), predictions_for(dataset, key).values()
    statuses = [_verdict(each, own, missing_counts=False)[0] for each in made if each.patch == patch]
    return next((status for status in statuses if status != "not graded"), "not graded")


def _system(dataset: Dataset, ids: Sequence[str], name: str, kind: Kind) -> System:
    stored, listed = predictions_of(dataset, name), dataset.listed
    made = {key: stored.get(key, Prediction()) for key in ids if key in stored or kind == "imported"}
    keys = {
        (key, patch): grade_key(listed[key].digest, patch)
        for key, each in made.items()
        for patch in (listed[key].gold, each.patch, *(group.patch for group in each.groups))
    }
    found = stored_grades(dataset, keys.values())
    grades = {pair: found[key] for pair, key in keys.items() if key in found}
    # A missing patch counts only where the system's other patches are judged, or it would be all that counts.
    patched = {(key, each.patch): each for key, each in made.items() if each.patch}
    told = {pair for pair, each in patched.items() if each.official or each.claimed is not None}
    unfit_ones = {key for key in made if (gold := grades.get((key, listed[key].gold))) and gold.status == "environment"}
    judged = all(pair in told or pair in grades or pair[0] in unfit_ones for pair in patched)
    published = judged and any(each.official or each.claimed is not None for each in stored.values())
    graded = judged or any(pair in grades and pair[1] != listed[pair[0]].gold for pair in patched)

    def result(key: str, prediction: Prediction) -> Result:
        gold, own = (
            grades.get((key, listed[key].gold)),
            grades.get((key, prediction.patch)) if prediction.patch else None,
        )
        unfit = gold if gold and gold.status == "environment" else None
        groups = {group.patch: grades.get((key, group.patch)) for group in prediction.groups}
        resolving = {
            patch: grade.status == "resolved" for patch, grade in groups.items() if grade and grade.status in COUNTED
        }
        counts = published or bool(graded and gold and not unfit)
        status, reason = _verdict(prediction, own or unfit, missing_counts=counts)
        return Result(prediction, status, reason, own or unfit, resolving if len(resolving) == len(groups) else None)

    return System(name, kind, {key: result(key, each) for key, each in made.items()})


def _verdict(prediction: Prediction, own: Grade | None, *, missing_counts: bool) -> tuple[Status, str]:
    if prediction.official in COUNTED:
        return prediction.official, "By the official harness."
    if own and own.status in COUNTED:
        return own.status, own.reason
    if prediction.claimed is not None and prediction.patch:
        return "resolved" if prediction.claimed else "unresolved", "By the verdict that came with the prediction."
    if prediction.official:
        return prediction.official, "By the official harness."
    if not prediction.patch and missing_counts:
        return "no patch", "It gave no patch."
    return (own.status, own.reason) if own else ("not graded", "It has not been graded.")
