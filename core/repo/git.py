"""Running git, in a way that runs nothing from the repository."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.errors import InputError
from core.progress import UNWATCHED, Progress

NO_COMPLAINT = "git failed"
_RUN_NOTHING = ("-c", "core.fsmonitor=false", "-c", "core.hooksPath=/dev/null", "-c", "gc.auto=0")
# Set when Patchbay is started from a hook; they would aim every command at that repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
_ALWAYS = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class GitError(InputError):
    """Carries git's own complaint, on one line."""


@dataclass(frozen=True)
class Git:
    folder: Path
    env: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, *args: str, stdin: bytes = b"", progress: Progress = UNWATCHED) -> bytes:
        env = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
        with tempfile.TemporaryFile() as given:
            given.write(stdin)
            given.seek(0)
            try:
                process = subprocess.Popen(
                    ["git", "-C", str(self.folder), *_RUN_NOTHING, *args],
                    stdin=given,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env={**env, **_ALWAYS, **self.env},
                    start_new_session=True,  # With no terminal, ssh fails instead of waiting for a password.
                )
            except FileNotFoundError as error:
                raise InputError("git is not installed, or not on PATH.") from error
            output, errors = _wait(process, progress)
        if process.returncode:
            raise GitError(_complaint(errors.decode(errors="replace")))
        return output

    def text(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self(*args, stdin=stdin)).removesuffix("\n")

    def names(self, *args: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self(*args)).split("\0")[:-1]

    def ask(self, *args: str, stdin: bytes = b"") -> str | None:
        """For commands whose failure is an answer: None."""
        try:
            return self.text(*args, stdin=stdin)
        except GitError:
            return None

    def commit_of(self, revision: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def working_in(self, folder: Path) -> "Git":
        return Git(folder, {**self.env, "GIT_WORK_TREE": str(folder)})

    @contextmanager
    def staging(self, tree: str | None, kept: Path | None = None) -> Iterator["Git"]:
        """This repository with a private index that holds `tree`, so that its own index stays as it is.

        An index that is `kept` between uses remembers the files' times, so that unchanged ones are not read again.
        """
        with tempfile.TemporaryDirectory(prefix="patchbay-index-", dir=kept and kept.parent) as scratch:
            index = Path(scratch, "index")
            staged, known = replace(self, env={**self.env, "GIT_INDEX_FILE": str(index)}), False
            if kept and tree and kept.exists():
                shutil.copy2(kept, index)
                known = staged.ask("read-tree", "--reset", "-i", tree) is not None
            if not known:
                index.unlink(missing_ok=True)
                staged("read-tree", tree or "--empty")
            yield staged
            if kept:
                index.replace(kept)


def _wait(process: "subprocess.Popen[bytes]", progress: Progress) -> tuple[bytes, bytes]:
    with process:
        try:
            while True:
                try:
                    return process.communicate(timeout=0.25)
                except subprocess.TimeoutExpired:
                    progress.check()
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def _complaint(errors: str) -> str:
    lines = errors.splitlines()
    causes = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    return "; ".join(causes[:2] or lines[:1]) or NO_COMPLAINT
