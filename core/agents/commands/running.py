"""Commands that run or check the code. Of their output, the agent gets what it needs to go on."""

import io
import shlex
from typing import TYPE_CHECKING

from pydantic import Field

from core.agents.commands.command import Command, Failed, listing, shortened
from core.errors import InputError
from core.repo.languages import is_code
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.commands import module_name, narrowed
from core.validate.reports import Report
from core.validate.runner import Order
from core.wording import count

if TYPE_CHECKING:
    from core.agents.desk import Desk

TRACEBACKS, TRACEBACK_CHARACTERS = 3, 1500
_BUILDS = {
    "Cargo.toml": "cargo build --offline",
    "go.mod": "go build ./...",
    "pom.xml": "mvn --offline --quiet compile",
    "package.json": "npm run build --if-present",
}


class Build(Command):
    """Build the project."""

    group = "running"

    def carry_out(self, desk: "Desk") -> str:
        names = {path.removeprefix(f"{desk.snapshot.subfolder}/") for path in desk.snapshot.files}
        usual = next((line for name, line in _BUILDS.items() if name in names), "")
        python = "python -m compileall -q ." if any(name.endswith(".py") for name in names) else ""
        if line := desk.rules.build or usual or python or "make" * ("Makefile" in names):
            return desk.shell(line, keeping=False)
        raise InputError("There is nothing to build, and the rules name no build command.")


class Run(Command):
    """Run a shell command in the project's folder, with its Python on the path. There is no git."""

    group, rest = "running", "command"
    command: str = Field(pattern=r"^[^\x00]+$", max_length=100_000)

    def carry_out(self, desk: "Desk") -> str:
        return desk.shell(self.command, keeping=True)


class Test(Command):
    """Run all tests; or those of a target, which is a folder, a file, or one case as file::name."""

    group, words = "running", ("target",)
    target: str = ""

    def carry_out(self, desk: "Desk") -> str:
        path, _, case = self.target.partition("::")
        command = desk.workshop.plan.command
        if not desk.path(path) or (path == "all" and not desk.exists(path)):
            return _verdict(desk.test(Order(command=command)))
        files = desk.files_under(path)
        files = files if len(files) == 1 else [file for file in files if is_test(file) and is_code(file)]
        if not files:
            raise InputError(f"There are no tests under {path}.")
        if case:
            return _verdict(desk.test(_one_case(desk.snapshot, command, files[0], case)))
        named = [desk.path(path)] if "pytest" in command and len(files) > 1 else files
        return _verdict(desk.test(Order(command=narrowed(desk.snapshot, command, named), files=tuple(files))))


def _one_case(snapshot: Snapshot, command: str, path: str, case: str) -> Order:
    name, bracket, parameters = case.partition("[")
    found = snapshot.source(path).outline.named(name.replace("::", "."))
    dotted = found[0].name if found else name.replace("::", ".")
    if "pytest" in command:
        return Order(command=narrowed(snapshot, command, [f"{path}::{dotted.replace('.', '::')}{bracket}{parameters}"]))
    modules = module_name(snapshot, path), path.removesuffix(".py").replace("/", "."), path[:-3].rpartition("/")[2]
    ids = tuple(f"{module}.{dotted}" for module in modules)
    return Order(command=narrowed(snapshot, command, [path]), files=(path,), tests=ids)


def _verdict(report: Report) -> str:
    skipped = len(report.outcomes) - len(report.passed) - len(report.failing)
    status = f"{len(report.passed):,} passed, {len(report.failing):,} failed" + f", {skipped:,} skipped" * bool(skipped)
    if not report.failing and not report.problem:
        return f"{status}."
    different = {detail[-200:]: test for test, detail in reversed(report.details.items())}
    tracebacks = [
        f"--- {test}\n{shortened(detail.rstrip(), TRACEBACK_CHARACTERS)}"
        for test, detail in report.details.items()
        if test in different.values()
    ]
    lines = [f"{status}. {report.problem}".strip(), listing([f"FAILED {test}" for test in report.failing], 20, "")]
    raise Failed("\n".join(filter(None, [*lines, *(tracebacks[:TRACEBACKS] or [report.output[-2000:].strip()])])))


class Syntax(Command):
    """Check the syntax of a file or a folder, or of the files that were changed."""

    group, words = "running", ("path",)
    path: str = ""

    def carry_out(self, desk: "Desk") -> str:
        sources = list(desk.snapshot.sources(_code(desk, self.path)))
        errors = [
            f"{source.path}: {error}"
            for source in sources
            if (error := source.language.new_syntax_error(b"", source.data))
        ]
        if errors:
            raise Failed(listing(errors, 20, ""))
        return f"No syntax error in {count(len(sources), 'file')}."


class Lint(Command):
    """Look for undefined names, unused imports and the like: in a file or a folder, or in what was changed."""

    group, words = "running", ("path",)
    path: str = ""

    def carry_out(self, desk: "Desk") -> str:
        from pyflakes.api import check
        from pyflakes.reporter import Reporter

        paths = _code(desk, self.path)
        if desk.rules.lint and paths:
            inside = ["./" + path.removeprefix(f"{desk.snapshot.subfolder}/") for path in paths]
            return desk.shell(desk.rules.lint.replace("{files}", shlex.join(inside)), keeping=False)
        python, said = [path for path in paths if path.endswith(".py")], io.StringIO()
        if paths and not python:
            raise InputError("Only Python has a built-in linter, and the rules name no lint command.")
        for source in desk.snapshot.sources(python):
            check("\n".join(source.lines), source.path, Reporter(said, said))
        if said.getvalue():
            raise Failed(listing(said.getvalue().splitlines(), 40, ""))
        return f"Nothing found in {count(len(python), 'file')}."


def _code(desk: "Desk", path: str) -> list[str]:
    paths = desk.files_under(path) if path else desk.start.changed(desk.snapshot)
    return [path for path in paths if is_code(path) and path in desk.snapshot.files]
