"""These commands stand in for git. A commit is only a record in the conversation, until a push creates it."""

import time

from pydantic import Field

from core.agents.commands.command import AgentCommand
from core.agents.commands.context import CommandContext
from core.agents.output import first_lines, shortened
from core.errors import InputError
from core.repo import commits
from core.repo.diffs import FileDiff, read_diff
from core.wording import count

DIFF_CHARACTERS = 12_000
_ONE_WORD = r"^[^\s\x00]+$"
_NOT_BLANK_AND_NO_NUL = r"^[^\x00]*[^\s\x00][^\x00]*$"


class StatusCommand(AgentCommand):
    """List the commits made so far, and the files that have changed since the last."""

    name = "status"
    group = "git"

    def execute(self, context: CommandContext) -> str:
        commit_lines = [
            f"commit {number}: {commit.message.splitlines()[0]}"
            for number, commit in enumerate(context.state.commits, 1)
        ]
        uncommitted = read_diff(context.committed.diff(context.snapshot))
        file_lines = [f"{_kind_of_change(file)}: {file.path}" for file in uncommitted]
        return "\n".join([*commit_lines, first_lines(file_lines, 100, if_empty="Nothing is uncommitted.")])


def _kind_of_change(file: FileDiff) -> str:
    if file.created:
        return "new"
    if file.deleted:
        return "deleted"
    return "changed"


class DiffCommand(AgentCommand):
    """Show all that has changed since the work began, or just in one path."""

    name = "diff"
    group = "git"
    word_arguments = ("path",)

    path: str = ""

    def execute(self, context: CommandContext) -> str:
        pathspec = context.pathspec(self.path)
        diff = context.start.git("diff-tree", "-r", "-p", context.start.tree, context.state.tree, "--", *pathspec)
        return shortened(diff.decode(errors="replace"), DIFF_CHARACTERS) or "Nothing has changed."


class CommitCommand(AgentCommand):
    """Commit all changes."""

    name = "commit"
    group = "git"
    line_argument = "message"

    message: str = Field(pattern=_NOT_BLANK_AND_NO_NUL, max_length=10_000)

    def execute(self, context: CommandContext) -> str:
        changed = context.committed.changed(context.snapshot)
        if not changed:
            raise InputError("Nothing is uncommitted.")
        _record_commit(context, self.message.strip())
        return f"Committed {count(len(changed), 'file')}."


class MergeCommand(AgentCommand):
    """Merge a branch of the user's repository into the work copy."""

    name = "merge"
    group = "git"
    word_arguments = ("branch",)

    branch: str = Field(pattern=_ONE_WORD)

    def execute(self, context: CommandContext) -> str:
        if context.committed.tree != context.state.tree:
            raise InputError("Commit your changes first.")
        origin = context.runtime.origin
        merged, branch_head = commits.merge_branch(origin, context.snapshot, context.state.commits, self.branch)
        changed = context.snapshot.changed(merged)
        if not changed:
            return f"{self.branch} brings nothing new."
        for path in changed:
            context.require_writable(path)
        context.state = context.state.but(tree=merged.tree)
        _record_commit(context, f"Merge {self.branch}", branch_head)
        return f"Merged {self.branch}, which changed:\n{first_lines(changed, 50)}"


class PushCommand(AgentCommand):
    """Push the commits to a branch of one of the repository's remotes. The user is always asked first."""

    name = "push"
    group = "git"
    word_arguments = ("remote", "branch")

    remote: str = Field("origin", pattern=_ONE_WORD)
    branch: str = Field(pattern=_ONE_WORD)

    def execute(self, context: CommandContext) -> str:
        to_push = context.state.commits
        if not to_push:
            raise InputError("There is no commit to push.")
        runtime = context.runtime
        head = commits.push(runtime.origin, context.start, to_push, self.remote, self.branch, runtime.progress)
        return f"Pushed {count(len(to_push), 'commit')} to {self.branch} of {self.remote}, up to {head[:10]}."


def _record_commit(context: CommandContext, message: str, merged_commit: str | None = None) -> None:
    commit = commits.RecordedCommit(
        message=message, tree=context.state.tree, time=int(time.time()), merged=merged_commit
    )
    context.state = context.state.but(commits=(*context.state.commits, commit))
