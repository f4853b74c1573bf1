"""Playing a run again from its start, with the answers that it got and no key. All else runs live."""

from collections.abc import Sequence

from core.agents.actions import start_conversation
from core.agents.conversation import Conversation, is_conversation
from core.agents.text_form import call_as_text
from core.errors import InputError
from core.home import Home
from core.llm.offline import RecordedAnswer, RecordedModel
from core.runs.actions import start_run
from core.runs.listing import ListedRun, list_runs
from core.runs.run import Run, open_run
from core.runs.settings import Settings, Setup
from core.runs.stages import Stage
from core.sharing.bundles import import_bundle
from core.store.database import transaction

CLASS = "(the class)"
"""The owner of what a teacher has published."""


def replay_of(run: Run) -> tuple[Setup, Settings]:
    """The patches and the reproduction test that people gave are there again. Their other decisions are not."""
    patches = run.patches.candidates if run.revision(Stage.PATCHES) else ()
    attempt = run.reproductions.attempt if run.revision(Stage.REPRODUCTION) else None
    given = [each.patch for each in patches if each.patch and each.origin in ("person", "agents")]
    setup = run.setup.but(
        issue=run.case.issue.text,
        origin=run.case.origin,
        recording=_recording(run),
        candidates=given or run.setup.candidates,
        repro=attempt.test if attempt and not attempt.sampled else run.setup.repro,
        plan=run.plan_to_pass_on(),
        example="",
        imported=False,
        name=run.setup.name or run.project,
    )
    return setup, run.settings.but(model=run.settings.model.but(kind="recorded"), auto=())


def _recording(run: Run) -> Sequence[RecordedAnswer]:
    """Its own, unless another model has answered since."""
    used = [
        key
        for stage in Stage
        if stage.definition.asks_model and run.revision(stage)
        for key in run.proposal(stage).answers
    ]
    exchanges = run.ledger.exchanges(dict.fromkeys(used))
    if run.setup.recording and all(request.model == RecordedModel.name for request, _ in exchanges):
        return run.setup.recording
    said = [(request.stage, each) for request, answers in exchanges for each in answers]
    return [
        RecordedAnswer.model_validate(
            {"stage": stage, "sample_index": place, "response": each.text, "cut_off": each.cut_off}
        )
        for place, (stage, each) in enumerate(said)
    ]


def replay_run(run: Run) -> Run:
    return start_run(run.home, *replay_of(run), owner=run.person)


def replay_conversation(conversation: Conversation, *, attended: bool = True) -> Conversation:
    replies = [turn.reply for turn in conversation.transcript.turns]
    if not replies:
        raise InputError("No model has answered in it, so there is nothing to replay.")
    texts = ["\n".join([each.text, *(call_as_text(call) for call in each.calls if call.id)]) for each in replies]
    brief = conversation.brief.but(
        origin=conversation.transcript.opening.origin,
        recording=[
            RecordedAnswer(stage="agent", sample_index=place, response=texts[place], cut_off=reply.cut_off)
            for place, reply in enumerate(replies)
        ],
        example="",
        handed_from=None,
        imported=False,
    )
    settings = conversation.settings.but(model=conversation.settings.model.but(kind="recorded"))
    return start_conversation(conversation.home, brief, settings, conversation.rules_text, attended=attended)


def publish(home: Home, bundle: bytes) -> str:
    """In demo mode, each student can then replay it. Deleting this copy takes it back."""
    with transaction(home):
        if is_conversation(home, key := import_bundle(home, bundle, CLASS)):
            raise InputError("Only a repair run can be published to a class.")
    return key


def published(home: Home) -> list[ListedRun]:
    return list_runs(home, CLASS)


def copy_for(home: Home, key: str, student: str) -> Run:
    if (run := open_run(home, key)).owner != CLASS:
        raise InputError("That run is not published.")
    setup, settings = replay_of(run)
    return start_run(home, setup, settings.but(teach=True), owner=student)
