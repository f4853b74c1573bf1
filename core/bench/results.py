"""This module gives the verdict on each system's prediction for each instance, from the best source that there is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.bench.datasets import Dataset
from core.bench.evaluation import grade_key, grade_of, stored_grades
from core.bench.grading import Grade
from core.bench.predictions import (
    GradeStatus,
    Prediction,
    SystemKind,
    predictions_for_instance,
    predictions_of_system,
    system_kinds,
)
from core.bench.run_results import collect_assisted

JUDGED_STATUSES: tuple[GradeStatus, ...] = ("resolved", "unresolved", "not applied", "no patch")
"""A resolved share is taken over the instances that have one of these statuses."""


@dataclass(frozen=True)
class InstanceResult:
    """An InstanceResult holds one system's prediction for one instance, and the verdict on it."""

    prediction: Prediction
    status: GradeStatus
    reason: str
    own_grade: Grade | None
    """This is Patchbay's grade of the patch. Without one, it is the gold patch's if the environment is unfit."""
    resolves_by_patch: dict[bytes, bool] | None
    """This tells whether the patch of each group resolves the instance. It is None until all of them are graded."""

    @property
    def published(self) -> bool | None:
        """Tells whether the patch resolves according to the official harness, or else to the prediction's file."""
        if self.prediction.official in JUDGED_STATUSES:
            return self.prediction.official == "resolved"
        return self.prediction.claimed

    @property
    def agrees(self) -> bool | None:
        """Tells whether Patchbay's grade agrees with the published verdict. It is None unless there are both."""
        if self.own_grade is None or self.own_grade.status not in JUDGED_STATUSES or self.published is None:
            return None
        resolved_here = self.own_grade.status == "resolved"
        return resolved_here == self.published


@dataclass(frozen=True)
class SystemResults:
    """A SystemResults holds one system's results, by instance.

    An imported system has a result for every instance, as on a leaderboard. A batch has one for each that it has run.
    """

    name: str
    kind: SystemKind
    results: dict[str, InstanceResult]

    def ids_with_status(self, *statuses: GradeStatus) -> list[str]:
        """Returns the ids of the instances whose result has one of these statuses."""
        return [instance_id for instance_id, result in self.results.items() if result.status in statuses]


class _StatusAndReason(NamedTuple):
    status: GradeStatus
    reason: str


@dataclass(frozen=True)
class _GradedPrediction:
    """A _GradedPrediction holds a prediction, with the stored grades of its patches and of the gold patch."""

    prediction: Prediction
    gold: bytes
    grades: Mapping[bytes, Grade]

    @property
    def patch_grade(self) -> Grade | None:
        return self.grades.get(self.prediction.patch) if self.prediction.patch else None

    @property
    def gold_grade(self) -> Grade | None:
        return self.grades.get(self.gold)

    @property
    def environment_failure(self) -> Grade | None:
        """Returns the gold patch's grade if that found the environment unfit."""
        grade = self.gold_grade
        return grade if grade and grade.status == "environment" else None

    @property
    def awaits_verdict(self) -> bool:
        """Tells whether there is a patch that nobody has judged yet, although it could be."""
        if not self.prediction.patch:
            return False
        return not (_has_published_verdict(self.prediction) or self.patch_grade or self.environment_failure)

    @property
    def was_graded_itself(self) -> bool:
        """Tells whether the patch was graded. One that equals the gold patch has a grade without that."""
        return self.patch_grade is not None and self.prediction.patch != self.gold

    def resolves_by_patch(self) -> dict[bytes, bool] | None:
        resolves = {}
        for group in self.prediction.groups:
            grade = self.grades.get(group.patch)
            if grade is None or grade.status not in JUDGED_STATUSES:
                return None
            resolves[group.patch] = grade.status == "resolved"
        return resolves


def results_of(dataset: Dataset, ids: Sequence[str], names: Sequence[str] = ()) -> list[SystemResults]:
    """Returns the results on these instances, of the named systems or else of all. A system with none is left out."""
    collect_assisted(dataset)
    kinds = system_kinds(dataset)
    known_names = [name for name in names or kinds if name in kinds]
    all_results = [_system_results(dataset, ids, name, kinds[name]) for name in known_names]
    return [system for system in all_results if system.results]


def status_of_patch(dataset: Dataset, instance_id: str, patch: bytes) -> GradeStatus:
    """Returns the first verdict that is known for this patch, whichever system made it."""
    own_grade = grade_of(dataset, instance_id, patch)
    for prediction in predictions_for_instance(dataset, instance_id).values():
        if prediction.patch == patch:
            status = _best_verdict(prediction, own_grade, missing_patch_counts=False).status
            if status != "not graded":
                return status
    return "not graded"


def _system_results(dataset: Dataset, ids: Sequence[str], name: str, kind: SystemKind) -> SystemResults:
    stored = predictions_of_system(dataset, name)
    if kind == "imported":
        predictions = {instance_id: stored.get(instance_id, Prediction()) for instance_id in ids}
    else:
        predictions = {instance_id: stored[instance_id] for instance_id in ids if instance_id in stored}
    graded_predictions = _with_grades(dataset, predictions)

    # A missing patch counts as a failure only once the system's other patches are being judged.
    # Before that, the missing patches would be all that its share is taken over.
    all_judged = not any(graded.awaits_verdict for graded in graded_predictions.values())
    judged_elsewhere = all_judged and any(_has_published_verdict(prediction) for prediction in stored.values())
    grading_has_begun = all_judged or any(graded.was_graded_itself for graded in graded_predictions.values())

    results = {}
    for instance_id, graded in graded_predictions.items():
        environment_is_fit = graded.gold_grade is not None and graded.environment_failure is None
        missing_patch_counts = judged_elsewhere or (grading_has_begun and environment_is_fit)
        own_grade = graded.patch_grade or graded.environment_failure
        status, reason = _best_verdict(graded.prediction, own_grade, missing_patch_counts=missing_patch_counts)
        results[instance_id] = InstanceResult(graded.prediction, status, reason, own_grade, graded.resolves_by_patch())
    return SystemResults(name, kind, results)


def _with_grades(dataset: Dataset, predictions: Mapping[str, Prediction]) -> dict[str, _GradedPrediction]:
    """Joins each instance's prediction with its stored grades, which are all read in one query."""
    keys_by_instance: dict[str, dict[bytes, str]] = {}
    for instance_id, prediction in predictions.items():
        instance = dataset.summaries[instance_id]
        patches = [instance.gold, prediction.patch, *(group.patch for group in prediction.groups)]
        keys_by_instance[instance_id] = {patch: grade_key(instance.digest, patch) for patch in patches}
    grades_by_key = stored_grades(dataset, (key for keys in keys_by_instance.values() for key in keys.values()))

    graded = {}
    for instance_id, keys in keys_by_instance.items():
        grades = {patch: grades_by_key[key] for patch, key in keys.items() if key in grades_by_key}
        graded[instance_id] = _GradedPrediction(predictions[instance_id], dataset.summaries[instance_id].gold, grades)
    return graded


def _has_published_verdict(prediction: Prediction) -> bool:
    return prediction.official is not None or prediction.claimed is not None


def _best_verdict(prediction: Prediction, own_grade: Grade | None, *, missing_patch_counts: bool) -> _StatusAndReason:
    """Returns the verdict of the most trusted source that has one. The first rule that applies wins."""
    if prediction.official in JUDGED_STATUSES:
        return _StatusAndReason(prediction.official, "By the official harness.")
    if own_grade and own_grade.status in JUDGED_STATUSES:
        return _StatusAndReason(own_grade.status, own_grade.reason)
    if prediction.claimed is not None and prediction.patch:
        status: GradeStatus = "resolved" if prediction.claimed else "unresolved"
        return _StatusAndReason(status, "By the verdict that came with the prediction.")
    # Nobody has judged the patch, so the remaining rules say why.
    if prediction.official:
        return _StatusAndReason(prediction.official, "By the official harness.")
    if not prediction.patch and missing_patch_counts:
        return _StatusAndReason("no patch", "It gave no patch.")
    if own_grade:
        return _StatusAndReason(own_grade.status, own_grade.reason)
    return _StatusAndReason("not graded", "It has not been graded.")
