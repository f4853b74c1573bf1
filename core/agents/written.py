"""Commands in a model's answer: as tool calls, or written as text with prose around them."""

import json
import re
import shlex
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import Any

from core.agents.commands import COMMANDS
from core.agents.steps import Call
from core.errors import InputError
from core.llm.model import ToolCall
from core.records import storable

MAX_CALLS = 20
_FENCE = re.compile(r"(\s*)(`{3,}|~{3,})\s*([^`]*)")
_SLASHED = re.compile(r"\s{0,3}(?:[-*] |\d+\. )?(`|\*\*|)/(?:git[ _-])?(?P<name>[A-Za-z_]+)(?P<rest>\s.*?|)\1\s*")
_BARE = re.compile(rf"(?P<name>{'|'.join(COMMANDS)})(?P<rest> [\w/.:-]*\w[./][\w/.:-]*\w(?: [\d-]+)?|)\s*")
_JSON_CALL = re.compile(r'\{\s*"(name|arguments)"\s*:')
_RANGE = re.compile(r"\[?(\d{1,9})(?:[-–:,](\d{1,9}))?\]?")


def from_tool_call(call: ToolCall, fallback_id: str = "") -> Call:
    name = call.name.strip().lower().removeprefix("git_")
    try:
        # Lone surrogates, which JSON can spell, cannot be stored.
        arguments = json.loads(
            json.dumps(json.loads(call.arguments or "{}"), ensure_ascii=False).encode(errors="replace")
        )
    except (ValueError, RecursionError):
        arguments = None
    if not isinstance(arguments, dict) or any(isinstance(value, list | dict) for value in arguments.values()):
        problem = "Its arguments are not one whole JSON object of texts and numbers."
        return Call(name=name, id=call.id or fallback_id, problem=problem)
    return Call(name=name, arguments=arguments, id=call.id or fallback_id)


def read_commands(text: str) -> tuple[str, list[Call]]:
    """The prose and the commands. Failing the form that models are taught, those that they fall back on."""
    prose, calls = _read_lines(text, _SLASHED)
    if not calls and (calls := list(_json_calls(text))):
        return re.split(r"<tool_call>|```|\{\s*\"", text)[0].strip(), calls
    return (prose, calls) if calls else _read_lines(text, _BARE)


def as_text(call: Call) -> str:
    """As `read_commands` reads it."""
    command, given = (
        COMMANDS.get(call.name),
        {name: str(value) for name, value in call.arguments.items() if value is not None},
    )
    if command is None or not given.keys() <= command.model_fields.keys():
        return f"/{call.name} {json.dumps(call.arguments, ensure_ascii=False) if call.arguments else ''}".strip()
    words = [f"to={shlex.quote(given['to'])}"] if given.get("to") else []
    words += [shlex.quote(given[name]) for name in command.words if given.get(name)]
    words += [f"{given.get('start_line', 1)}-{given['end_line']}"] if "end_line" in given else []
    words += [given["start_line"]] if "start_line" in given and "end_line" not in given else []
    rest, blocks = given.get(command.rest, ""), [given[name] for name in command.blocks if name in given]
    words, blocks = (words, [rest]) if "\n" in rest else ([*words, rest], blocks)
    return "\n".join([" ".join(filter(None, [f"/{call.name}", *words])), *map(fenced, blocks)])


def fenced(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}{'' if text.endswith(chr(10)) or not text else chr(10)}{fence}"


def _json_calls(text: str) -> Iterator[Call]:
    at = 0
    for start in islice(_JSON_CALL.finditer(text), 10 * MAX_CALLS):
        try:
            value, at = json.JSONDecoder().raw_decode(text, start.start()) if start.start() >= at else ({}, at)
        except (ValueError, RecursionError):
            continue
        given = value.get("arguments", value.get("parameters"))
        if isinstance(value.get("name"), str) and given is not None:
            arguments = given if isinstance(given, str) else json.dumps(given)
            yield from_tool_call(ToolCall(name=storable(value["name"]), arguments=arguments))


def _read_lines(text: str, pattern: re.Pattern[str]) -> tuple[str, list[Call]]:
    lines, prose, calls = deque(re.split(r"\r?\n", text)), list[str](), list[Call]()
    around = ""  # The fence that is open around the command itself.
    while lines and len(calls) <= MAX_CALLS:
        line = lines.popleft()
        if (found := pattern.fullmatch(line)) is None:
            if fence := _FENCE.fullmatch(line):
                around = "" if around else fence[2]
            prose.append(line)
            continue
        name, arguments, problem = found["name"].lower(), dict[str, Any](), ""
        if command := COMMANDS.get(name):
            try:
                arguments = _arguments(name, found["rest"].strip())
                below = command.blocks or ((command.rest,) if _continues(lines, name, arguments, around) else ())
                for block in (block for block in below if block not in arguments):
                    arguments[block], around = _block(lines, around)
                if command.group == "talking" and not around and (more := _paragraphs(lines, pattern)):
                    arguments[command.rest] = f"{arguments.get(command.rest, '')}\n{more}".strip()
            except InputError as error:
                problem = str(error)
        calls.append(Call(name=name, arguments=arguments, problem=problem))
    return re.sub(r"(?m)^(`{3,})\w*\n\s*\1$", "", "\n".join(prose)).strip().strip("`").strip(), calls


def _continues(lines: deque[str], name: str, arguments: dict[str, Any], around: str) -> bool:
    """Whether the text that belongs on a command's line comes in a block below it."""
    rest = COMMANDS[name].rest
    return bool(rest and rest not in arguments and not around and lines and _FENCE.fullmatch(lines[0]))


def _paragraphs(lines: deque[str], pattern: re.Pattern[str]) -> str:
    """A message goes on until the next command."""
    taken = []
    while lines and not pattern.fullmatch(lines[0]):
        taken.append(lines.popleft())
    return "\n".join(taken).rstrip()


def _arguments(name: str, written: str) -> dict[str, Any]:
    command = COMMANDS[name]
    if written.startswith('{"') and not (call := from_tool_call(ToolCall(name=name, arguments=written))).problem:
        return dict(call.arguments)
    if command.rest:
        to = re.match(r"""\[?to=(?:["']([^"']+)["']|([\w-]+))\]?:?\s*""", written) if name == "talk" else None
        text = written[to.end() :] if to else written
        text = text[1:-1] if re.fullmatch(r'"[^"]*"|`[^`]*`', text) else text
        return ({"to": to[1] or to[2]} if to else {}) | ({command.rest: text} if text else {})
    lexer = shlex.shlex(written, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape, lexer.quotes = True, "", "", "'\"`"
    try:
        words = list(lexer)
    except ValueError as error:
        raise InputError("A quote is not closed.") from error
    named = {
        key: value
        for key, equals, value in (word.partition("=") for word in words)
        if equals and key in command.model_fields
    }
    words = [word for word in words if "=" not in word or word.partition("=")[0] not in named]
    if "start_line" in command.model_fields and len(words) > 1 and (span := _RANGE.fullmatch("-".join(words[1:]))):
        words, named = words[:1], named | {"start_line": span[1]} | ({"end_line": span[2]} if span[2] else {})
    places = [word for word in command.words if word not in named]
    if len(words) > len(places):
        raise InputError("It has too many arguments. Put one that holds a space in quotes.")
    needed = [word for word in places if command.model_fields[word].is_required()]
    return named | dict(zip(needed if len(words) == len(needed) else places, words, strict=False))


def _block(lines: deque[str], around: str) -> tuple[str, str]:
    """The next fenced block, and the fence that is still open around the commands after it."""
    if around and lines and not _FENCE.fullmatch(lines[0]):
        return _until_closed(lines, around, ""), ""
    ahead = list(islice(lines, 8))
    fences = [place for place, line in enumerate(ahead) if _FENCE.fullmatch(line)]
    if (
        around
        and len(fences) > 1
        and ahead[fences[0]].strip() == around
        and not "".join(ahead[fences[0] + 1 : fences[1]]).strip()
    ):
        around, fences = "", fences[1:]
    if not fences or any(_SLASHED.fullmatch(line) for line in ahead[: fences[0]]):
        raise InputError("A fenced block must follow it.")
    opener = [_FENCE.fullmatch(lines.popleft()) for _ in range(fences[0] + 1)][-1]
    assert opener
    return _until_closed(lines, opener[2], opener[1]), around


def _until_closed(lines: deque[str], opened: str, indent: str) -> str:
    """A fence of the same length that names a language opens a block within, as in a README."""
    taken, depth = list[str](), 1
    while lines:
        line = lines.popleft()
        if (fence := _FENCE.fullmatch(line)) and fence[2].startswith(opened):
            depth += 1 if fence[3].strip() else -1
            if depth == 0:
                return "".join(taken)
        taken.append(line.removeprefix(indent) + "\n")
    raise InputError("Its block is not closed, so it may be cut off.")
