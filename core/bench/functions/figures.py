"""What a study's attempts add up to."""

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
    problem: str
    sample: int
    verdict: SolutionVerdict
    usage: Usage = field(default_factory=Usage)
    commands: Counter[str] = field(default_factory=Counter)
    ended: str = ""
    conversation: str = ""
    sprints: int | None = None


def pass_at(k: int, samples: int, passing: int) -> float:
    """The chance that one of k passes, if they are drawn from these samples. It is unbiased (Chen et al., 2021)."""
    return 1 - comb(samples - passing, k) / comb(samples, k)


def summary(attempts: Sequence[StudyAttempt]) -> dict[str, Any]:
    samples = Counter(each.problem for each in attempts)
    passing = Counter(each.problem for each in attempts if each.verdict.passed)
    most = min(samples.values())
    commands, spent = (
        sum((each.commands for each in attempts), Counter[str]()),
        sum((each.usage for each in attempts), Usage()),
    )
    figures = {
        "problems": len(samples),
        "samples": most,
        "pass_at": {
            k: fmean(pass_at(k, samples[problem], passing[problem]) for problem in samples)
            for k in sorted({1, 5, 10, 100, most})
            if k <= most
        },
        "commands_per_task": {name: number / len(attempts) for name, number in commands.most_common()},
        "tokens_per_task": spent.tokens / len(attempts),
        "ended": Counter(each.ended for each in attempts if each.ended),
        "usage": spent.model_dump(),
    }
    if sprints := [each.sprints for each in attempts if each.sprints is not None]:
        figures["sprints_per_task"] = fmean(sprints)
    verdicts = [each.verdict for each in attempts if each.verdict.coverage is not None]
    if not verdicts:
        return figures
    correct = [each.coverage or 0 for each in verdicts if each.passed]
    return figures | {
        "tests_pass": fmean(bool(each.tests_pass) for each in verdicts),
        "call_the_function": fmean(bool(each.calls) for each in verdicts),
        "coverage_of_correct": fmean(correct) if correct else None,
        "coverage_of_all": sum(correct) / len(verdicts),
    }
