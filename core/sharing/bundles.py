"""A run or a conversation as one file, with all its branches, and back. Importing runs nothing."""

import re
import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache

from pydantic import ValidationError

from core.agents.conversation import Conversation, is_conversation, open_conversation
from core.agents.rules import read_rules
from core.errors import InputError
from core.home import Home
from core.records import Record, first_problem
from core.repo.capture import nowhere
from core.repo.git import GitError
from core.repo.paths import is_secret
from core.repo.snapshot import Snapshot
from core.runs.ledger import RunLedger
from core.runs.revisions import load_proposal
from core.runs.run import Run, open_run
from core.runs.settings import default_settings
from core.runs.store import Store, open_store
from core.sharing import archive
from core.sharing.consistency import check_contents, check_revisions, misfit, read_proposals
from core.sharing.contents import (
    FORMAT,
    BundledConversation,
    BundledRevision,
    BundledRun,
    BundledStep,
    Contents,
    Exchange,
    Move,
    Node,
)
from core.sharing.report import html_report
from core.sprints.project import Project

SUFFIX = ".patchbay"


def export_bundle(home: Home, key: str) -> bytes:
    """With the snapshot, but for its `.env` and key files."""
    store, trees = open_store(home), dict[str, bytes]()
    source = open_conversation(home, key) if is_conversation(store, key) else open_run(home, key)
    if not source.path:
        raise InputError("It has not begun yet, so there is nothing to export.")
    start = source.snapshot if isinstance(source, Run) else source.transcript.opening.origin.snapshot(home)

    def noted(tree: str) -> str:
        if tree not in trees:
            trees[tree] = start.diff(replace(start, tree=tree))
        return tree

    work = _of_run(source, Move("", noted)) if isinstance(source, Run) else _of_conversation(source, Move("", noted))
    samples = defaultdict(list)
    for request, sample in store.rows("SELECT request, sample FROM answers WHERE run = ?", key):
        samples[request].append((request, sample))
    exchanges = [
        Exchange(key=each, request=request, answers=tuple(answers))
        for each in samples
        for request, answers in source.ledger.exchanges(samples[each])
    ]
    contents = Contents(title=source.title, project=source.project, work=work, trees=trees, exchanges=tuple(exchanges))
    return archive.pack(contents.model_dump_json(), start.with_files(dict.fromkeys(filter(is_secret, start.entries))))


def _of_run(run: Run, move: Move) -> BundledRun:
    return BundledRun(
        setup=move(run.setup.but(origin=run.case.origin, issue=run.case.issue.text)),
        sampling=run.settings.sampling,
        revisions=tuple(BundledRevision(**vars(each)) for each in run.revisions),
        proposals={
            each.proposal: move(load_proposal(run.store, each.stage, each.proposal)).model_dump(mode="json")
            for each in run.revisions
        },
    )


def _of_conversation(conversation: Conversation, move: Move) -> BundledConversation:
    steps = [
        BundledStep(id=each.id, parent=each.parent, time=each.time, author_name=each.author, step=move(each.step))
        for each in conversation.entries
    ]
    brief = move(conversation.brief.but(origin=conversation.transcript.opening.origin))
    return BundledConversation(brief=brief, rules=conversation.rules_text, steps=tuple(steps))


def import_bundle(home: Home, data: bytes, owner: str = "") -> str:
    """Returns the id of the new run, or conversation. It is imported whole, or not at all."""
    contents = _contents(archive.records_in(data))
    check_contents(contents)
    start = Snapshot(home, archive.snapshot_in(home, data))

    @cache
    def patched_tree(patch: bytes) -> str:
        try:
            return start.with_patch(patch).tree if patch else start.tree
        except GitError as error:
            raise misfit(f"a patch does not apply: {error}") from error

    trees = {name: patched_tree(patch) for name, patch in contents.trees.items()}

    def imported_tree(name: str) -> str:
        if name not in trees:
            raise misfit(f"the tree {name[:40]!r} is missing")
        return trees[name]

    store = open_store(home)
    key = secrets.token_hex(5)
    with store.transaction():
        _keep(store, key, owner, contents, Move(nowhere(home).location, imported_tree, patched_tree))
        html_report(home, key)  # It reads the records, so that nothing is kept that no page could show.
    return key


def _contents(records: bytes) -> Contents:
    if (stated := re.match(rb'\s*\{\s*"format":\s*(\d{1,9})', records)) and int(stated[1]) > FORMAT:
        raise InputError("This bundle is from a newer Patchbay. Upgrade to open it.")
    try:
        return Contents.model_validate_json(records)
    except ValidationError as error:
        raise InputError(f"The bundle is damaged ({first_problem(error)}).") from error


def _keep(store: Store, key: str, owner: str, contents: Contents, move: Move) -> None:
    work, settings = contents.work, default_settings(store.home)
    name = contents.project[:200].removesuffix(" (imported)")
    settings = settings.but(model=settings.model.but(kind="recorded"), auto=())
    if isinstance(work, BundledRun):
        settings = settings.but(sampling=work.sampling.but(embeddings=False))
    store.insert(
        "runs",
        id=key,
        kind="repair" if isinstance(work, BundledRun) else "conversation",
        owner=owner,
        title=contents.title[:200],
        project=f"{name} (imported)",
        settings=settings.model_dump_json(),
        created=time.time(),
        setup=move(work.setup if isinstance(work, BundledRun) else work.brief)
        .but(name=name, imported=True)
        .model_dump_json(),
    )
    for each in contents.exchanges:
        RunLedger(store, key).keep(each.request, each.answers, each.key)
    if isinstance(work, BundledRun):
        _keep_revisions(store, key, work, move)
    else:
        read_rules(work.rules)
        store.insert("conversations", run=key, rules=work.rules, attended=True)
        rows = ((each, {"author": each.author_name, "data": move(each.step).model_dump_json()}) for each in work.steps)
        _keep_tree(store, "steps", key, rows)
        conversation = open_conversation(store.home, key)
        standing = Project(conversation).standing if work.brief.process else conversation.standing
        store.insert("jobs", run=key, task=Record().model_dump_json(), state="done", message=standing)


def _keep_revisions(store: Store, key: str, work: BundledRun, move: Move) -> None:
    proposals = {name: move(proposal) for name, proposal in read_proposals(work).items()}
    check_revisions(store.home, work, proposals)
    stored = {
        name: store.insert("proposals", run=key, data=proposal.model_dump_json())
        for name, proposal in proposals.items()
    }
    columns = {"stage", "kind", "author", "author_name", "note"}
    rows = (
        (each, each.model_dump(include=columns) | {"proposal": stored[each.stage, each.proposal]})
        for each in work.revisions
    )
    _keep_tree(store, "revisions", key, rows)


def _keep_tree(store: Store, table: str, key: str, rows: Iterable[tuple[Node, Mapping[str, object]]]) -> None:
    """A parent comes before its children, so there can be no cycle."""
    ids: dict[int | None, int | None] = {None: None}
    for node, columns in rows:
        ids[node.id] = store.insert(table, run=key, parent=ids[node.parent], time=node.time, **columns)
