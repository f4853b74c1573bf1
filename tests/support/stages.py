"""Brings a finished run to a stage, for the tests of pages."""

from core.runs import Stage, actions

PAGE_OF = {
    Stage.ISSUE: "issue",
    Stage.FILES: "tree",
    Stage.ELEMENTS: "skeletons",
    Stage.LINES: "locations",
    Stage.PATCHES: "patches",
    Stage.VOTES: "votes",
    Stage.ENVIRONMENT: "environment",
    Stage.REPRODUCTION: "reproduction",
    Stage.TESTS: "tests",
    Stage.DECISION: "decision",
}


def back_at(run, stage):
    """Returns the run with that stage's proposal waiting for approval again. The later stages are stale."""
    proposal = next(revision for revision in run.path if revision.stage == stage)
    return actions.return_to(run, proposal.id)


def queued_at(run, stage, model=None):
    """Returns the run with that stage's job queued, for this model if one is given."""
    if model:
        run = actions.configure(run, run.settings.but(model=model))
    previous = stage.earlier[-1]
    return actions.approve(back_at(run, previous), previous)


def last_note(run):
    """Returns the note of the newest revision in the store."""
    return run.reloaded().path[-1].note
