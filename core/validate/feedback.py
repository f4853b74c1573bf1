"""Taking test failures back to the model: which tests are outdated, and what to do better next time."""

import re

from core.issues import Issue
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.repair.candidates import Candidate
from core.validate.verdicts import Trials

TESTS_SHOWN = 30
PATCHES_SHOWN = 3
DETAIL_CHARACTERS = 1500


def suggest_outdated(issue: Issue, trials: Trials, sampler: Sampler) -> Trials:
    tests = [test for alike in reversed(trials.broken_tests()) for test in alike][:TESTS_SHOWN]
    lines = []
    for number, test in enumerate(tests, 1):
        detail = next(trial.broken[test].detail for trial in trials.trials if test in trial.broken)
        lines += [f"### Test {number}: {test}", *detail[-DETAIL_CHARACTERS:].splitlines(), ""]
    [reply] = sampler.ask(
        [Question("regression", prompt_over_lines("validate/outdated.jinja", issue.text, lines, hint=""))]
    )
    last = re.findall(r"outdated\W*:(.*)", reply.answer.reply, re.I)[-1:]
    numbers = {int(number) for line in last for number in re.findall(r"\d{1,4}", line)}
    return trials.but(suggested=[test for number, test in enumerate(tests, 1) if number in numbers])


def failures_hint(trials: Trials, failed: dict[str, Candidate]) -> str:
    """What to tell the model for one more round."""
    order = "These earlier patches failed their tests. Write a fix of the original code that avoids their mistakes."
    return "\n\n".join([order, *failed_patches(trials, failed)])


def failed_patches(trials: Trials, failed: dict[str, Candidate]) -> list[str]:
    """A few that failed in different ways, and how."""
    parts = []
    different = [next((trial for trial in alike if trial.group in failed), None) for alike in trials.alike()]
    for trial in list(filter(None, different))[:PATCHES_SHOWN]:
        details = [trial.broken[test].detail for test in trials.breaks(trial)[:2]]
        details += list(trial.repro.details.values())[:1] if trial.repro and not trials.repro_set_aside else []
        patch = (failed[trial.group].patch or b"").decode(errors="replace")[: 2 * DETAIL_CHARACTERS]
        output = "\n".join([trials.verdict(trial.group).reason, *(detail[-DETAIL_CHARACTERS:] for detail in details)])
        parts.append(f"<patch>\n{patch}</patch>\n<failure>\n{output}\n</failure>")
    return parts
