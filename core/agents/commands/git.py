"""Commands of git. Commits are records in the conversation until a push makes them real."""

import time
from typing import TYPE_CHECKING

from pydantic import Field

from core.agents.commands.command import Command, listing, shortened
from core.errors import InputError
from core.repo import commits
from core.repo.diffs import read_diff
from core.wording import count

if TYPE_CHECKING:
    from core.agents.desk import Desk


class Status(Command):
    """List the commits made so far, and the files that have changed since the last."""

    group = "git"

    def carry_out(self, desk: "Desk") -> str:
        made = [f"commit {number}: {each.message.splitlines()[0]}" for number, each in enumerate(desk.state.commits, 1)]
        changes = [
            f"{'new' if file.created else 'deleted' if file.deleted else 'changed'}: {file.path}"
            for file in read_diff(desk.committed.diff(desk.snapshot))
        ]
        return "\n".join([*made, listing(changes, 100, "Nothing is uncommitted.")])


class Diff(Command):
    """Show all that has changed since the work began, or just in one path."""

    group, words = "git", ("path",)
    path: str = ""

    def carry_out(self, desk: "Desk") -> str:
        trees, paths = (
            (desk.start.tree, desk.state.tree),
            [f":(literal){path}"] if (path := desk.path(self.path)) else [],
        )
        diff = desk.start.git("diff-tree", "-r", "-p", *trees, "--", *paths).decode(errors="replace")
        return shortened(diff, 12_000) or "Nothing has changed."


class Commit(Command):
    """Commit all changes."""

    group, rest = "git", "message"
    message: str = Field(pattern=r"^[^\x00]*[^\s\x00][^\x00]*$", max_length=10_000)

    def carry_out(self, desk: "Desk") -> str:
        if not (changed := desk.committed.changed(desk.snapshot)):
            raise InputError("Nothing is uncommitted.")
        _record(desk, self.message.strip())
        return f"Committed {count(len(changed), 'file')}."


class Merge(Command):
    """Merge a branch of the user's repository into the work copy."""

    group, words = "git", ("branch",)
    branch: str = Field(pattern=r"^[^\s\x00]+$")

    def carry_out(self, desk: "Desk") -> str:
        if desk.committed.tree != desk.state.tree:
            raise InputError("Commit your changes first.")
        merged, commit = commits.merge_branch(desk.workshop.origin, desk.snapshot, desk.state.commits, self.branch)
        if not (changed := desk.snapshot.changed(merged)):
            return f"{self.branch} brings nothing new."
        for path in changed:
            desk.writable(path)
        desk.state = desk.state.but(tree=merged.tree)
        _record(desk, f"Merge {self.branch}", commit)
        return "\n".join([f"Merged {self.branch}, which changed:", listing(changed, 50, "")])


class Push(Command):
    """Push the commits to a branch of one of the repository's remotes. The user is always asked first."""

    group, words = "git", ("remote", "branch")
    remote: str = Field("origin", pattern=r"^[^\s\x00]+$")
    branch: str = Field(pattern=r"^[^\s\x00]+$")

    def carry_out(self, desk: "Desk") -> str:
        if not desk.state.commits:
            raise InputError("There is no commit to push.")
        origin, progress = desk.workshop.origin, desk.workshop.progress
        head = commits.push(origin, desk.start, desk.state.commits, self.remote, self.branch, progress)
        return (
            f"Pushed {count(len(desk.state.commits), 'commit')} to {self.branch} of {self.remote}, up to {head[:10]}."
        )


def _record(desk: "Desk", message: str, merged: str | None = None) -> None:
    commit = commits.Commit(message=message, tree=desk.state.tree, time=int(time.time()), merged=merged)
    desk.state = desk.state.but(commits=(*desk.state.commits, commit))
