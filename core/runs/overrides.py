"""Every way in which a person can change a stage's proposal. Each makes one revision, with a note."""

import re
from collections.abc import Sequence
from typing import Literal

from core.errors import InputError
from core.issues import issue_text
from core.localize.lines import distinct_sets
from core.repair.candidates import Candidate, build
from core.repair.edits import Place
from core.repo.outline import Element, Span, merge
from core.runs.actions import again, override, start
from core.runs.run import Run
from core.runs.settings import changed
from core.runs.stages import Stage
from core.validate.settings import FILE_NAME, CheckSettings, Repro, repro_from
from core.validate.trials import next_step
from core.validate.verdicts import Trials
from core.wording import some


def edit_issue(run: Run, text: str) -> Run:
    issue = run.case.issue.but(text=issue_text(text))
    return override(run, Stage.ISSUE, run.case.but(issue=issue), "Edited the issue")


def toggle_file(run: Run, path: str) -> Run:
    chosen = run.files.chosen
    if path in chosen:
        return override(
            run, Stage.FILES, run.files.but(chosen=tuple(p for p in chosen if p != path)), f"Dropped {path}"
        )
    if path not in run.snapshot.files:
        raise InputError(f"There is no file {path} that can be edited.")
    run.snapshot.source(path)  # Refuses a binary file.
    return override(run, Stage.FILES, run.files.but(chosen=(*chosen, path)), f"Added {path}")


def move_file(run: Run, path: str, steps: int) -> Run:
    others = [other for other in run.files.chosen if other != path]
    others.insert(max(0, run.files.chosen.index(path) + steps), path)
    return override(
        run, Stage.FILES, run.files.but(chosen=tuple(others)), f"Moved {path} {'up' if steps < 0 else 'down'}"
    )


def rank_by_failing_test(run: Run, repro: Repro) -> Run:
    return start(run, again(run, Stage.FILES).but(test=repro))


def toggle_element(run: Run, element: Element) -> Run:
    others = tuple(other for other in run.elements.chosen if other != element)
    ticked = len(others) == len(run.elements.chosen)
    chosen = (*others, element) if ticked else others
    return override(
        run, Stage.ELEMENTS, run.elements.but(chosen=chosen), f"{'Ticked' if ticked else 'Unticked'} {element.name}"
    )


def change_range(run: Run, set_index: int, old: Span | None, new: Span | None) -> Run:
    """Add a range to a set (no `old`), drop one (no `new`) or resize one."""
    if new and not 1 <= new.start <= new.end <= (length := max(1, len(run.snapshot.source(new.path).lines))):
        raise InputError(f"A range must run forwards, within lines 1 to {length} of {new.path}.")
    sets = [list(spans) for spans in run.locations.sets] or [[]]
    sets[set_index] = [span for span in sets[set_index] if span != old] + ([new] if new else [])
    note = f"Resized {old} to {new}" if old and new else f"Added {new}" if new else f"Dropped {old}"
    return override(run, Stage.LINES, run.locations.but(sets=distinct_sets(sets)), note)


def add_candidate(run: Run, given: bytes) -> Run:
    """From a diff, or from SEARCH/REPLACE blocks."""
    everywhere = merge(span for spans in run.locations.sets for span in spans)
    candidate = Candidate(number=run.patches.next_number, origin="person", given=given, locations=everywhere)
    return _rebuild(run, candidate, "Wrote", must_apply=True)


def edit_candidate(run: Run, number: int, given: bytes) -> Run:
    candidate = run.patches.candidate(number).but(given=given, edited=True, picked=())
    return _rebuild(run, candidate, "Edited", must_apply=True)


def pick_place(run: Run, number: int, place: Place) -> Run:
    candidate = run.patches.candidate(number)
    return _rebuild(run, candidate.but(picked=(*candidate.picked, place), edited=True), f"Picked {place.span} for")


def _rebuild(run: Run, candidate: Candidate, did: str, *, must_apply: bool = False) -> Run:
    built = build(run.snapshot, candidate, run.settings.sampling.context_lines)
    # With places to pick from, an invalid candidate is one click from valid, and so worth keeping.
    if must_apply and built.patch is None and not built.places:
        raise InputError(built.reason)
    return override(run, Stage.PATCHES, run.patches.including(built), f"{did} candidate #{built.number}")


def toggle_rejected(run: Run, number: int) -> Run:
    candidate = run.patches.candidate(number)
    patches = run.patches.including(candidate.but(rejected=not candidate.rejected))
    return override(
        run, Stage.PATCHES, patches, f"{'Restored' if candidate.rejected else 'Rejected'} candidate #{number}"
    )


def toggle_group(run: Run, label: str) -> Run:
    dropped = not run.votes.group(label).dropped
    groups = tuple(group.but(dropped=dropped) if group.label == label else group for group in run.votes.groups)
    return override(
        run, Stage.VOTES, run.votes.but(groups=groups), f"{'Dropped' if dropped else 'Restored'} group {label}"
    )


def change_plan(run: Run, /, **changes: object) -> Run:
    plan = changed(run.plan, **changes, why=["You changed the plan."])
    wanted = {
        "image": ("an image", plan.image),
        "build": ("a version of Python, such as 3.12", re.fullmatch(r"\d\.\d+(\.\d+)?", plan.python)),
    }
    what, given = wanted.get(plan.kind, ("", True))
    if not given or not plan.command.strip():
        raise InputError(f"Name {'a test command' if given else what}.")
    if plan.kind == "python":
        plan = plan.but(python=CheckSettings(python=plan.python).python)
    return override(run, Stage.ENVIRONMENT, plan, "Changed the plan")


def choose_reproduction(run: Run, number: int | None) -> Run:
    note = f"Chose reproduction test {number}" if number else "Dropped the reproduction test"
    return override(run, Stage.REPRODUCTION, run.reproductions.choosing(number), note)


def write_reproduction(run: Run, text: str, name: str = FILE_NAME) -> Run:
    """It is tried on the unpatched code first, which takes a job."""
    return start(run, again(run, Stage.REPRODUCTION).but(test=repro_from(name, text.encode())))


def exclude_tests(run: Run, tests: Sequence[str]) -> Run:
    excluded = tuple(dict.fromkeys([*run.trials.excluded, *tests]))
    return _judge_anew(run, run.trials.but(excluded=excluded), f"Excluded {some(tests)}")


def include_test(run: Run, test: str) -> Run:
    """Also lifts the exclusion of its whole file or class."""
    kept = tuple(name for name in run.trials.excluded if not run.trials.but(excluded=(name,)).is_excluded(test))
    return _judge_anew(run, run.trials.but(excluded=kept), f"Included {test} again")


def overrule(run: Run, group: str, status: Literal["passed", "failed"] | None, reason: str = "") -> Run:
    note = f"Overruled group {group} to {status}: {reason}" if status else f"Withdrew the overruling of group {group}"
    return _judge_anew(run, run.trials.overruling(group, status, reason), note)


def _judge_anew(run: Run, trials: Trials, note: str) -> Run:
    """A patch whose examination stopped at a failure that no longer counts has more tests to pass."""
    with run.store.transaction():
        run = override(run, Stage.TESTS, trials, note)
        return start(run, again(run, Stage.TESTS).but(about_tests="go on")) if next_step(trials, run.ranking) else run


def choose_patch(run: Run, number: int) -> Run:
    """A patch that has passed only the tests that it can affect now gets the whole suite."""
    rank = next((rank for rank in run.decision.ranking if rank.candidate == number), None)
    if rank is None:
        raise InputError(f"Candidate #{number} stands for no group.")
    with run.store.transaction():
        run = override(run, Stage.DECISION, run.decision.but(chosen=number), f"Chose candidate #{number}")
        unconfirmed = rank.status == "passed" and not rank.whole_suite and run.plan.kind != "off"
        return start(run, again(run, Stage.DECISION).but(chosen=number)) if unconfirmed else run
