"""This module decides which of an issue's commands can run here, and finds the files that they read."""

import posixpath
import re
from dataclasses import replace
from itertools import pairwise

from core.errors import InputError
from core.issue_examples.blocks import Block
from core.issue_examples.example import Step
from core.issue_examples.shell.input_files import block_for_file, files_in, is_file_name
from core.issue_examples.shell.programs import Programs, words_of
from core.issue_examples.shell.sessions import ShownCommand, commands_in
from core.issue_examples.shell.splitting import split_shell
from core.issue_examples.stated_results import introduces_expected, introduces_output, speaks_of_a_wish
from core.issue_examples.tracebacks import error_in, is_traceback

MAX_CLAIM_CHARACTERS = 1400

_PREPARE_OR_SHOW = frozenset(
    ("cd", "mkdir", "touch", "echo", "printf", "cat", "cp", "mv", "rm", "ln", "chmod", "export", "unset", "ls")
) | {"grep", "head", "tail", "sed", "diff", "wc", "sort", "tee", "true"}
"""Any other program, such as `pip` or `git`, would install or fetch something, or is not here."""
_OUTPUT_OPTIONS = re.compile(r">+|-o|--?[\w-]*(out|xml|report|log)[\w-]*")
"""The word after one of these names a file that the command writes."""


class ShellScript:
    """A ShellScript collects the commands that can run here, and their files."""

    def __init__(self, programs: Programs, other_blocks: list[Block]) -> None:
        self.steps: list[Step] = []
        self.calls: list[list[str]] = []
        self.left_out: list[str] = []
        self.is_implied = False
        self.files = {name: text for block in reversed(other_blocks) for name, text in files_in(block).items()}
        self.unused_blocks = [block for block in other_blocks if not files_in(block)]
        self._programs = programs
        self._folder = ""
        self._made_paths: set[str] = set()
        self._ends_with_call = False

    def add_block(self, block: Block) -> None:
        commands = commands_in(block, self._programs)
        is_wish = speaks_of_a_wish(block.lead_in) or speaks_of_a_wish(block.heading)
        follows_call, self._ends_with_call = self._ends_with_call, False
        for command in commands:
            if is_wish and self.calls:
                self._add_expected(command, block)
            else:
                self.add_command(ShownCommand(command.code) if is_wish else command)
        is_output = follows_call and block in self.unused_blocks and not is_wish
        if is_output and (not block.before or introduces_output(block.lead_in)):
            self.steps[-1] = replace(self.steps[-1], reported=self.steps[-1].reported or _claim_in(block.text))

    def _add_expected(self, command: ShownCommand, block: Block) -> None:
        """Only a whole session under words such as "Expected:" states a result. A bare block is often an excerpt."""
        same = [position for position, step in enumerate(self.steps) if step.code == command.code]
        is_whole = "..." not in command.output and _claim_in(command.output) == command.output
        if len(same) == 1 and is_whole and introduces_expected(block.lead_in):
            step = self.steps[same[0]]
            if step.reported and step.reported != command.output:
                self.steps[same[0]] = replace(step, expected=command.output)

    def add_implied(self, command: str) -> None:
        self.is_implied = True
        self.steps.append(Step(command))
        self.calls.append(words_of(command)[0])

    def add_command(self, command: ShownCommand) -> None:
        parts = words_of(command.code)
        self._ends_with_call = False
        if (
            len(parts) == 1
            and len(parts[0]) == 2
            and parts[0][0] == "cat"
            and self._takes_as_file(parts[0][1], command)
        ):
            return
        calls = [words for words in parts if self._programs.is_called_by(words)]
        is_harmless = all(words in calls or words[0] in _PREPARE_OR_SHOW for words in parts)
        is_allowed = is_harmless and (parts or re.fullmatch(r"\w+=\S*", command.code)) and _is_valid(command.code)
        if not is_allowed or not all(self._has_inputs(words, is_call=words in calls) for words in parts):
            self.left_out.append(f"`{command.code.splitlines()[0][:60]}`")
            return
        is_repeated = bool(calls and self.steps) and self.steps[-1].code == command.code
        if not is_repeated:
            self.steps.append(Step(command.code, _claim_in(command.output) if calls else ""))
        self.calls += calls
        self._ends_with_call = bool(calls)

    def _takes_as_file(self, name: str, command: ShownCommand) -> bool:
        """`$ cat a.py` shows an input, unless an earlier command may have written that file."""
        path = self._path_of(name)
        is_input = not self.calls or name.endswith((".py", ".js", ".ts", ".ini", ".toml", ".cfg"))
        if not command.output or not is_input or path in self._made_paths or not is_file_name(path):
            return False
        if path in self.files and self.calls:  # The reporter has edited the file between two calls.
            self.steps.append(Step(f"cat > {name} <<'END_OF_FILE'\n{command.output}\nEND_OF_FILE"))
        else:
            self.files[path] = command.output + "\n"
        return True

    def _has_inputs(self, words: list[str], is_call: bool) -> bool:
        """Notes what a command makes. For a file that a call reads, it looks for the block that shows it."""
        if words[0] == "cd":
            folder = self._path_of(words[-1])
            if len(words) != 2 or not (folder == "." or self._exists(folder)):
                return False
            self._folder = folder
            return True
        for previous, word in pairwise(words):
            name = word.partition("::")[0].rpartition("=")[2].lstrip("<>")
            is_written = word.startswith(">") or _OUTPUT_OPTIONS.fullmatch(
                word.partition("=")[0] if "=" in word else previous
            )
            if is_written or words[0] in ("mkdir", "touch", "cp", "mv", "tee", "ln"):
                self._made_paths.add(self._path_of(name))
            elif is_call and not self._finds(name):
                return False
        return True

    def _finds(self, name: str) -> bool:
        path = self._path_of(name)
        if self._exists(path) or path == ".":
            return True
        if not is_file_name(path):
            return not name.endswith("/") and not is_file_name(posixpath.basename(name))
        if posixpath.basename(path) in self.files:
            self.files[path] = self.files.pop(posixpath.basename(path))
        elif block := block_for_file(path, self.unused_blocks):
            self.files[path] = block.text + "\n"
            self.unused_blocks.remove(block)
        return path in self.files

    def _exists(self, path: str) -> bool:
        return any(f"{known}/".startswith(f"{path}/") for known in (*self.files, *self._made_paths))

    def _path_of(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, name))

    def mentions_project(self) -> bool:
        text = "\n".join([*self.files.values(), *(step.code for step in self.steps)])
        imported = set(re.findall(r"\b(?:import|from) (\w+)", text))
        return bool(imported & self._programs.modules) or (self._programs.is_javascript and "node " in text)


def _is_valid(code: str) -> bool:
    try:
        return bool(split_shell(code + "\n"))
    except InputError:
        return False


def _claim_in(output: str) -> str:
    """Of a traceback only the error counts, and of a long output its first lines."""
    if is_traceback(output) and error_in(output):
        return error_in(output)
    return output if len(output) <= MAX_CLAIM_CHARACTERS else output[:MAX_CLAIM_CHARACTERS].rpartition("\n")[0]
