"""These commands run or check the code. The agent gets only as much of the output as it needs to go on."""

import io
import shlex

from pydantic import Field

from core.agents.commands.command import AgentCommand
from core.agents.commands.context import CommandContext, CommandFailed
from core.agents.output import first_lines, shortened
from core.errors import InputError
from core.repo.languages import is_code
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.validate.commands import command_for_files, module_name
from core.validate.reports import Report
from core.validate.runner import RunnerRequest
from core.wording import count

MAX_TRACEBACKS = 3
TRACEBACK_CHARACTERS = 1500
_BUILD_COMMAND_BY_MANIFEST = {
    "Cargo.toml": "cargo build --offline",
    "go.mod": "go build ./...",
    "pom.xml": "mvn --offline --quiet compile",
    "package.json": "npm run build --if-present",
}


class BuildCommand(AgentCommand):
    """Build the project."""

    name = "build"
    group = "running"

    def execute(self, context: CommandContext) -> str:
        line = context.rules.build_command or _usual_build_command(context.snapshot)
        if not line:
            raise InputError("There is nothing to build, and the rules name no build command.")
        return context.run_shell(line, keep_changes=False)


def _usual_build_command(snapshot: Snapshot) -> str | None:
    paths = {path.removeprefix(f"{snapshot.subfolder}/") for path in snapshot.files}
    for manifest, line in _BUILD_COMMAND_BY_MANIFEST.items():
        if manifest in paths:
            return line
    if any(path.endswith(".py") for path in paths):
        return "python -m compileall -q ."
    if "Makefile" in paths:
        return "make"
    return None


class RunCommand(AgentCommand):
    """Run a shell command in the project's folder, with its Python on the path. There is no git."""

    name = "run"
    group = "running"
    line_argument = "command"

    command: str = Field(pattern=r"^[^\x00]+$", max_length=100_000)

    def execute(self, context: CommandContext) -> str:
        return context.run_shell(self.command, keep_changes=True)


class TestCommand(AgentCommand):
    """Run all tests; or those of a target, which is a folder, a file, or one case as file::name."""

    name = "test"
    group = "running"
    word_arguments = ("target",)

    target: str = ""

    def execute(self, context: CommandContext) -> str:
        report = context.run_tests(self._request(context))
        if report.failing or report.problem:
            raise CommandFailed(_describe_failures(report))
        return f"{_describe_counts(report)}."

    def _request(self, context: CommandContext) -> RunnerRequest:
        """Returns the request that runs just the target's tests."""
        path, _, case = self.target.partition("::")
        command = context.runtime.plan.command
        is_root = not context.normalize_path(path)
        if is_root or (path == "all" and not context.exists(path)):
            return RunnerRequest(command=command)

        files = context.files_under(path)
        if len(files) > 1:
            files = [file for file in files if is_test(file) and is_code(file)]
        if not files:
            raise InputError(f"There are no tests under {path}.")
        if case:
            return _request_for_case(context.snapshot, command, files[0], case)
        # pytest finds the tests in a folder itself. Other runners are given each file.
        targets = [context.normalize_path(path)] if "pytest" in command and len(files) > 1 else files
        return RunnerRequest(command=command_for_files(context.snapshot, command, targets), files=tuple(files))


def _request_for_case(snapshot: Snapshot, command: str, path: str, case: str) -> RunnerRequest:
    """Returns the request that runs one case, such as `test_a[1]`. Its class is looked up if the agent left it out."""
    name, bracket, parameters = case.partition("[")
    dotted_name = name.replace("::", ".")
    if definitions := snapshot.source(path).outline.named(dotted_name):
        dotted_name = definitions[0].name
    if "pytest" in command:
        node_id = f"{path}::{dotted_name.replace('.', '::')}{bracket}{parameters}"
        return RunnerRequest(command=command_for_files(snapshot, command, [node_id]))

    # The module's name in a test id depends on where the runner starts, so each likely name is given.
    name_from_root = path.removesuffix(".py").replace("/", ".")
    name_from_own_folder = path[: -len(".py")].rpartition("/")[2]
    modules = [module_name(snapshot, path), name_from_root, name_from_own_folder]
    test_ids = tuple(f"{module}.{dotted_name}" for module in modules)
    return RunnerRequest(command=command_for_files(snapshot, command, [path]), files=(path,), tests=test_ids)


def _describe_counts(report: Report) -> str:
    counts = f"{len(report.passed):,} passed, {len(report.failing):,} failed"
    skipped = len(report.outcomes) - len(report.passed) - len(report.failing)
    return f"{counts}, {skipped:,} skipped" if skipped else counts


def _describe_failures(report: Report) -> str:
    """Returns the counts, the failing tests, and a few tracebacks or else the end of the output."""
    sections = [f"{_describe_counts(report)}. {report.problem}".strip()]
    if report.failing:
        sections.append(first_lines([f"FAILED {test}" for test in report.failing], 20))
    if tracebacks := _distinct_tracebacks(report):
        sections += tracebacks[:MAX_TRACEBACKS]
    elif end_of_output := report.output[-2000:].strip():
        sections.append(end_of_output)
    return "\n".join(sections)


def _distinct_tracebacks(report: Report) -> list[str]:
    """Returns the first of each set of tracebacks that end alike, since those most likely have one cause."""
    by_ending: dict[str, str] = {}
    for test, traceback in report.details.items():
        ending = traceback[-200:]
        if ending not in by_ending:
            by_ending[ending] = f"--- {test}\n{shortened(traceback.rstrip(), TRACEBACK_CHARACTERS)}"
    return list(by_ending.values())


class SyntaxCommand(AgentCommand):
    """Check the syntax of a file or a folder, or of the files that were changed."""

    name = "syntax"
    group = "running"
    word_arguments = ("path",)

    path: str = ""

    def execute(self, context: CommandContext) -> str:
        sources = list(context.snapshot.sources(_code_files_to_check(context, self.path)))
        errors = []
        for source in sources:
            if error := source.language.new_syntax_error(b"", source.data):
                errors.append(f"{source.path}: {error}")
        if errors:
            raise CommandFailed(first_lines(errors, 20))
        return f"No syntax error in {count(len(sources), 'file')}."


class LintCommand(AgentCommand):
    """Look for undefined names, unused imports and the like: in a file or a folder, or in what was changed."""

    name = "lint"
    group = "running"
    word_arguments = ("path",)

    path: str = ""

    def execute(self, context: CommandContext) -> str:
        paths = _code_files_to_check(context, self.path)
        if context.rules.lint_command and paths:
            relative_paths = ["./" + path.removeprefix(f"{context.snapshot.subfolder}/") for path in paths]
            line = context.rules.lint_command.replace("{files}", shlex.join(relative_paths))
            return context.run_shell(line, keep_changes=False)

        python_paths = [path for path in paths if path.endswith(".py")]
        if paths and not python_paths:
            raise InputError("Only Python has a built-in linter, and the rules name no lint command.")
        if warnings := _pyflakes_warnings(context.snapshot, python_paths):
            raise CommandFailed(first_lines(warnings, 40))
        return f"Nothing found in {count(len(python_paths), 'file')}."


def _pyflakes_warnings(snapshot: Snapshot, paths: list[str]) -> list[str]:
    from pyflakes.api import check
    from pyflakes.reporter import Reporter

    output = io.StringIO()
    for source in snapshot.sources(paths):
        check("\n".join(source.lines), source.path, Reporter(output, output))
    return output.getvalue().splitlines()


def _code_files_to_check(context: CommandContext, path: str) -> list[str]:
    """Returns the code files under a path. Without a path, it returns those that the agents have changed."""
    files = context.files_under(path) if path else context.start.changed(context.snapshot)
    return [file for file in files if is_code(file) and file in context.snapshot.files]
