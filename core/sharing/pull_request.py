"""The text of a pull request, drafted from a run's evidence alone. No model has a say in it."""

import re
from collections import Counter

from core.errors import InputError
from core.repo.diffs import FileDiff, read_diff
from core.runs.outcome import reproduction_patch
from core.runs.run import Run
from core.runs.stages import Stage
from core.validate.verdicts import passes
from core.wording import count


def pull_request_text(run: Run, *, with_test: bool = False) -> str:
    """In Markdown. Its first line is the title."""
    rank = next((each for each in run.decision.ranking if each.candidate == run.decision.chosen), None)
    if rank is None:
        raise InputError("No patch is chosen.")
    candidate, trials, trial = run.representative(rank.group), run.trials, run.trials.trial(rank.group)
    files = read_diff((candidate.patch or b"") + (reproduction_patch(run) or b"") * with_test)
    others = Counter(each.status for each in run.decision.ranking if each != rank)
    mends = trials.reproduced and trial and trial.repro and passes(trial.repro)
    evidence = [
        f"{rank.status.capitalize()}. {_plain(rank.verdict)}",
        "It passes the reproduction test." * bool(mends and rank.status == "failed"),
        f"The tests ran with {_code(trials.command)}." * bool(trials.command),
        f"{rank.votes} of {count(len(run.patches.candidates), 'candidate')} made this change.",
        f"{count(others['failed'], 'other change')} failed." * bool(others["failed"]),
    ]
    doubts = [
        *map(_plain, [*candidate.warnings, *(trial.doubts() if trial else ())]),
        *(f"{_code(test)} was excluded, and does not count." for test in trials.excluded),
        f"The tests do not tell it from {count(others['passed'], 'other change')}." * bool(others["passed"]),
        "The whole suite has not run with it." * (not rank.whole_suite),
        "No test reproduces the issue." * (not trials.reproduced),
    ]
    sections = {"Changes": [_change(run, file) for file in files], "Evidence": evidence, "To check": doubts}
    lines = [f"Fix: {run.title}", *["", f"Fixes {run.case.issue.url}"] * bool(run.case.issue.url)]
    for title, items in sections.items():
        lines += ["", f"## {title}", "", *(f"- {item}" for item in items if item)] * any(items)
    return "\n".join([*lines, "", _authorship(run, candidate.origin, edited=candidate.edited), ""])


def _change(run: Run, file: FileDiff) -> str:
    if file.created or file.deleted:
        return f"{_code(file.path)} is {'new' if file.created else 'deleted'}."
    outline, names = run.snapshot.source(file.path).outline, list[str]()
    for hunk in file.hunks:
        line = 1
        for each in hunk:
            line = each.old or line
            names += [
                element.name for element in outline.around(line)[-1:] if each.sign != " " and element.kind != "file"
            ]
    within = f", in {', '.join(map(_code, dict.fromkeys(names)))}" * bool(names)
    return f"{_code(file.path)}{within} (+{file.count('+')} −{file.count('-')})"


def _authorship(run: Run, origin: str, *, edited: bool) -> str:
    asked = [each.author_name for each in run.path if each.stage == Stage.PATCHES and each.author == "model"]
    model = f" ({_plain(asked[-1])})" if asked and asked[-1] and origin in ("greedy", "sampled") else ""
    writer = "a person" if origin == "person" else f"a model{model}" + ", and edited by a person" * edited
    last = run.path[-1]
    approved = (
        f" It was {_plain(last.deed)}."
        if (last.stage, last.kind, last.author) == (Stage.DECISION, "approval", "person")
        else ""
    )
    return f"The patch was written by {writer}, with Patchbay.{approved}"


def _code(text: str) -> str:
    marks = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{marks}{' ' * ('`' in text)}{' '.join(text.split())}{' ' * ('`' in text)}{marks}"


def _plain(text: str) -> str:
    """Names from a repository must not become markup, links or mentions."""
    return " ".join(_word(word) for word in text.split())


def _word(word: str) -> str:
    name = word.rstrip(".,;")
    return _code(name) + word[len(name) :] if re.search(r"[\\`*_<>\[\]@#&~|]|://", name) else word
