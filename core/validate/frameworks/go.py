"""This framework is `go test`. `go_results.py` reads what it reports."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from core.repo.languages.text import folder_of, join_path
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.frameworks.base import Framework, Invocation
from core.validate.frameworks.command_words import LastCommand, last_command
from core.validate.frameworks.go_results import LIST_FORMAT, go_events, test_names_in
from core.validate.reports import Event
from sandbox import Result

_PACKAGES_FILE = "go-packages"
_RESULTS_FILE = "go-results"
_ERRORS_FILE = "go-errors"
_MAX_PATTERN_LENGTH = 50_000
"""Linux limits the length of one argument, and the whole line of shell is one."""
_FLAG_WITH_VALUE = re.compile(
    r"""--?( asmflags | bench | benchtime | \w+profile\w* | buildmode | compiler | count | covermode | coverpkg | cpu
           | exec | fuzz | fuzztime | gcflags | ldflags | list | mod | modfile | o | outputdir | overlay | p | parallel
           | pgo | run | shuffle | skip | tags | timeout | toolexec | trace | vet )""",
    re.VERBOSE,
)
_FLAG_THAT_CHOOSES_FILES = re.compile(r"--?(tags|mod|modfile|overlay|race)\b")
_PRINT_OUTPUT = r"""sed -n -e '/"Output":"=== /d' -e 's/\\t/  /g' -e 's/.*"Output":"\(.*\)\\n".*/\1/p'"""
"""This shows a person the text within the JSON."""
_IGNORED_BY_GO = re.compile(r"(^|/)(testdata/|vendor/|[_.])")
_TEST_SUPPORT = re.compile(r"(^|/)internal/(.*/)?(test(ing|utils?|helpers?)|assert|require)/|\.golden$")
_VENDORED_TEST_LIBRARY = re.compile(r"(^|/)vendor/.*(testify|gomega|ginkgo|go-cmp|gotest\.tools|check\.v1|quicktest)")
_BUILD_CONSTRAINT = re.compile(rb"^//(?:go:build| ?\+build) .*", re.M)
_REPLACEMENT = re.compile(rb"^.*=>.*", re.M)
_PACKAGE_CLAUSE = re.compile(rb"^package\s+(\w+?)(?:_test)?\b", re.M)


@dataclass(frozen=True)
class _GoCommand:
    """A _GoCommand holds the arguments of `go test`. Each flag is joined with its value."""

    line: LastCommand
    flags: tuple[str, ...]
    packages: tuple[str, ...]
    for_the_program: tuple[str, ...]
    """These are `-args` and what follows it."""

    @classmethod
    def parse(cls, command: str) -> "_GoCommand":
        line = last_command(command, "go")
        assert line
        flags = []
        packages = []
        words = list(line.words)
        while words and words[0] not in ("-args", "--args"):
            word = words.pop(0)
            if _FLAG_WITH_VALUE.fullmatch(word) and words:
                flags.append(f"{word} {words.pop(0)}")
            elif word.startswith("-"):
                flags.append(word)
            else:
                packages.append(word)
        return cls(line, tuple(flags), tuple(packages), tuple(words))

    def packages_with(self, snapshot: Snapshot, files: Sequence[str]) -> Sequence[str]:
        """Returns those of the command's packages that hold the files. In doubt, it returns them all."""
        patterns = self.packages or (".",)
        are_folders = all(re.fullmatch(r"\.(/[\w./-]*)?", pattern) for pattern in patterns)
        if not are_folders or re.search(r"\bcd\b", self.line.before):
            return self.packages
        packages = []
        for folder in dict.fromkeys(folder_of(file) for file in files):
            if any(_matches(snapshot, pattern, folder) for pattern in patterns):
                relative = PurePosixPath(folder).relative_to(snapshot.subfolder)
                packages.append(shlex.quote(f"./{relative}".removesuffix("/.")))
        return packages or self.packages


def _matches(snapshot: Snapshot, pattern: str, folder: str) -> bool:
    """Returns whether a pattern such as `./api/...` takes in a folder. It stops at the folder of another module."""
    top = join_path(snapshot.subfolder, pattern.removesuffix("/..."))
    if not PurePosixPath(folder).is_relative_to(snapshot.subfolder):
        return False
    if not pattern.endswith("/...") or not PurePosixPath(folder).is_relative_to(top):
        return folder == top
    while folder != top:
        if f"{folder}/go.mod" in snapshot.entries:
            return False
        folder = folder_of(folder)
    return True


class GoTest(Framework):
    """A test's id is `cart/cart_test.go::TestTotal`, and a subtest's is `cart/cart_test.go::TestTotal[no_items]`."""

    can_select_tests = True
    how_to_write_a_test = (
        "one Go test file, in the same package as the code with the bug. Use only the standard library and the "
        "project's own packages. Start the name of each test function with `TestRepro`, and write no `TestMain`."
    )

    def recognises(self, command: str) -> bool:
        line = last_command(command, "go")
        return line is not None and not any(re.match(r"--?(C|c)(=|$)", word) for word in line.words)

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        go = _GoCommand.parse(command)
        words = [*go.flags, *go.packages_with(snapshot, files), *go.for_the_program]
        return f"{go.line.before}{go.line.variables}go test {' '.join(words)}"

    def shell_line(self, invocation: Invocation) -> str:
        go = _GoCommand.parse(invocation.command)
        packages: Sequence[str] = go.packages
        selection = []
        if invocation.files is not None:
            packages = go.packages_with(invocation.snapshot, invocation.files)
            if not any(re.match(r"--?run\b", flag) for flag in go.flags):
                selection = _flags_that_select(invocation)
        listed, results, errors = (
            shlex.quote(str(invocation.work / name)) for name in (_PACKAGES_FILE, _RESULTS_FILE, _ERRORS_FILE)
        )
        list_flags = [flag for flag in go.flags if _FLAG_THAT_CHOOSES_FILES.match(flag)]
        list_words = ["-e", "-f", shlex.quote(LIST_FORMAT), *list_flags, *packages]
        # With a count, Go takes no result from its cache.
        test_words = ["-json", "-count=1", *go.flags, *selection, *packages, *go.for_the_program]
        lines = [
            f"{go.line.variables}go list {' '.join(list_words)} >{listed} 2>/dev/null",
            f"{go.line.variables}go test {' '.join(test_words)} >{results} 2>{errors}",
            "status=$?",
            f"{_PRINT_OUTPUT} {results}",
            f"cat {errors}",
            "exit $status",
        ]
        return go.line.before + "{\n" + "\n".join(lines) + "\n}"

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        listed, results, errors = (
            invocation.read(name).decode(errors="replace") for name in (_PACKAGES_FILE, _RESULTS_FILE, _ERRORS_FILE)
        )
        events = go_events(invocation, listed, results, errors)
        was_killed = not 0 <= result.exit_code <= 2
        return events[:-1] if was_killed else events

    def is_test_module(self, path: str) -> bool:
        return path.endswith("_test.go") and not _IGNORED_BY_GO.search(path)

    def is_test_support(self, snapshot: Snapshot, path: str) -> bool:
        return _TEST_SUPPORT.search(path) is not None

    def test_modules_built_with(self, snapshot: Snapshot, path: str) -> set[str]:
        if not self.is_test_module(path):
            return set()
        return {file for file in snapshot.entries if folder_of(file) == folder_of(path) and self.is_test_module(file)}

    def id_pattern(self, path: str, name: str) -> re.Pattern[str]:
        _, is_method, method = name.partition(".")
        if is_method:  # A suite, such as testify's, runs its methods as subtests.
            return re.compile(rf"^{re.escape(path)}::\w+\[{re.escape(method)}[/\]]")
        return re.compile(rf"^{re.escape(path)}::{re.escape(name)}(\[|$)")

    def changes_setup(self, path: str, old: bytes | None, new: bytes | None) -> bool:
        name = PurePosixPath(path).name
        if name == "go.work" or _VENDORED_TEST_LIBRARY.search(path):
            return True
        if name == "go.mod":  # A replacement can put any code in the place of a library of assertions.
            return not set(_REPLACEMENT.findall(new or b"")) <= set(_REPLACEMENT.findall(old or b""))
        if not self.is_test_module(path):
            return False
        if old and new and _BUILD_CONSTRAINT.findall(old) != _BUILD_CONSTRAINT.findall(new):
            return True
        return self._test_main(path, old) != self._test_main(path, new)

    def _test_main(self, path: str, data: bytes | None) -> str:
        """Returns the function that runs the package's tests. `TestMain(t *testing.T)` is an ordinary test."""
        if data is None or b"TestMain" not in data:
            return ""
        function = self.test_definitions(Source(path, data)).get("TestMain", "")
        return "" if re.match(r"func TestMain\(\w+ \*testing\.T\)", function) else function

    def path_for_new_test(self, snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
        package = _PACKAGE_CLAUSE.search(content)
        candidates = [path for path in (*near, *snapshot.files) if path.endswith(".go") and path in snapshot.entries]
        for path, data in snapshot.contents(path for path in candidates if not _IGNORED_BY_GO.search(path)):
            clause = _PACKAGE_CLAUSE.search(data)
            if package and clause and clause[1] == package[1]:
                return _free_path(snapshot, folder_of(path))
        return _free_path(snapshot, join_path(snapshot.subfolder, "repro"))


def _free_path(snapshot: Snapshot, folder: str) -> str:
    name = "repro_test.go"
    while join_path(folder, name) in snapshot.entries:
        name = f"new_{name}"
    return join_path(folder, name)


def _flags_that_select(invocation: Invocation) -> list[str]:
    """Returns a `-run` for the tests that are asked for. A namesake in another package runs too, unreported."""
    files = [path for path in invocation.files or () if path in invocation.snapshot.entries]
    names = [
        name
        for path, data in invocation.snapshot.contents(files)
        for name in test_names_in(data)
        if invocation.asks_for_function(path, f"{path}::{name}")
    ]
    pattern = f"^({'|'.join(dict.fromkeys(names))})$"
    return ["-run", shlex.quote(pattern)] if len(pattern) <= _MAX_PATTERN_LENGTH else []
