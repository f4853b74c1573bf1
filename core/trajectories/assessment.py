"""A run's score, which never sees its outcome; and its tier, which is the score read in the light of the outcome."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.trajectories.matching import Divergence, best_path, coverage, divergence
from core.trajectories.reference import Labelled, Reference, reference_for
from core.trajectories.signals import coherence, temporal
from core.trajectories.waste import Waste, find_waste

WEIGHTS = {"structure": 0.20, "coverage": 0.15, "coherence": 0.30, "temporal": 0.35}
TIERS = {True: {"Ideal": 70, "Solid": 47, "Lucky": 0}, False: {"Partial-fail": 40, "Off-track": 0}}
MINIMAL_STEPS, EXCESSIVE_STEPS, HIGH_WASTE, INCOMPLETE = 8, 40, 0.3, 0.5


@dataclass(frozen=True)
class Assessment:
    signals: dict[str, float | None]
    """From 0 to 1. Without a reference, only coherence is known."""
    waste: list[Waste]
    steps: int
    verified: bool
    """Whether it checked anything after its last edit."""
    reference: Reference | None = None
    best: int = 0
    """The best path's place in the reference."""
    divergence: Divergence | None = None
    implemented: float | None = None
    """The share of the reference's changed places that the run changes."""

    @property
    def score(self) -> float | None:
        return (
            round(100 * sum(WEIGHTS[name] * (self.signals[name] or 0) for name in WEIGHTS), 1)
            if self.reference
            else None
        )

    @property
    def wasted(self) -> int:
        return sum(len(each.steps) for each in self.waste)

    @property
    def weakness(self) -> str | None:
        """The first of the paper's mechanisms of luck that fits, whatever the score."""
        kinds = {
            "Minimal and unverified": self.steps <= MINIMAL_STEPS and not self.waste and not self.verified,
            "Brute-force convergence": self.wasted >= HIGH_WASTE * self.steps > 0,
            "Excessive exploration": self.steps >= EXCESSIVE_STEPS,
            "Incomplete implementation": self.implemented is not None and self.implemented < INCOMPLETE,
        }
        return next((kind for kind, fits in kinds.items() if fits), None)

    def lucky_kind(self, passed: bool | None) -> str | None:
        return self.weakness or "Divergent but valid" if tier(self.score, passed) == "Lucky" else None


def assess(run: Labelled, donors: Iterable[Labelled] = ()) -> Assessment:
    signals = dict[str, float | None].fromkeys(WEIGHTS) | {"coherence": coherence(run.stages, run.signatures)}
    verified = "V" in run.stages.rpartition("I")[2]
    if (reference := reference_for(run, donors)) is None:
        return Assessment(signals, find_waste(run, ()), len(run.acts), verified)
    (best, structure), (states, places) = best_path(run, reference), coverage(run, reference)
    path = reference.paths[best]
    signals |= {
        "structure": structure,
        "coverage": states if places is None else (states + places) / 2,
        "temporal": temporal(run.stages, path.stages),
    }
    waste = find_waste(run, [path, *reference.paths])
    return Assessment(signals, waste, len(run.acts), verified, reference, best, divergence(run, path), places)


def tier(score: float | None, passed: bool | None) -> str | None:
    if score is None or passed is None:
        return None
    return next(name for name, least in TIERS[passed].items() if score >= least)
