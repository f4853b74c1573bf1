"""This framework is `cargo test`, with its unit, integration and documentation tests."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.repo.languages.text import folder_of, join_path
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.frameworks.base import Framework, Invocation, compile_errors, selection_not_loaded
from core.validate.frameworks.cargo_results import (
    RESULTS_FOLDER,
    Step,
    doc_events,
    program_events,
    read_programs,
    read_step,
)
from core.validate.frameworks.cargo_runs import CargoCommand, CargoRun, plan_runs
from core.validate.frameworks.cargo_setup import changes_cargo_setup
from core.validate.frameworks.cargo_targets import crates_of
from core.validate.frameworks.command_words import last_command
from core.validate.frameworks.rust_inline_tests import (
    DOC_MARK,
    changed_inseparable,
    definitions_in,
    has_tests,
    swap_tests,
)
from core.validate.reports import Event
from sandbox import Result

_CANNOT_BE_READ = re.compile(r"--(target|no-run|message-format|logfile|list|config)(=|$)")
_LIBRARY_DOES_NOT_COMPILE = r"could not compile .* (\(lib\)|\(build script\))"


class CargoTest(Framework):
    """A test's id is `src/cart.rs::tests::adds`. An example in docs has `src/cart.rs::cart::Cart::total (doc)`."""

    can_select_tests = True
    how_to_write_a_test = (
        "one Rust file with `#[test]` functions, which becomes an integration test in the crate's `tests` folder. "
        "Use only the standard library and the crate's public items, which you import by the crate's name."
    )

    def recognises(self, command: str) -> bool:
        line = last_command(command, "cargo")
        return line is not None and not any(_CANNOT_BE_READ.match(word) for word in line.words)

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        cargo = CargoCommand.parse(command)
        targets = [target for path in files for target in crates_of(snapshot).targets_with(path) if target.is_tested]
        if cargo.chooses_targets or not targets:
            return command
        flags = [flag for flags in dict.fromkeys(target.flags for target in targets) for flag in flags]
        return cargo.line.before + cargo.line.variables + cargo.with_arguments(flags, ())

    def variables(self, invocation: Invocation) -> dict[str, str]:
        targets = crates_of(invocation.snapshot).targets
        plain = [f"{target.package}/{target.name.replace('-', '_')}" for target in targets if not target.has_harness]
        variables = {
            "PATCHBAY_RESULTS": str(invocation.work / RESULTS_FOLDER),
            "PATCHBAY_WITHOUT_HARNESS": " ".join(plain),
            "CARGO_NET_OFFLINE": "true",
        }
        if invocation.tests is not None:  # If the program crashes again, the order then shows in which test.
            variables["RUST_TEST_THREADS"] = "1"
        return variables

    def shell_line(self, invocation: Invocation) -> str:
        cargo = CargoCommand.parse(invocation.command)
        runs = plan_runs(cargo, invocation)
        lines = ["status=0"]
        fallbacks = []
        for number, run in enumerate(runs):
            line = f"{_script_line(cargo, invocation, number, run)} || status=$?"
            if run.is_fallback:
                fallbacks.append(line)
            else:
                lines.append(line)
        if fallbacks:
            first = '"$PATCHBAY_RESULTS/step-0'
            is_not_built = f"""grep -q '"success":false' {first}.json\""""
            blocks_all = f"""grep -Eq '{_LIBRARY_DOES_NOT_COMPILE}' {first}.output\""""
            lines += [f"if {is_not_built} && ! {blocks_all}; then", *fallbacks, "fi"]
        return cargo.line.before + "{\n" + "\n".join([*lines, "exit $status"]) + "\n}"

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        runs = plan_runs(CargoCommand.parse(invocation.command), invocation)
        steps = [read_step(invocation, number) for number in range(len(runs))]
        if all(step.is_built is None for step in steps):
            return selection_not_loaded(invocation, steps[0].output)
        crates = crates_of(invocation.snapshot)
        roots = {name: root for step in steps if step.is_built for name, root in step.roots_by_program.items()}
        programs = list(read_programs(invocation))
        tests = []
        for program in programs:
            if program.status and program.name == "rustdoc":
                tests += doc_events(program)
            elif program.status and program.name in roots:
                tests += program_events(program, roots[program.name], crates, ran_in_order=invocation.tests is not None)
        asked_for = [test for test in tests if not test.file or invocation.asks_for_function(test.file, test.id)]
        events = [Event(event="start"), *asked_for, *_compile_errors(invocation, runs, steps)]
        ran_every_program = roots.keys() <= {program.name for program in programs}
        was_killed = result.exit_code not in (0, 101)
        return [*events, Event(event="finish")] if ran_every_program and not was_killed else events

    def is_test_module(self, path: str) -> bool:
        return path.endswith(".rs")

    def is_test_support(self, snapshot: Snapshot, path: str) -> bool:
        return path.endswith(".snap") or crates_of(snapshot).is_test_code(path)

    def test_modules_built_with(self, snapshot: Snapshot, path: str) -> set[str]:
        crates = crates_of(snapshot)
        return {module.path for target in crates.targets_with(path) for module in crates.modules(target.root)}

    def swap_inline_tests(self, path: str, code: bytes, tests: bytes) -> bytes:
        return swap_tests(code, tests)

    def changed_inseparable_tests(
        self, unpatched: Snapshot, patched: Snapshot, tests: Sequence[str]
    ) -> dict[str, tuple[str, str]]:
        return changed_inseparable(unpatched, patched, tests)

    def test_definitions(self, source: Source) -> dict[str, str]:
        return definitions_in(source.data) if source.path.endswith(".rs") else {}

    def id_pattern(self, path: str, name: str) -> re.Pattern[str]:
        if name == DOC_MARK:  # rustdoc names a file's own docs by its module, and a crate's by nothing.
            file = PurePosixPath(path)
            module = file.parent.name if file.stem == "mod" else file.stem
            return re.compile(rf"^{re.escape(path)}::((\w+::)*{re.escape(module)} )?{re.escape(name)}")
        if name.endswith(DOC_MARK):
            return re.compile(rf"^{re.escape(path)}::(\w+::)*{re.escape(name)}")
        return re.compile(rf"^{re.escape(path)}::{re.escape(name)}(::|$)")

    def changes_setup(self, path: str, old: bytes | None, new: bytes | None) -> bool:
        return changes_cargo_setup(path, old, new)

    def path_for_new_test(self, snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
        crates = crates_of(snapshot)
        near_targets = [target for path in near for target in crates.targets_with(path)]
        own_targets = [target for target in crates.targets if target.root in snapshot.files]
        targets = [*near_targets, *sorted(own_targets, key=lambda target: target.root.count("/"))]
        if not targets:
            return None
        folder = folder_of(targets[0].root)
        while folder and f"{folder}/Cargo.toml" not in snapshot.entries:
            folder = folder_of(folder)
        name = "repro"
        while any(other.name == name for other in crates.targets):
            name = f"new_{name}"
        return join_path(folder, "tests", f"{name}.rs")


def _script_line(cargo: CargoCommand, invocation: Invocation, number: int, run: CargoRun) -> str:
    flags = ["--message-format=json-render-diagnostics", *run.flags]
    if "--no-fail-fast" not in cargo.arguments:
        flags.append("--no-fail-fast")
    packages = shlex.quote(" ".join(run.packages))
    script = shlex.quote(str(invocation.probe / "patchbay_cargo.sh"))
    command = cargo.with_arguments(flags, run.filters)
    return f"{cargo.line.variables}PATCHBAY_PACKAGES={packages} sh {script} step {number} {command}"


def _compile_errors(invocation: Invocation, runs: list[CargoRun], steps: list[Step]) -> list[Event]:
    """Returns an error for each file whose tests could not be built. If none is to blame, the manifest has it."""
    failed = [(run, step) for run, step in zip(runs, steps, strict=True) if step.is_built is False]
    if not failed:
        return []
    crates = crates_of(invocation.snapshot)
    fell_back = any(run.is_fallback and step.is_built is not None for run, step in zip(runs, steps, strict=True))
    errors = []
    for run, step in failed[1:] if fell_back else failed:
        paths = {module.path for target in run.targets for module in crates.modules(target.root)}
        with_tests = {path for path in paths if has_tests(crates.sources[path])}
        roots_of_tests = {target.root for target in run.targets if target.kind == "test"}
        files = [path for path in with_tests | roots_of_tests if invocation.files is None or path in invocation.files]
        errors += compile_errors(sorted(files), _first_error_on(step.output))
    manifest = join_path(invocation.snapshot.subfolder, "Cargo.toml")
    return errors or compile_errors([manifest], _first_error_on(failed[0][1].output))


def _first_error_on(output: str) -> str:
    """Leaves out the warnings that come before the first error."""
    first = re.search(r"^error\b", output, re.M)
    return output[first.start() :] if first else output
