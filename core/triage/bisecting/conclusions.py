"""A bisection can end in several ways. Each function here returns the result of one, with its words."""

import re
from collections.abc import Sequence

from core.environments.packaging import changed_packaging
from core.home import Home
from core.repo.capture import capture
from core.repo.lineage import Commit, is_shallow, parents_of, read_commits
from core.repo.paths import is_secret
from core.repo.releases import first_release_with, list_releases
from core.repo.snapshot import Snapshot
from core.triage.bisecting.records import Bisection, BisectStep, ChangeKind, StepResult
from core.triage.bisecting.search import LineSearch
from core.triage.bisecting.tester import CommitTester
from core.wording import count

MAX_DIFF_BYTES = 200_000
MAX_SUSPECTS = 50
NO_EXAMPLE = "The issue holds no code that uses the project, so there is nothing to run at each commit."
UNCOMMITTED = "The folder's uncommitted changes bring the bug. It does not show at the last commit."
_VERBS: dict[ChangeKind, str] = {"introduced": "Introduced", "fixed": "Fixed"}
_SHALLOW = "This clone is shallow, so older commits were not tried. Run `git fetch --unshallow`, or give its URL."


def _kind_of(result_after: StepResult) -> ChangeKind:
    return "introduced" if result_after == "reproduces" else "fixed"


def one_commit(home: Home, tester: CommitTester, parent: BisectStep, step: BisectStep) -> Bisection:
    """Names the commit, unless the result may have changed only because it ran in another environment."""
    commit = step.commit
    kind = _kind_of(step.result)
    repository = tester.request.origin.repository
    before = capture(home, repository.but(revision=parent.commit.id)).snapshot(home)
    after = capture(home, repository.but(revision=commit.id)).snapshot(home)
    notes = []
    if tester.depends_on_environment(parent, step):
        if not changed_packaging(before, after):
            summary = (
                f"The result changes at {commit.label}, but so does the environment in which it runs. "
                "The cause may be the version of a dependency."
            )
            return tester.so_far.but(kind=kind, summary=summary)
        notes.append("The commit changes what is installed, so the cause may lie in a dependency.")
    if parent.is_doubtful or step.is_doubtful:
        notes.append("The example's result changes here, perhaps only in a detail. Compare the two outputs.")
    if len(parents_of(tester.git, commit.id)) > 1:
        notes.append("The commit is a merge. The diff holds all that it brought.")
    diff, files_left_out = _diff_to_show(before, after)
    if files_left_out:
        notes.append(f"The diff leaves out {count(files_left_out, 'file')}. `git show {commit.short}` has all.")

    release = first_release_with(tester.git, commit.id)
    summary = f"{_VERBS[kind]} by {commit.label}."
    if release:
        summary += f" The first release that has it is {release}."
    elif list_releases(tester.git):
        summary += " No release has it yet."
    return tester.so_far.but(
        kind=kind,
        commit=commit,
        range=(parent.commit.id, commit.id),
        release=release,
        diff=diff,
        summary=summary,
        notes=notes,
    )


def _diff_to_show(before: Snapshot, after: Snapshot) -> tuple[bytes, int]:
    """Returns the diffs of as many whole files as fit, without secrets, and the number of the other files."""
    paths = before.changed(after)
    shown = before.with_entries_of(after, [path for path in paths if not is_secret(path)])
    patch = before.git("diff-tree", "-r", "-p", "--no-renames", before.tree, shown.tree)
    kept = []
    room = MAX_DIFF_BYTES
    for of_file in re.split(rb"(?m)^(?=diff --git )", patch)[1:]:
        if len(of_file) <= room:
            kept.append(of_file)
            room -= len(of_file)
    return b"".join(kept), max(0, len(paths) - len(kept))


def hidden_range(tester: CommitTester, ids: Sequence[str]) -> Bisection:
    """`ids` is a line whose ends have clear results, and whose other commits were skipped or not tried."""
    kind = _kind_of(tester.step(ids[-1]).result)
    summary = f"{_VERBS[kind]} by {_one_of(tester, ids)}"
    suspects = read_commits(tester.git, list(ids[1:][-MAX_SUSPECTS:]))
    return tester.so_far.but(kind=kind, range=(ids[0], ids[-1]), suspects=suspects, summary=summary)


def with_merge(found: Bisection, merge: Commit) -> Bisection:
    return found.but(merge=merge, notes=[f"It came with the merge {merge.label}.", *found.notes])


def with_hidden_branch(tester: CommitTester, found: Bisection, ids: Sequence[str]) -> Bisection:
    """Adds to a merge the range within its branch that could not be narrowed."""
    note = f"Within the merged branch, it is {_one_of(tester, ids)}"
    return found.but(suspects=hidden_range(tester, ids).suspects, notes=[*found.notes, note])


def _one_of(tester: CommitTester, ids: Sequence[str]) -> str:
    older = tester.step(ids[0]).commit
    newer = tester.step(ids[-1]).commit
    skipped = next(step for step in tester.so_far.steps if step.commit.id in ids[1:-1])
    return (
        f"one of the {len(ids) - 1:,} commits in {older.short}..{newer.short}. Skipped commits hide which. "
        f"At {skipped.commit.short}: {skipped.reason}"
    )


def flaky(tester: CommitTester, step: BisectStep, newer: BisectStep) -> Bisection:
    summary = (
        f"The result at {step.commit.short} changes from run to run, so no commit can be named. "
        "Make the example fail every time, for instance by repeating it in a loop."
    )
    return tester.so_far.but(kind=_kind_of(newer.result), summary=summary)


def without_a_range(tester: CommitTester, ids: Sequence[str], search: LineSearch) -> Bisection:
    """Says how far one result reaches, when no commit gave the other."""
    newest = tester.step(ids[-1])
    clear = search.clear_positions
    if not clear:
        return tester.so_far.but(summary=f"There is no clear result at {newest.commit.short}. {newest.reason}")
    oldest_clear = tester.step(ids[clear[0]])
    newest_clear = tester.step(ids[clear[-1]])
    shows = "shows" if newest_clear.result == "reproduces" else "does not show"
    if newest.result == "skipped":
        summary = (
            f"The bug {shows} at {newest_clear.commit.label}, and no later commit that was tried has a clear result. "
            f"At {newest.commit.short}: {newest.reason}"
        )
        return tester.so_far.but(summary=summary)

    summary = f"The bug does not show at any commit that was tried, back to {oldest_clear.commit.label}."
    if newest.result == "reproduces":
        summary = f"The bug shows at every commit that could be tried, back to {oldest_clear.commit.label}."
    if clear[0] > 0:
        before = tester.step(ids[max(position for position in search.results if position < clear[0])])
        summary += f" The commits before it were skipped. At {before.commit.short}: {before.reason}"
    elif tester.request.start:
        summary += " That is where the search was told to start."
    elif not is_shallow(tester.git):
        summary += " That is the first commit."
    if not tester.request.start and is_shallow(tester.git):
        summary += f" {_SHALLOW}"
    return tester.so_far.but(kind=_kind_of(newest.result), summary=summary)
