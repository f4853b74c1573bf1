"""Models ranked by how often they pass, and by how soundly."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from core.trajectories.library import Listed


@dataclass(frozen=True)
class Standing:
    model: str
    runs: int
    """Those with an outcome."""
    pass_rate: float
    quality: float | None
    """The mean score of its passes."""
    lucky: float | None
    """The share of those that are lucky."""
    by_pass_rate: int
    by_quality: int | None


def standings(runs: Sequence[Listed]) -> list[Standing]:
    """The highest pass rate first. Equals share a rank."""
    by_model: dict[str, list[Listed]] = {}
    for run in (each for each in runs if each.passed is not None):
        by_model.setdefault(run.model, []).append(run)
    rates = {model: fmean(bool(run.passed) for run in own) for model, own in by_model.items()}
    passes = {
        model: scored
        for model, own in by_model.items()
        if (scored := [run for run in own if run.passed and run.score is not None])
    }
    quality = {model: fmean(run.score or 0 for run in own) for model, own in passes.items()}

    def rank(values: dict[str, float], model: str) -> int:
        return 1 + sum(other > values[model] for other in values.values())

    return [
        Standing(
            model,
            len(by_model[model]),
            rates[model],
            quality.get(model),
            fmean(run.tier == "Lucky" for run in passes[model]) if model in passes else None,
            rank(rates, model),
            rank(quality, model) if model in quality else None,
        )
        for model in sorted(rates, key=lambda model: -rates[model])
    ]


def best_runs(runs: Sequence[Listed], least_score: float, per_task: int | None) -> list[Listed]:
    """The passes that are fit to train on, each task's best first."""
    kept: dict[str, list[Listed]] = {}
    for run in sorted(
        (each for each in runs if each.passed and each.score is not None), key=lambda each: -(each.score or 0)
    ):
        if (run.score or 0) >= least_score:
            kept.setdefault(run.task, []).append(run)
    return [run for task in sorted(kept) for run in kept[task][:per_task]]
