"""This module shows test failures to the model, to ask which tests are outdated or to get better patches."""

import re

from core.issues.issue import Issue
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.repair.candidates import Candidate
from core.validate.behaviour.asking import describe_answers
from core.validate.trial import Trial
from core.validate.verdicts import Trials

TESTS_SHOWN = 30
PATCHES_SHOWN = 3
FAILURES_SHOWN_PER_PATCH = 2
DETAIL_CHARACTERS = 1500
PATCH_CHARACTERS = 3000
_OUTDATED_LINE = re.compile(r"outdated\W*:(.*)", re.I)
"""This finds the line that ends the model's answer, such as `**Outdated:** 2, 5`."""


def suggest_outdated(issue: Issue, trials: Trials, sampler: Sampler) -> Trials:
    """Asks the model which broken tests assert the old behaviour, and returns the trials with its suggestion."""
    # The tests that tell the patches apart least, such as those that all of them break, are shown first.
    broken_tests = [test for tests in reversed(trials.broken_tests()) for test in tests]
    tests_by_number = dict(enumerate(broken_tests[:TESTS_SHOWN], 1))
    lines = []
    for number, test in tests_by_number.items():
        detail = next(trial.broken[test].detail for trial in trials.trials if test in trial.broken)
        lines += [f"### Test {number}: {test}", *detail[-DETAIL_CHARACTERS:].splitlines(), ""]
    prompt = prompt_over_lines("validate/outdated.jinja", issue.text, lines, hint="")
    [reply] = sampler.ask([Question("regression", prompt)])
    outdated = _outdated_numbers(reply.answer.reply)
    return trials.but(suggested=[test for number, test in tests_by_number.items() if number in outdated])


def _outdated_numbers(answer: str) -> set[int]:
    """Returns the numbers on the answer's last `Outdated:` line."""
    lines = _OUTDATED_LINE.findall(answer)
    if not lines:
        return set()
    return {int(number) for number in re.findall(r"\d{1,4}", lines[-1])}


def failures_hint(trials: Trials, failed: dict[str, Candidate]) -> str:
    """Returns the hint for another round of patches. `failed` maps each failed group's label to its candidate."""
    instruction = (
        "These earlier patches failed their tests. Write a fix of the original code that avoids their mistakes."
    )
    return "\n\n".join([instruction, *describe_answers(trials), *describe_failed_patches(trials, failed)])


def describe_failed_patches(trials: Trials, failed: dict[str, Candidate]) -> list[str]:
    """Returns, for a prompt, a few patches that failed in different ways, each with its failures."""
    examples = []
    for alike in trials.alike():
        failed_alike = [trial for trial in alike if trial.group in failed]
        if failed_alike:
            examples.append(failed_alike[0])
    return [_describe_failed_patch(trials, trial, failed[trial.group]) for trial in examples[:PATCHES_SHOWN]]


def _describe_failed_patch(trials: Trials, trial: Trial, candidate: Candidate) -> str:
    details = [trial.broken[test].detail for test in trials.breaks(trial)[:FAILURES_SHOWN_PER_PATCH]]
    details += [output for tests in trial.bug_tests for output in tests.failing.values()][:1]
    if trial.repro and not trials.repro_set_aside:
        details += list(trial.repro.details.values())[:1]
    details += _wrong_results(trials, trial.group)
    patch = (candidate.patch or b"").decode(errors="replace")[:PATCH_CHARACTERS]
    failure = "\n".join([trials.verdict(trial.group).reason, *(detail[-DETAIL_CHARACTERS:] for detail in details)])
    return f"<patch>\n{patch}</patch>\n<failure>\n{failure}\n</failure>"


def _wrong_results(trials: Trials, group: str) -> list[str]:
    evidence = trials.behaviour_of(group)
    wrong_inputs = {*evidence.fault_remains_at, *evidence.misses, *evidence.spoils}
    sentences = []
    for observed in trials.observed_inputs:
        if observed.text in wrong_inputs and (result := observed.result_of(group)):
            sentences.append(f"With this patch, {observed.text} gives: {result.observation.result}")
    return sentences[:FAILURES_SHOWN_PER_PATCH]
