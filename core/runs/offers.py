"""Decides what the Patches and Tests pages offer, given the stages that a run uses and the model that it has."""

from core.repair.patches import blank_edit
from core.runs.run import Run
from core.runs.stages.patches import can_sample
from core.validate.verdicts import Trials


def patch_template(run: Run) -> str:
    """Returns the text that a person's new patch starts from. It is empty if the run has no edit locations."""
    return blank_edit(run.snapshot, run.locations.sets) if run.edit_locations else ""


def can_ask_which_tests_are_outdated(run: Run, trials: Trials) -> bool:
    return has_live_model(run) and bool(trials.broken_tests())


def can_try_again_with_failures(run: Run, trials: Trials) -> bool:
    """Tells whether a patch has failed, and the run can sample others. One that only tests given patches cannot."""
    any_failed = any(trials.has_failed(trial.group) for trial in trials.trials)
    return any_failed and has_live_model(run) and can_sample(run)


def can_ask_for_an_example(run: Run, trials: Trials) -> bool:
    """The model writes only Python. It never takes the place of a person's example, or of the issue's if that runs."""
    author = trials.example.author if trials.example else None
    runs = trials.example_results is not None and not trials.example_results.problem
    is_kept = author == "person" or (author == "issue" and runs)
    return has_live_model(run) and run.edits_python and not is_kept


def outdated_tests_to_exclude(trials: Trials) -> list[str]:
    """Returns the tests that the model finds outdated and that still count."""
    return [test for test in trials.suggested or () if not trials.is_excluded(test)]


def has_live_model(run: Run) -> bool:
    return run.settings.model.kind not in ("none", "recorded")
