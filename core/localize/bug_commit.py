"""The commit that brought a bug is evidence of where the bug lies. A commit that fixed one never is."""

from collections.abc import Collection, Sequence

from core.localize.ranking import RankedFile
from core.records import Record
from core.repo.lineage import Commit

SHARE_OF_THE_SCORE = 0.7
"""The files that the commit changed get this share of all scores, on top of their part of the rest."""
MAX_PROMPT_CHARACTERS = 6000


class ChangedFile(Record):
    path: str
    """This is the file's path in the code that has the bug. It may have been renamed since the commit."""
    hunks: str


class BugCommit(Record):
    """A BugCommit is the commit that brought the bug, with its changes to the source files that still exist."""

    commit: Commit
    files: tuple[ChangedFile, ...]


def reranked(ranking: Sequence[RankedFile], bug_commit: BugCommit | None) -> list[RankedFile]:
    """Moves the commit's files up, and keeps their order. The more files it has changed, the less each one gains."""
    if bug_commit is None or not ranking:
        return list(ranking)
    changed = [file.path for file in bug_commit.files]
    ranked = {file.path for file in ranking}
    lowest_score = max(ranking[-1].score, 1e-12)
    files = [*ranking, *(RankedFile(path=path, score=lowest_score, why="") for path in changed if path not in ranked)]
    score_of_changed = sum(max(file.score, lowest_score) for file in files if file.path in changed)
    reason = f"The commit that brought the bug, {bug_commit.commit.short}, changed it"
    rescored = []
    for file in files:
        score = (1 - SHARE_OF_THE_SCORE) * file.score
        why = file.why
        if file.path in changed:
            score += SHARE_OF_THE_SCORE * max(file.score, lowest_score) / score_of_changed
            says_something = bool(why) and not why.startswith("Little in it")
            why = f"{reason}; {why[0].lower()}{why[1:]}" if says_something else reason
        rescored.append(file.but(score=float(f"{score:.4g}"), why=why))
    return sorted(rescored, key=lambda file: -file.score)


def prompt_lines(bug_commit: BugCommit | None, shown_paths: Collection[str]) -> list[str]:
    """Returns the commit's diff for the repair prompt. The files whose code the prompt shows come first."""
    if bug_commit is None:
        return []
    files = sorted(bug_commit.files, key=lambda file: file.path not in shown_paths)
    diff = "\n".join(f"--- {file.path}\n{file.hunks}" for file in files)
    lines = diff[:MAX_PROMPT_CHARACTERS].split("\n")
    if len(diff) > MAX_PROMPT_CHARACTERS:
        lines[-1] = "..."
    heading = (
        f"## For reference only: the problem first shows with this earlier commit, “{bug_commit.commit.subject}”. "
        "Keep what it set out to do. The code may have changed since, so copy nothing from its diff."
    )
    return [heading, *lines]
