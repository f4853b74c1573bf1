"""The work copy as one agent may use it, for one command. Every change passes its checks."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from core.agents.commands.command import Failed, shortened
from core.agents.rules import Agent, Rules
from core.agents.shell import printed
from core.agents.steps import State
from core.agents.workshop import Workshop
from core.errors import InputError
from core.repair.edits import check_path
from core.repo.paths import is_secret, is_test
from core.repo.snapshot import MAX_FILE_BYTES, Snapshot
from core.repo.source import Source
from core.validate.reports import Report
from core.validate.runner import Order
from core.wording import some


@dataclass
class Desk:
    workshop: Workshop
    rules: Rules
    agent: Agent
    start: Snapshot
    state: State
    approved: bool = False
    """A person has seen this command, and let it run."""

    @property
    def snapshot(self) -> Snapshot:
        return replace(self.start, tree=self.state.tree)

    @property
    def committed(self) -> Snapshot:
        return replace(self.start, tree=self.state.commits[-1].tree) if self.state.commits else self.start

    def path(self, written: str) -> str:
        """From the repository's root; empty for the root itself."""
        path = PurePosixPath(written.strip().replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or "\0" in written:
            raise InputError(f"The path {written} leads outside. Give it from the repository's root.")
        return "/".join(path.parts)

    def exists(self, path: str) -> bool:
        return any(f"{file}/".startswith(f"{path}/") for file in self.snapshot.entries)

    def files_under(self, written: str) -> list[str]:
        path = self.path(written)
        found = [file for file in self.snapshot.files if not path or f"{file}/".startswith(f"{path}/")]
        if path and not found:
            raise self._missing(path)
        return found

    def source(self, written: str) -> Source:
        if (path := self.path(written)) not in self.snapshot.files:
            raise self._missing(path)
        return self.snapshot.source(path)

    def _missing(self, path: str) -> InputError:
        if not path or self.exists(path):
            return InputError(f"{path or '.'} is a folder, a link, a file of over 2 MB, or may hold secrets.")
        alike = [file for file in self.snapshot.files if PurePosixPath(file).name == PurePosixPath(path).name]
        return InputError(f"There is no {path}." + f" There is {some(alike)}." * bool(alike))

    def writable(self, written: str) -> str:
        path, subfolder = self.path(written), self.start.subfolder
        check_path(self.snapshot, path)
        if not path or not PurePosixPath(path).is_relative_to(subfolder):
            raise InputError(f"Name a file under {subfolder or 'the root'}.")
        if path in self.workshop.protected or not self.rules.may_write(self.agent, path):
            raise InputError(f"The rules do not let you write {path}.")
        return path

    def keep(self, files: Mapping[str, bytes | None]) -> None:
        for path, data in files.items():
            self._check(path, data)
        self.state = self.state.but(tree=self.snapshot.with_files(files).tree)

    def _check(self, path: str, data: bytes | None) -> None:
        if self.writable(path) != path or (data and (len(data) > MAX_FILE_BYTES or b"\0" in data)):
            raise InputError(f"Only text of up to 2 MB can be written to {path}.")

    def test(self, order: Order) -> Report:
        return self.workshop.runner.run(without_secrets(self.snapshot), order)

    def shell(self, line: str, *, keeping: bool) -> str:
        """With `keeping`, what it writes is kept as far as the agent could have written it by a command."""
        result, changes = self.workshop.shell.run(
            without_secrets(self.snapshot), line, self.rules.limits.seconds, keeping
        )
        kept = {path: data for path, data in changes.files.items() if self._could_write(path, data)}
        undone = sorted({*changes.files, *changes.others} - kept.keys())
        if kept:
            self.keep(kept)
        output = printed(result)
        said = [
            f"Exit code {result.exit_code}." if result.ended == "exit" else f"Stopped at a limit: {result.ended}.",
            shortened(output),
            f"Changed: {some(sorted(kept), 20)}." * bool(kept),
            f"Undone, since you may not write it, or it is no text file: {some(undone, 20)}." * bool(undone),
        ]
        if result.exit_code or result.ended != "exit" or undone:
            raise Failed("\n".join(filter(None, said)))
        return "\n".join(filter(None, said))

    def _could_write(self, path: str, data: bytes | None) -> bool:
        by = ["delete"] if data is None else ["write", "edit"] if path in self.snapshot.entries else ["write"]
        try:
            self._check(path, data)
        except InputError:
            return False
        rights = [self.rules.right(self.agent, command) for command in by]
        return "allow" in rights or (self.approved and "ask" in rights)


def without_secrets(snapshot: Snapshot) -> Snapshot:
    """What a program prints reaches the model. Keys among the tests are fixtures, which the tests need."""
    secrets = [path for path in snapshot.entries if is_secret(path) and not is_test(path)]
    return snapshot.with_files(dict.fromkeys(secrets)) if secrets else snapshot
