"""This module turns a request for tests into runs of `cargo test`.

Cargo runs no test at all if one target does not compile. So selected targets run one by one, and so do all targets
after the whole command has failed to build.
"""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from core.repo.languages.text import join_path
from core.validate.frameworks.base import Invocation
from core.validate.frameworks.cargo_targets import Crates, Target, crates_of
from core.validate.frameworks.command_words import LastCommand, folders_entered, last_command
from core.validate.frameworks.rust_inline_tests import DOC_MARK, has_examples

_CHOOSES_TARGETS = re.compile(r"--(lib|doc|bins?|tests?|examples?|bench|benches|all-targets)(=|$)")
_KEYWORD = re.compile(
    r"\b(as|async|await|box|break|const|continue|dyn|else|enum|extern|false|fn|for|gen|if|impl|in|let|loop|macro|match"
    r"|mod|move|mut|pub|ref|return|static|struct|trait|true|try|type|unsafe|use|where|while|yield)\b"
)
_DOC_FLAGS = ("--doc",)
_MAX_FILTERS = 300
_MAX_FALLBACKS = 100
"""These two keep the line of shell within the length that Linux allows."""


@dataclass(frozen=True)
class CargoCommand:
    """A CargoCommand holds the arguments of `cargo test`, as they are written."""

    line: LastCommand
    arguments: tuple[str, ...]
    for_the_programs: tuple[str, ...]
    """These follow `--`."""

    @classmethod
    def parse(cls, command: str) -> "CargoCommand":
        line = last_command(command, "cargo")
        assert line
        end = line.words.index("--") if "--" in line.words else len(line.words)
        return cls(line, line.words[:end], line.words[end + 1 :])

    @property
    def chooses_targets(self) -> bool:
        return any(_CHOOSES_TARGETS.match(word) for word in self.arguments)

    def with_arguments(self, flags: Sequence[str], filters: Sequence[str]) -> str:
        words = ["cargo", "test", *self.arguments, *map(shlex.quote, flags)]
        if self.for_the_programs or filters:
            words += ["--", *self.for_the_programs, *map(shlex.quote, filters)]
        return " ".join(words)


@dataclass(frozen=True)
class CargoRun:
    """A CargoRun says what is added to the command for one run of it."""

    targets: tuple[Target, ...]
    flags: tuple[str, ...] = ()
    filters: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    """If any are given, the test programs of other packages are built, and not run."""
    is_fallback: bool = False
    """The run takes place only if the first one fails to build."""


def plan_runs(cargo: CargoCommand, invocation: Invocation) -> list[CargoRun]:
    crates = crates_of(invocation.snapshot)
    entered = folders_entered(cargo.line.before, invocation.snapshot.subfolder)
    starts_in_a_crate = join_path(invocation.snapshot.subfolder, "Cargo.toml") in invocation.snapshot.entries
    folder = entered[0] if len(entered) == 1 and not starts_in_a_crate else invocation.snapshot.subfolder
    own = [target for target in crates.targets if PurePosixPath(target.root).is_relative_to(folder)]
    whole = CargoRun(tuple(target for target in own if target.is_tested))
    if cargo.chooses_targets:
        return [replace(whole, filters=_test_filters(cargo, invocation, crates, whole.targets))]
    files = list(invocation.files or ())
    if folder != invocation.snapshot.subfolder:  # Cargo does not know the projects in other folders.
        files = [path for path in files if PurePosixPath(path).is_relative_to(folder)]
    if selected := _runs_of_files(cargo, invocation, crates, files):
        return selected
    libraries = [target for target in own if target.has_doc_tests]
    fallbacks = _runs_by_target(whole.targets) + ([CargoRun(tuple(libraries), _DOC_FLAGS)] if libraries else [])
    return [whole, *(replace(run, is_fallback=True) for run in fallbacks[:_MAX_FALLBACKS])]


def _runs_by_target(targets: Sequence[Target]) -> list[CargoRun]:
    by_flags: dict[tuple[str, ...], list[Target]] = {}
    for target in dict.fromkeys(targets):
        by_flags.setdefault(target.flags, []).append(target)
    return [CargoRun(tuple(same), flags, packages=_packages_of(same)) for flags, same in by_flags.items()]


def _packages_of(targets: Sequence[Target]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(target.package for target in targets))


def _runs_of_files(cargo: CargoCommand, invocation: Invocation, crates: Crates, files: Sequence[str]) -> list[CargoRun]:
    """Returns the runs that have the files' tests. Returns none if it is not known which target has some file."""
    targets_by_file = {path: crates.targets_with(path) for path in files}
    if not all(targets_by_file.values()):
        return []
    tests = invocation.tests
    runs = []
    if tests is None or any(DOC_MARK not in test for test in tests):
        tested = [target for targets in targets_by_file.values() for target in targets if target.is_tested]
        for run in _runs_by_target(tested):
            runs.append(replace(run, filters=_test_filters(cargo, invocation, crates, run.targets)))
    if tests is None or any(DOC_MARK in test for test in tests):
        documented = [path for path in files if has_examples(crates.sources[path])]
        libraries = [target for path in documented for target in targets_by_file[path] if target.has_doc_tests]
        # A filter would be an alternative to the command's own, and would let in the tests that it leaves out.
        filters = (
            () if cargo.for_the_programs else tuple(dict.fromkeys(PurePosixPath(path).name for path in documented))
        )
        if libraries:
            runs.append(CargoRun(tuple(libraries), _DOC_FLAGS, filters, _packages_of(libraries)))
    return runs


def _test_filters(
    cargo: CargoCommand, invocation: Invocation, crates: Crates, targets: Sequence[Target]
) -> tuple[str, ...]:
    """Returns the arguments that make the targets' programs run only the tests that are asked for."""
    tests = invocation.tests or ()
    if any(not target.has_harness for target in targets) or "--exact" in cargo.for_the_programs:
        return ()
    if cargo.chooses_targets and any(DOC_MARK in test for test in tests):
        return ()
    names = []
    for test in tests:
        path, _, name = test.partition("::")
        if DOC_MARK not in name:
            names += [full_name for target in targets for full_name in crates.full_names(target.root, path, name)]
    # libtest writes a name that is a keyword as `r#type`, where an id has `type`.
    raw_names = [_KEYWORD.sub(r"r#\g<0>", name) for name in names]
    return ("--exact", *dict.fromkeys([*names, *raw_names])) if 0 < len(names) <= _MAX_FILTERS else ()
