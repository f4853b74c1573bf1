"""What shell commands do."""

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache

from core.trajectories.effects import Effect
from core.trajectories.scripts import patch_effects
from core.trajectories.shell import Command, commands_in

MAX_NESTING = 3
_WRAPPERS = {"sudo", "env", "time", "timeout", "nohup", "nice", "xargs", "exec", "xvfb-run", "npx", "stdbuf", "command"}
_LAUNCHERS = {"uv", "poetry", "pipenv", "conda", "hatch", "pdm", "coverage", "bundle"}
_VIEWERS = {"cat", "nl", "head", "tail", "less", "more", "sed", "awk", "wc", "bat", "od", "xxd", "hexdump", "jq", "cut"}
_SEARCHERS = {"grep", "egrep", "fgrep", "rg", "ag", "ack"}
_LISTERS = {"ls", "tree", "find", "fd", "pwd", "du", "stat", "file", "which", "realpath", "locate", "type", "readlink"}
_TESTERS = {
    "pytest",
    "py.test",
    "unittest",
    "tox",
    "nox",
    "nose",
    "nosetests",
    "doctest",
    "jest",
    "mocha",
    "vitest",
    "rspec",
    "phpunit",
    "ctest",
}
_CHECKERS = {
    "mypy",
    "ruff",
    "flake8",
    "pyflakes",
    "py_compile",
    "compileall",
    "eslint",
    "tsc",
    "black",
    "isort",
    "diff",
    "cmp",
}
_BUILDERS = {"npm", "yarn", "pnpm", "go", "cargo", "make", "mvn", "gradle", "gradlew", "dotnet"}
_CHORES = {
    "rm",
    "rmdir",
    "mkdir",
    "chmod",
    "chown",
    "ln",
    "kill",
    "pkill",
    "rsync",
    "submit",
    "apt",
    "apt-get",
    "pip",
    "pip3",
    "touch",
}
_NOTHING = {
    "echo",
    "printf",
    "true",
    "false",
    "set",
    "source",
    ".",
    "export",
    "sleep",
    "exit",
    ":",
    "[",
    "test",
    "sort",
    "uniq",
    "tr",
    "popd",
    "clear",
}
_GIT = {
    "diff": "review",
    "status": "review",
    "log": "list",
    "show": "list",
    "blame": "list",
    "ls-files": "list",
    "branch": "list",
    "rev-parse": "list",
    "tag": "list",
    "describe": "list",
}
_TAKE_A_VALUE = {
    "-A",
    "-B",
    "-C",
    "-m",
    "-e",
    "-g",
    "-t",
    "--include",
    "--exclude",
    "--exclude-dir",
    "--type",
    "--glob",
}
_TEST_SCRIPT = re.compile(r"(^|/)(run_?tests?(\.\w+)?|bin/(doc)?test)$")
_SUBMITS = re.compile(r"COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT|MINI_SWE_AGENT_FINAL_OUTPUT")


@lru_cache(maxsize=4096)
def shell_effects(script: str, nesting: int = 0) -> tuple[Effect, ...]:
    """A `cd` comes out as a chore on its folder, so that the run's root can be told."""
    effects, folder, handed = list[Effect](), "", ""
    for command in commands_in(script):
        words = _unwrapped(command.words)
        stdin = command.stdin or handed * command.piped
        handed = " ".join(_operands(words[1:])) if words[:1] in (("echo",), ("printf",)) else stdin
        found = [*_effects(words, command, stdin, nesting)] if words else []
        found += [Effect("edit" if appends else "create", path, handed) for path, appends in command.writes]
        if command.piped and effects and effects[-1].kind == "read" and (lines := _lines_shown(words)):
            effects[-1] = effects[-1]._replace(lines=_within(effects[-1].lines, lines))
        effects += [each._replace(path=posixpath.join(folder, each.path)) if each.path else each for each in found]
        if words[:1] in (("cd",), ("pushd",)) and len(words) > 1:
            effects.append(Effect("chore", folder := posixpath.join(folder, words[-1]), "cd"))
    if _SUBMITS.search(script):  # Its `git diff` hands the work in, and reviews nothing.
        return (Effect("chore", text="submit"), *(each for each in effects if each.kind not in ("review", "chore")))
    return tuple(effects)


def _effects(words: Sequence[str], command: Command, stdin: str, nesting: int) -> Iterator[Effect]:
    name, arguments = posixpath.basename(words[0]), words[1:]
    operands = _operands(arguments)
    if (
        name in ("bash", "sh", "zsh")
        and nesting < MAX_NESTING
        and (stdin or any(re.fullmatch(r"-\w*c", each) for each in arguments))
    ):
        yield from shell_effects(operands[0] if operands else stdin, nesting + 1)
    elif re.fullmatch(r"i?python[\d.]*|pypy3?", name):
        yield from _python(arguments, command, stdin, nesting)
    elif name == "git":
        yield from _git(arguments, command, stdin)
    elif name in ("patch", "apply_patch", "applypatch"):
        yield from _applying(stdin or "\n".join(operands), command.reads or "".join(operands[-1:]))
    elif name in ("sed", "perl", "ruby") and any(re.match(r"-[A-Za-z0-9]*i|--in-place", each) for each in arguments):
        given = [each for each in _operands(arguments, ("-e", "-pe", "-f")) if each]
        files = given if {"-e", "-pe", "-f"} & {*arguments} else given[1:]
        yield from (
            Effect("edit", path, "\n".join(each for each in arguments if each not in files)) for path in files or [""]
        )
    elif name in ("ed", "ex", "tee"):
        yield from (
            Effect("edit" if name != "tee" or "-a" in arguments else "create", path, stdin) for path in operands
        )
    elif name in ("mv", "cp") and len(operands) == 2:
        yield (Effect("create", operands[1]) if "." in posixpath.basename(operands[1]) else Effect("chore"))
    elif name in _SEARCHERS:
        yield from _searching(arguments, piped=command.piped and command.words[0] != "xargs")
    elif name in _VIEWERS:
        files = _operands(arguments, ("-n", "-c") * (name in ("head", "tail")))[name in ("sed", "awk", "jq", "cut") :]
        yield from (Effect("read", path, lines=_lines_shown(words)) for path in files if path != "-")
    elif name in _LISTERS:
        yield Effect("list", operands[0] if operands else "")
    elif (
        name in _TESTERS
        or _TEST_SCRIPT.search(words[0])
        or (name in (*_BUILDERS, "manage.py", "setup.py", "django") and {"test", "check"} & {*operands})
    ):
        yield Effect(
            "test",
            next((each for each in operands if "/" in each or "." in each or "test" in each[1:]), "").partition("::")[
                0
            ],
        )
    elif name in _CHECKERS:
        yield Effect("review", "".join(operands[-1:]))
    elif name in _CHORES or "install" in operands[:1]:
        yield Effect("list") if {"list", "show", "freeze"} & {*operands[:1]} else Effect("chore")
    elif name in ("bash", "sh", "node", "ruby", "perl"):
        yield Effect("run", "".join(operands[:1]) if "-e" not in arguments else "")
    elif name not in (*_NOTHING, "cd", "pushd", "mv", "cp"):
        yield Effect("run", words[0] if "/" in words[0] else "")


def _python(arguments: Sequence[str], command: Command, stdin: str, nesting: int) -> Iterator[Effect]:
    for place, argument in enumerate(arguments):
        rest = arguments[place + 1 :]
        if argument == "-c":
            yield Effect("run", text="".join(rest[:1]))
        elif argument == "-m" and rest and nesting < MAX_NESTING:
            yield from _effects(_unwrapped(rest) or rest, command, stdin, nesting + 1)
        elif _TEST_SCRIPT.search(argument) or (argument.endswith(("manage.py", "setup.py")) and "test" in rest):
            yield from _effects(["pytest", *(each for each in rest if each != "test")], command, stdin, nesting)
        elif not argument.startswith("-") and arguments[place - 1 : place] not in (("-W",), ("-X",)):
            yield Effect("run", argument)
        elif argument != "-":
            continue
        else:
            break
        return
    yield Effect("run" if stdin else "list", text=stdin)


def _git(arguments: Sequence[str], command: Command, stdin: str) -> Iterator[Effect]:
    verb, *operands = _operands(arguments, ("-C", "-c")) or [""]
    if verb in ("apply", "am"):
        yield from (
            [Effect("review")] if "--check" in arguments else _applying(stdin, command.reads or "".join(operands[-1:]))
        )
    elif verb == "grep":
        yield from _searching(arguments[arguments.index("grep") + 1 :], piped=False)
    else:
        yield Effect("review") if _GIT.get(verb) == "review" else Effect("list") if verb in _GIT else Effect("chore")


def _applying(patch: str, file: str) -> list[Effect]:
    return patch_effects(patch) or [Effect("apply", file if "\n" not in file else "")]


def _searching(arguments: Sequence[str], *, piped: bool) -> Iterator[Effect]:
    """In a pipe it only filters."""
    operands = _operands(arguments, _TAKE_A_VALUE)
    pattern, *paths = (
        [*arguments[arguments.index("-e") + 1 :][:1], *operands] or [""] if "-e" in arguments else operands or [""]
    )
    if paths or not piped:
        yield from (Effect("search", path, pattern) for path in paths or [""])


def _lines_shown(words: Sequence[str]) -> tuple[int, int] | None:
    """The last line is 0 for the file's end."""
    given = " ".join(words[1:])
    if words[:1] == ("sed",) and (span := re.search(r"(\d{1,9}),(\d{1,9})p", given)):
        return int(span[1]), int(span[2])
    if words[:1] == ("head",) and (number := re.search(r"(?:^| )-(?:n ?)?(\d{1,9})\b", given)):
        return 1, int(number[1])
    if words[:1] == ("tail",) and (number := re.search(r"\+(\d{1,9})\b", given)):
        return int(number[1]), 0
    return (0, 0) if words[:1] in (("sed",), ("awk",), ("head",), ("tail",), ("grep",), ("wc",)) else None


def _within(outer: tuple[int, int] | None, inner: tuple[int, int]) -> tuple[int, int]:
    """A first line of 0 stands for a part that cannot be told."""
    if outer is None or not inner[0]:
        return inner
    return (outer[0] + inner[0] - 1, outer[0] + inner[1] - 1 if inner[1] else outer[1]) if outer[0] else outer


def _unwrapped(words: Sequence[str]) -> tuple[str, ...]:
    """Without `timeout 60`, `uv run` and the like."""
    at = 0
    while at < len(words) and (
        words[at] in _WRAPPERS or (words[at] in _LAUNCHERS and words[at + 1 : at + 2] in (("run",), ("exec",)))
    ):
        at += 1 + (words[at] in _LAUNCHERS)
        while at < len(words) and re.fullmatch(r"-.*|\d+[smh]?|\w+=.*|\{\}", words[at], re.S):
            at += 1 + (words[at] in ("-n", "--name"))
    return tuple(words[at:])


def _operands(arguments: Sequence[str], valued: Collection[str] = ()) -> list[str]:
    """What is neither an option nor the value of one of the `valued` options."""
    before = ["", *arguments]
    return [
        each
        for each, option in zip(arguments, before, strict=False)
        if not each.startswith("-") and option not in valued
    ]
