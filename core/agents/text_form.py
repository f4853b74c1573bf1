"""This module converts between commands and their text form, such as `/cat a.py 3-7`."""

import json
import re
import shlex

from core.agents.commands import COMMANDS
from core.agents.steps import CommandCall
from core.agents.text_parser import BARE_COMMAND, SLASH_COMMAND, parse_text
from core.agents.tool_calls import find_json_calls

_START_OF_JSON = re.compile(r'<tool_call>|```|\{\s*"')
"""This matches where the prose ends in an answer that has tool calls typed into it."""


def read_commands(text: str) -> tuple[str, list[CommandCall]]:
    """Returns the prose and the commands of a model's answer.

    Models are taught slash commands. If there is none, this looks for JSON, and then for commands without the slash.
    """
    prose, calls = parse_text(text, SLASH_COMMAND)
    if calls:
        return prose, calls
    if json_calls := find_json_calls(text):
        return _START_OF_JSON.split(text)[0].strip(), json_calls
    return parse_text(text, BARE_COMMAND)


def call_as_text(call: CommandCall) -> str:
    """Returns a call in the text form, which `read_commands` reads back."""
    command = COMMANDS.get(call.name)
    arguments = {name: str(value) for name, value in call.arguments.items() if value is not None}
    if command is None or any(name not in command.model_fields for name in arguments):
        arguments_json = json.dumps(call.arguments, ensure_ascii=False) if call.arguments else ""
        return f"/{call.name} {arguments_json}".strip()

    words = [f"/{call.name}"]
    if arguments.get("to"):
        words.append(f"to={shlex.quote(arguments['to'])}")
    words += [shlex.quote(arguments[name]) for name in command.word_arguments if arguments.get(name)]
    if "end_line" in arguments:
        words.append(f"{arguments.get('start_line', 1)}-{arguments['end_line']}")
    elif arguments.get("start_line"):
        words.append(arguments["start_line"])

    blocks = [arguments[name] for name in command.block_arguments if name in arguments]
    rest_of_line = arguments.get(command.line_argument, "")
    if "\n" in rest_of_line:
        blocks = [rest_of_line]
    elif rest_of_line:
        words.append(rest_of_line)
    return "\n".join([" ".join(words), *map(fenced, blocks)])


def fenced(text: str) -> str:
    """Returns the text in a Markdown block, whose fence is longer than any run of backticks within it."""
    longest_run = max((len(run) for run in re.findall("`+", text)), default=0)
    fence = "`" * max(3, longest_run + 1)
    if text and not text.endswith("\n"):
        text += "\n"
    return f"{fence}\n{text}{fence}"
