"""From a run that is stuck to the agents, and back as one more candidate."""

from contextlib import suppress

from core.agents.actions import start_conversation
from core.agents.conversation import Brief, Conversation
from core.errors import InputError
from core.llm.prompts import render
from core.llm.settings import ModelSettings
from core.repair.candidates import Candidate, build
from core.repair.patches import Patches
from core.repo.outline import merge
from core.runs.actions import override
from core.runs.run import Run, open_run
from core.runs.stages import Stage
from core.validate.feedback import failed_patches
from core.validate.reproduction import repro_path

REASONS_SHOWN = 3


def hand_over(run: Run, rules: str, model: ModelSettings, remark: str = "") -> Conversation:
    """The agents get the run's snapshot and environment, its approved locations, and how its patches failed."""
    if run.state(Stage.LINES) != "approved":
        raise InputError("Approve the edit locations first.")
    attempt = run.reproductions.attempt if run.revision(Stage.REPRODUCTION) else None
    repro = attempt.test if attempt else run.setup.repro
    laid = {repro_path(run.snapshot, repro): repro.content} if repro else {}
    tested = run.votes.kept if run.revision(Stage.TESTS) else []
    failed = [group.label for group in tested if run.trials.verdict(group.label).status == "failed"]
    candidates = run.patches.candidates if run.revision(Stage.PATCHES) else ()
    goal = render(
        "agents/handover.jinja",
        title=run.title,
        issue=run.case.issue.text,
        locations=merge(span for spans in run.locations.sets for span in spans),
        repro=next(iter(laid), None),
        failures=failed_patches(run.trials, {label: run.representative(label) for label in failed}) if failed else [],
        invalid=list(dict.fromkeys(each.reason for each in candidates if each.reason))[:REASONS_SHOWN] * (not failed),
        remark=remark.strip(),
    )
    brief = Brief(
        repository=run.setup.repository,
        goal=goal,
        origin=run.case.origin,
        plan=run.plan if run.revision(Stage.ENVIRONMENT) and run.plan.kind != "off" else run.setup.plan,
        laid=laid,
        handed_from=(run.id, run.head),
    )
    return start_conversation(run.home, brief, run.settings.but(model=model), rules)


def returned_as(conversation: Conversation) -> Candidate | None:
    """The run's candidate that is this conversation's present diff."""
    run = _run_of(conversation)
    candidates = run.patches.candidates if run.revision(Stage.PATCHES) else ()
    return next((each for each in candidates if each.origin == "agents" and each.given == conversation.patch), None)


def give_back(conversation: Conversation) -> Conversation:
    """The run then waits at its patches, from where the new one is voted on and tested like the others."""
    run = _run_of(conversation)
    if conversation.patch is None:
        raise InputError("The agents have changed nothing.")
    if run.state(Stage.LINES) != "approved":
        raise InputError("The run has gone back to before its patches. Approve its edit locations first.")
    if returned_as(conversation) is None:
        patches = run.patches if run.revision(Stage.PATCHES) else Patches()
        built = build(run.snapshot, Candidate(number=patches.next_number, origin="agents", given=conversation.patch))
        if built.patch is None:
            raise InputError(f"The diff cannot be a candidate. {built.reason}")
        override(run, Stage.PATCHES, patches.including(built), f"The agents wrote candidate #{built.number}", "model")
    return conversation


def return_if_awaited(conversation: Conversation) -> None:
    """Unless the person has gone on with the run meanwhile, whose work this would make stale."""
    if (handed := conversation.brief.handed_from) is None or conversation.standing != "stop":
        return
    if (run := _run_of(conversation)).head == handed[1] and not (run.job and run.job.active):
        with suppress(InputError):  # The page offers to try again, and then says why it fails.
            give_back(conversation)


def _run_of(conversation: Conversation) -> Run:
    if conversation.brief.handed_from is None:
        raise InputError("This conversation does not come from a run.")
    return open_run(conversation.home, conversation.brief.handed_from[0])
