"""A command reads, changes and runs the work copy through its context, which checks each change against the rules."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from core.agents.effective_rules import EffectiveRules
from core.agents.output import shortened
from core.agents.runtime import AgentRuntime, without_secrets
from core.agents.shell import plain_output
from core.agents.steps import WorkCopyState
from core.errors import InputError, PatchbayError
from core.repair.path_rules import check_path
from core.repo.snapshot import MAX_FILE_BYTES, Snapshot
from core.repo.source import Source
from core.validate.reports import Report
from core.validate.runner import RunnerRequest
from core.wording import list_first_few


class CommandFailed(PatchbayError):
    """A command raises this when it has run and has bad news, such as a failing test."""


@dataclass
class CommandContext:
    """A CommandContext is the work copy as one agent may use it, for one command."""

    runtime: AgentRuntime
    rules: EffectiveRules
    start: Snapshot
    """This is the work copy as it was when the conversation began."""
    state: WorkCopyState
    """This is the work copy at present. A command that changes anything replaces it."""
    approved: bool = False
    """This is true if a person has seen the command and has let it run."""

    @property
    def snapshot(self) -> Snapshot:
        return replace(self.start, tree=self.state.tree)

    @property
    def committed(self) -> Snapshot:
        """Returns the files as of the agents' last commit, or as of the start if there is none."""
        if not self.state.commits:
            return self.start
        return replace(self.start, tree=self.state.commits[-1].tree)

    def normalize_path(self, written: str) -> str:
        """Returns a path as git spells it, from the repository's root. The root itself is the empty string."""
        path = PurePosixPath(written.strip().replace("\\", "/"))
        if path.is_absolute() or ".." in path.parts or "\0" in written:
            raise InputError(f"The path {written} leads outside. Give it from the repository's root.")
        return "/".join(path.parts)

    def pathspec(self, written: str) -> list[str]:
        """Returns the arguments that limit a git command to this path. The root needs none."""
        path = self.normalize_path(written)
        return [f":(literal){path}"] if path else []

    def exists(self, path: str) -> bool:
        """Returns whether anything is at this path, be it a folder, a link or a file that agents may not read."""
        return any(_is_at_or_under(entry, path) for entry in self.snapshot.entries)

    def files_under(self, written: str) -> list[str]:
        """Returns the readable files in a folder, or the one file that the path names."""
        path = self.normalize_path(written)
        if not path:
            return list(self.snapshot.files)
        files = [file for file in self.snapshot.files if _is_at_or_under(file, path)]
        if not files:
            raise self._unreadable_error(path)
        return files

    def source(self, written: str) -> Source:
        path = self.normalize_path(written)
        if path not in self.snapshot.files:
            raise self._unreadable_error(path)
        return self.snapshot.source(path)

    def _unreadable_error(self, path: str) -> InputError:
        if not path or self.exists(path):
            return InputError(f"{path or '.'} is a folder, a link, a file of over 2 MB, or may hold secrets.")
        name = PurePosixPath(path).name
        same_name = [file for file in self.snapshot.files if PurePosixPath(file).name == name]
        if same_name:
            return InputError(f"There is no {path}. There is {list_first_few(same_name)}.")
        return InputError(f"There is no {path}.")

    def require_writable(self, written: str) -> str:
        """Returns the normalized path, or raises InputError if the agent may not write there."""
        path = self.normalize_path(written)
        check_path(self.snapshot, path)
        subfolder = self.start.subfolder
        if not path or not PurePosixPath(path).is_relative_to(subfolder):
            raise InputError(f"Name a file under {subfolder or 'the root'}.")
        if path in self.runtime.protected or not self.rules.may_write(path):
            raise InputError(f"The rules do not let you write {path}.")
        return path

    def write_files(self, files: Mapping[str, bytes | None]) -> None:
        """Writes all of these files, or none if one is refused. A content of None deletes the file."""
        for path, data in files.items():
            self._check_write(path, data)
        self.state = self.state.but(tree=self.snapshot.with_files(files).tree)

    def _check_write(self, path: str, data: bytes | None) -> None:
        is_normalized = self.require_writable(path) == path
        is_small_text = data is None or (len(data) <= MAX_FILE_BYTES and b"\0" not in data)
        if not (is_normalized and is_small_text):
            raise InputError(f"Only text of up to 2 MB can be written to {path}.")

    def run_tests(self, request: RunnerRequest) -> Report:
        return self.runtime.runner.run(without_secrets(self.snapshot), request)

    def run_shell(self, line: str, *, keep_changes: bool) -> str:
        """Runs a shell command and returns a report of it. If anything went wrong, CommandFailed holds the report.

        With `keep_changes`, a change to a file is kept if the agent could have made it with an editing command.
        """
        snapshot = without_secrets(self.snapshot)
        result, changes = self.runtime.shell.run(snapshot, line, self.rules.shell_seconds, collect_changes=keep_changes)
        kept = {path: data for path, data in changes.files.items() if self._could_write(path, data)}
        undone = sorted({*changes.files, *changes.unreadable} - kept.keys())
        if kept:
            self.write_files(kept)

        exited = result.ended == "exit"
        report = [f"Exit code {result.exit_code}." if exited else f"Stopped at a limit: {result.ended}."]
        if output := plain_output(result):
            report.append(shortened(output))
        if kept:
            report.append(f"Changed: {list_first_few(sorted(kept), 20)}.")
        if undone:
            report.append(f"Undone, since you may not write it, or it is no text file: {list_first_few(undone, 20)}.")
        if result.exit_code or not exited or undone:
            raise CommandFailed("\n".join(report))
        return "\n".join(report)

    def _could_write(self, path: str, data: bytes | None) -> bool:
        """Returns whether the agent could have made this change with `write`, `edit` or `delete`."""
        try:
            self._check_write(path, data)
        except InputError:
            return False
        if data is None:
            commands = ["delete"]
        elif path in self.snapshot.entries:
            commands = ["write", "edit"]
        else:
            commands = ["write"]
        rights = [self.rules.rights[command] for command in commands]
        return "allow" in rights or (self.approved and "ask" in rights)


def _is_at_or_under(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")
