"""What moves a run along: starting, approving, asking again, cancelling, and returning to an earlier branch."""

import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

from core.errors import InputError
from core.home import Home
from core.issues import is_issue_url, issue_text, read_issue
from core.llm.model import Answer, Usage, estimate_tokens
from core.llm.settings import ModelKind
from core.records import Proposal
from core.repair.candidates import MAX_CANDIDATE_BYTES
from core.runs import jobs
from core.runs.conflicts import Conflict, Decided, conflict_with, decided_in
from core.runs.jobs import Job, Task
from core.runs.ledger import RunLedger
from core.runs.revisions import Author, Kind, append
from core.runs.run import Run, open_run
from core.runs.settings import MAX_SAMPLES, Settings, Setup
from core.runs.stages import Stage
from core.runs.store import open_store
from core.validate.feedback import failures_hint

NO_SUCH_RECORDING = "The recording holds no further answers. Switch this run to another model to ask again."


def start_run(
    home: Home, setup: Setup, settings: Settings, kind: Literal["repair", "batch"] = "repair", *, owner: str = ""
) -> Run:
    """Its first job is queued: a worker takes it, or `finish` does."""
    text = issue_text(setup.issue)
    title = text if is_issue_url(text) else read_issue(text).title
    store, run_id = open_store(home), secrets.token_hex(5)
    with store.transaction():
        store.insert(
            "runs",
            id=run_id,
            kind=kind,
            owner=owner,
            title=title,
            project=setup.project,
            settings=settings.model_dump_json(),
            created=time.time(),
            setup=setup.model_dump_json(),
        )
        jobs.enqueue(store, run_id, Task(stage=Stage.ISSUE, parent=None, head=None))
        return open_run(home, run_id)


@contextmanager
def deciding(run: Run, decided: Decided | None = None) -> Iterator[None]:
    """A transaction that goes ahead only if the run still is what the person saw."""
    with run.store.transaction():
        if (latest := run.reloaded()).head != run.head:
            raise conflict_with(next(each for each in latest.revisions if each.id > (run.head or 0)), decided)
        if latest.job and latest.job.active and latest.job.id != (run.job and run.job.id):
            raise Conflict(f"Someone has just started work on {latest.stage.label}. Look at that first.", decided)
        jobs.cancel(run.store, run.id)
        yield


def blocker(run: Run, stage: Stage) -> str | None:
    """Why a stage's proposal cannot be approved as it stands."""
    match stage:
        case Stage.FILES if not run.files.chosen:
            return "Choose at least one file."
        case Stage.ELEMENTS if not run.elements.chosen:
            return "Tick at least one class, function or variable."
        case Stage.LINES if not run.locations.sets:
            return "Add at least one range of lines."
        case Stage.PATCHES if not any(candidate.counts for candidate in run.patches.candidates):
            return "There is no valid patch yet. Sample more, or write one."
        case Stage.VOTES if not run.votes.kept:
            return "Keep at least one group."
    return None


def approve(run: Run, stage: Stage, author: Author = "person") -> Run:
    """Accept a stage as it stands, and start the next."""
    if problem := blocker(run, stage):
        raise InputError(problem)
    current = run.revision(stage)
    if current is None:
        raise InputError(f"The run has not reached {stage.label}.")
    return _decide(run, Decided(current.id, stage, "approval", run.proposal(stage)), author, current.proposal)


def override(run: Run, stage: Stage, proposal: Proposal, note: str, author: Author = "person") -> Run:
    """Replace a stage's proposal with the person's. The later stages become stale."""
    current = run.revision(stage) or run.path[-1]
    return _decide(run, Decided(current.id, stage, "override", proposal, note), author)


def take_kept_decision(run: Run, kept: int) -> Run:
    """The one that came first stays, as another branch."""
    with run.store.transaction():
        taken = _decide(run, decided_in(run, kept), "person")
        run.store.rows("DELETE FROM kept_aside WHERE id = ?", kept)
        return taken


def _decide(run: Run, decided: Decided, author: Author, stored: int | None = None) -> Run:
    """`stored` is its proposal's id, if the store has it already."""
    with deciding(run, decided):
        revision = append(
            *(run.store, run.id),
            parent=decided.parent,
            stage=decided.stage,
            kind=decided.kind,
            author=author,
            author_name=run.person if author == "person" else "",
            proposal=stored or decided.proposal,
            note=decided.note,
        )
        if decided.kind == "approval" and (following := decided.stage.next):
            jobs.enqueue(run.store, run.id, Task(stage=following, parent=revision, head=revision))
    return run.reloaded()


def again(run: Run, stage: Stage, hint: str = "", more: int | None = None) -> Task:
    """The task of asking a stage for a new proposal, with samples that were not drawn before."""
    parent = run.revision(stage) or run.path[-1]
    return Task(
        stage=stage,
        parent=parent.id,
        head=run.head,
        hint=hint.strip(),
        first_sample=run.ledger.next_sample(),
        more=more,
    )


def ask_again(run: Run, stage: Stage, hint: str = "", more: int | None = None) -> Run:
    """For patches, `more` new ones join those that are there. For tests, they all run anew."""
    if stage != Stage.TESTS and run.settings.model.kind == "recorded":
        raise InputError(NO_SUCH_RECORDING)
    if more is not None and not 0 < more <= MAX_SAMPLES:
        raise InputError(f"Ask for 1 to {MAX_SAMPLES} patches.")
    return start(run, again(run, stage, hint, more).but(fresh_since=time.time() if stage == Stage.TESTS else 0))


def start(run: Run, task: Task) -> Run:
    with deciding(run):
        jobs.enqueue(run.store, run.id, task)
    return run.reloaded()


def try_again_with_failures(run: Run, more: int) -> Run:
    """One more round of patches, by a model that is shown how these failed."""
    failed = [group.label for group in run.votes.kept if run.trials.verdict(group.label).status == "failed"]
    if not failed:
        raise InputError("No patch has failed.")
    return ask_again(
        run, Stage.PATCHES, failures_hint(run.trials, {label: run.representative(label) for label in failed}), more
    )


def ask_which_tests_are_outdated(run: Run) -> Run:
    if run.settings.model.kind in ("none", "recorded"):
        raise InputError("This needs an endpoint, or the copy-and-paste model.")
    return start(run, again(run, Stage.TESTS).but(about_tests="suggest"))


def cancel(run: Run) -> Run:
    jobs.cancel(run.store, run.id)
    return run.reloaded()


def resume(run: Run) -> Run:
    """Start a failed, cancelled or waiting job again. It finds in the store what it had already paid for."""
    return start(run, run.job.task) if run.job else run


def what_there_is(run: Run) -> Proposal | None:
    """What an unfinished job has brought; or the proposal before it; or an empty one, for the person to fill."""
    if run.job is None:
        return None
    stage = run.job.task.stage
    empty = stage.proposal_type() if stage in (Stage.PATCHES, Stage.REPRODUCTION) else None
    return jobs.so_far(run.store, run.job) or (run.proposal(stage) if run.revision(stage) else empty)


def keep_what_there_is(run: Run) -> Run:
    proposal = what_there_is(run)
    return override(run, run.stage, proposal, "Stopped the job, and kept what there was") if proposal else run


def paste_answer(run: Run, text: str) -> Run:
    keep_pasted(run.ledger, run.job, text)
    return resume(run)


def keep_pasted(ledger: RunLedger, job: Job | None, text: str) -> None:
    """Give the copy-and-paste model's waiting job its answer."""
    awaited = job.awaited if job and job.state == "waiting" else None
    if awaited is None:
        raise InputError("No answer is awaited.")
    if not text.strip() or len(text) > MAX_CANDIDATE_BYTES:
        raise InputError("Paste the chat's whole answer, of at most 2 MB.")
    if text.strip() == awaited.request.prompt.strip():
        raise InputError("That is the prompt. Send it in a chat window, and paste the answer here.")
    tokens = {"prompt_tokens": estimate_tokens(awaited.request.prompt), "answer_tokens": estimate_tokens(text)}
    usage = Usage(**tokens, estimated=True, cost=0)
    ledger.keep(awaited.request, [Answer(sample=awaited.sample, text=text, usage=usage)])


def return_to(run: Run, revision: int) -> Run:
    """Make an earlier revision, or another branch, the present state. Nothing is lost."""
    target = run.at(revision).path[-1]
    kind: Kind = "approval" if target.kind == "approval" and not target.stage.next else "override"
    decided = Decided(target.id, target.stage, kind, run.at(revision).proposal(target.stage), "Returned to this point")
    return _decide(run, decided, "person", target.proposal)


def configure(run: Run, settings: Settings) -> Run:
    """New settings hold for the jobs that start from now on."""
    run.store.rows("UPDATE runs SET settings = ? WHERE id = ?", settings.model_dump_json(), run.id)
    return run.reloaded()


def adjust(run: Run, change: Callable[[Settings], Settings]) -> Run:
    """Change the settings as they are now, which someone may have saved since the page was drawn."""
    with run.store.transaction():
        return configure(run, change(run.reloaded().settings))


def ask_another_model(run: Run, stage: Stage, kind: ModelKind) -> Run:
    switched = adjust(run, lambda settings: settings.but(model=settings.model.but(kind=kind)))
    return ask_again(switched, stage, more=1 if stage == Stage.PATCHES else None)


def consent_to_no_isolation(run: Run) -> Run:
    return resume(adjust(run, lambda settings: settings.but(checks=settings.checks.but(sandbox="local"))))
