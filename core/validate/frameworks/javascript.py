"""JavaScript's test runners share this base. One probe serves them all, and sees for itself which one has started."""

import re
import shlex
from collections.abc import Sequence

from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.frameworks.base import Framework, Invocation, compile_errors
from core.validate.frameworks.javascript_definitions import definitions_in, pattern_for_ids
from core.validate.frameworks.javascript_files import holds_tests, nearest_test, path_beside, tests_using
from core.validate.frameworks.javascript_results import REPORT_FILE, probe_events
from core.validate.frameworks.javascript_setup import changes_javascript_setup, files_that_runners_load
from core.validate.reports import Event, readable_output
from sandbox import Result

_SHIM_FOLDER = "node-shim"
_COMMAND_DID_NOT_START = (126, 127)
_FIRST_LINES_SHOWN = 15


def program_pattern(names: str) -> re.Pattern[str]:
    """Returns a pattern that finds a program in a command, also as `node_modules/jest/bin/jest.js`."""
    return re.compile(rf"(?:^|[\s(;&|]|bin/|vitest/)(?:{names})(?:\.m?js)?(?=$|[\s);&|])")


def runner_pattern(name: str) -> re.Pattern[str]:
    """Returns a pattern for a program whose name is also a usual word. It finds `npx tap`, but not `make tap`."""
    start = r"(?:^|[(;&|]|\b(?:npx|yarn|pnpm|exec|nyc|c8) |=\S{0,200} )\s{0,9}|bin/"
    return re.compile(rf"(?:{start}){name}(?:\.js)?(?=$|[\s);&|])")


class JavaScriptFramework(Framework):
    """The command runs as it is given. The probe changes the runner's options from within the runner's process."""

    can_select_tests = True
    program: re.Pattern[str]

    def recognises(self, command: str) -> bool:
        return self.program.search(command) is not None

    def variables(self, invocation: Invocation) -> dict[str, str]:
        return {
            "NODE_OPTIONS": _option_for_probe(invocation),
            "PATCHBAY_NODE_REPORT": str(invocation.work / REPORT_FILE),
            "PATCHBAY_NODE_SHIM": str(invocation.work / _SHIM_FOLDER),
            "CI": "true",  # The runners then watch no files, and write no snapshots.
            "npm_config_yes": "false",  # Otherwise npx would download a runner that is not installed.
            "npm_config_fetch_retries": "0",  # It would also wait a minute for the network.
        }

    def shell_line(self, invocation: Invocation) -> str:
        """Many scripts set NODE_OPTIONS anew, so a `node` that comes first on PATH adds the probe again."""
        folder = invocation.work / _SHIM_FOLDER
        real_node = shlex.quote(str(folder / "real-node"))
        option = shlex.quote(_option_for_probe(invocation))
        folder.mkdir(exist_ok=True)
        (folder / "node").write_text(
            "#!/bin/sh\n"
            f'case "$NODE_OPTIONS" in *{option}*) ;; *) export NODE_OPTIONS="$NODE_OPTIONS "{option} ;; esac\n'
            f'exec {real_node} "$@"\n',
            encoding="utf-8",
        )
        (folder / "node").chmod(0o755)
        add_shim = f'node=$(command -v node) && ln -s "$node" {real_node} && PATH="$PATCHBAY_NODE_SHIM:$PATH"'
        return f"{add_shim}\n{invocation.command}"

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        events = probe_events(invocation)
        an_earlier_step_failed = result.exit_code not in (0, *_COMMAND_DID_NOT_START)
        if not events and invocation.files and an_earlier_step_failed:
            errors = compile_errors(invocation.files, readable_output(result, invocation.root))
            return [Event(event="start"), *errors, Event(event="finish")]
        return events

    def is_test_module(self, path: str) -> bool:
        return holds_tests(path)

    def test_modules_using(self, snapshot: Snapshot, path: str) -> set[str]:
        return tests_using(snapshot, path)

    def test_definitions(self, source: Source) -> dict[str, str]:
        return definitions_in(source)

    def id_pattern(self, path: str, name: str) -> re.Pattern[str]:
        return pattern_for_ids(path, name)

    def changes_setup(self, path: str, old: bytes | None, new: bytes | None) -> bool:
        return changes_javascript_setup(path, old, new)

    def files_named_as_setup(self, snapshot: Snapshot, command: str) -> set[str]:
        return files_that_runners_load(snapshot, command)

    def path_for_new_test(self, snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
        neighbour = nearest_test(snapshot, content, near)
        return path_beside(snapshot, neighbour) if neighbour else None

    def describe_new_test(self, snapshot: Snapshot, near: Sequence[str]) -> str:
        """A test imports the code by a relative path, so its writer must know where it will lie."""
        neighbour = nearest_test(snapshot, b"", near)
        if neighbour is None:
            return self.how_to_write_a_test
        first_lines = "\n".join(snapshot.source(neighbour).lines[:_FIRST_LINES_SHOWN])
        return (
            f"{self.how_to_write_a_test} The file is saved as `{path_beside(snapshot, neighbour)}`. "
            f"Import the code as `{neighbour}` does, which starts like this:\n\n```\n{first_lines}\n```"
        )


def _option_for_probe(invocation: Invocation) -> str:
    return f'--require "{invocation.probe / "patchbay_node.cjs"}"'
