"""This module computes a study's figures from its attempts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import comb
from statistics import fmean
from typing import Any

from core.bench.functions.tasks import SolutionVerdict
from core.llm.model import Usage


@dataclass(frozen=True)
class StudyAttempt:
    """A StudyAttempt holds the verdict on one sample for one problem, and what that sample took."""

    problem: str
    sample: int
    verdict: SolutionVerdict
    usage: Usage = field(default_factory=Usage)
    commands: Counter[str] = field(default_factory=Counter)
    ended: str = ""
    conversation: str = ""
    sprints: int | None = None


def pass_at(k: int, samples: int, passing: int) -> float:
    """Returns the chance that at least one of k passes, if they are drawn from these samples.

    This is the unbiased estimate of pass@k (Chen et al., 2021).
    """
    return 1 - comb(samples - passing, k) / comb(samples, k)


def study_figures(attempts: Sequence[StudyAttempt]) -> dict[str, Any]:
    """Returns a study's figures as JSON. Those about sprints and tests are there only if the study has any."""
    samples = Counter(attempt.problem for attempt in attempts)
    passing = Counter(attempt.problem for attempt in attempts if attempt.verdict.passed)
    fewest_samples = min(samples.values())
    pass_at_k = {}
    for k in sorted({1, 5, 10, 100, fewest_samples}):
        if k <= fewest_samples:
            pass_at_k[k] = fmean(pass_at(k, samples[problem], passing[problem]) for problem in samples)
    commands = sum((attempt.commands for attempt in attempts), Counter[str]())
    spent = sum((attempt.usage for attempt in attempts), Usage())
    figures = {
        "problems": len(samples),
        "samples": fewest_samples,
        "pass_at": pass_at_k,
        "commands_per_task": {name: number / len(attempts) for name, number in commands.most_common()},
        "tokens_per_task": spent.tokens / len(attempts),
        "ended": Counter(attempt.ended for attempt in attempts if attempt.ended),
        "usage": spent.model_dump(),
    }
    sprints = [attempt.sprints for attempt in attempts if attempt.sprints is not None]
    if sprints:
        figures["sprints_per_task"] = fmean(sprints)
    verdicts_on_tests = [attempt.verdict for attempt in attempts if attempt.verdict.coverage is not None]
    if verdicts_on_tests:
        figures |= _test_figures(verdicts_on_tests)
    return figures


def _test_figures(verdicts: Sequence[SolutionVerdict]) -> dict[str, Any]:
    """Returns the figures of a study that writes tests. In `coverage_of_all`, tests that are not correct count as 0."""
    correct_coverages = [verdict.coverage or 0 for verdict in verdicts if verdict.passed]
    return {
        "tests_pass": fmean(bool(verdict.tests_pass) for verdict in verdicts),
        "call_the_function": fmean(bool(verdict.calls) for verdict in verdicts),
        "coverage_of_correct": fmean(correct_coverages) if correct_coverages else None,
        "coverage_of_all": sum(correct_coverages) / len(verdicts),
    }
