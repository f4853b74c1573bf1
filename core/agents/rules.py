"""The user's rules: who the agents are, what each may do and write, and when they must end."""

import re
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from core.agents.commands import COMMANDS
from core.errors import InputError
from core.records import Record
from core.tables import column_name
from core.yaml_files import as_yaml, line_of, read_yaml

Right = Literal["deny", "ask", "allow"]
PRESETS = {
    name: Path(__file__).with_name("presets").joinpath(f"{column_name(name)}.yaml").read_text(encoding="utf-8")
    for name in ("Developer", "Developer and reviewer", "Test writer")
}
DEFAULT_RULES = PRESETS["Developer"]
_STRICTEST_FIRST: tuple[Right, ...] = ("deny", "ask", "allow")
_UNLESS_STATED: dict[str, Right] = {"merge": "ask", "push": "deny"}
_SPELLINGS = {
    spelling: right
    for right, spellings in {
        "allow": "allow allowed yes true on",
        "ask": "ask approve approval",
        "deny": "deny denied no false off",
    }.items()
    for spelling in spellings.split()
}
_GROUPS = {
    group: [name for name, command in COMMANDS.items() if group in (command.group, "all")]
    for group in ("all", *dict.fromkeys(command.group for command in COMMANDS.values()))
}


def _right(written: Any) -> str:
    if (right := _SPELLINGS.get(str(written).strip().lower())) is None:
        raise ValueError("it must be allow, ask or deny")
    return right


def _command(name: str) -> str:
    name = column_name(name).removeprefix("git_")
    if name not in COMMANDS and name not in _GROUPS:
        raise ValueError(f"there is no command “{name}”. Choose from {', '.join([*COMMANDS, *_GROUPS])}")
    return name


def _listed(written: Any) -> Any:
    return [part.strip() for part in written.split(",") if part.strip()] if isinstance(written, str) else written


def _pattern(written: str) -> str:
    pattern = "**" if written == "." else re.sub(r"^(!?)\./", r"\1/", written)
    GitIgnoreSpec.from_lines([pattern])
    return pattern


def _rights(written: Any) -> Any:
    """A plain list allows what it names."""
    names = _listed(written)
    return dict.fromkeys(map(str, names), "allow") if isinstance(names, list) else names


Rights = Annotated[
    dict[Annotated[str, AfterValidator(_command)], Annotated[Right, BeforeValidator(_right)]], BeforeValidator(_rights)
]
Paths = Annotated[tuple[Annotated[str, AfterValidator(_pattern)], ...], BeforeValidator(_listed)]


class _Section(Record):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _in_any_spelling(cls, written: Any) -> Any:
        """A key without a value is as good as absent, but where it lists what is permitted."""
        if not isinstance(written, dict):
            return written
        named = {column_name(key): value for key, value in written.items()}
        return {key: value for key, value in named.items() if value != "" or key in ("commands", "writable")}


class Agent(_Section):
    name: str = Field(pattern=r"^\w[\w -]{0,39}$")
    persona: str = ""
    model: str = ""
    """Its name at the endpoint of the settings; empty for the model named there."""
    temperature: float = Field(0, ge=0, le=2)
    priority: int = 0
    commands: Rights = {"all": "allow"}
    """What is not named here is denied to this agent."""
    writable: Paths = ("**",)


class Limits(_Section):
    steps: int = Field(50, ge=1, le=1000)
    tokens: int | None = Field(None, ge=0)
    cost: float | None = Field(None, ge=0)
    """None for the caps of the settings."""
    seconds: float = Field(300, gt=0)
    """For each `run`, `build` and `lint`. Tests have the settings' limit."""


class Rules(_Section):
    agents: tuple[Agent, ...] = Field((Agent(name="developer"),), min_length=1, max_length=20)
    scheduler: Annotated[
        Literal["round_robin", "token", "priority"],
        BeforeValidator(lambda written: column_name(str(written)).removesuffix("_based")),
    ] = "round_robin"
    turn: int = Field(1, ge=1)
    """How many answers each agent gives in a round robin."""
    commands: Rights = {}
    git: Rights = {}
    writable: Paths = ("**",)
    limits: Limits = Limits()
    build: str = ""
    lint: str = ""

    @model_validator(mode="before")
    @classmethod
    def _a_list_is_all_there_is(cls, written: Any) -> Any:
        """As for an agent, `commands: [cat, ls]` denies the rest."""
        groups = {"commands": "all", "git": "git"}
        return {
            key: {group: "deny", **_rights(value)}
            if (group := groups.get(column_name(key))) and value != "" and isinstance(_listed(value), list)
            else value
            for key, value in written.items()
        }

    @model_validator(mode="after")
    def _names_differ(self) -> Self:
        names = [agent.name.lower() for agent in self.agents]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two agents are named {twice}")
        return self

    def agent(self, name: str) -> Agent | None:
        return next((agent for agent in self.agents if agent.name.lower() == name.strip().lower()), None)

    def right(self, agent: Agent, command: str) -> Right:
        """The stricter of what all may do and what this agent may. Only its own name turns `push` on."""
        stated = [right for rights in (self.commands, self.git) if (right := _stated(rights, command))]
        if command in _UNLESS_STATED and command not in self.commands | self.git | agent.commands:
            stated.append(_UNLESS_STATED[command])
        ceiling: Right = "ask" if command == "push" else "allow"
        return min(*stated, _stated(agent.commands, command) or "deny", ceiling, key=_STRICTEST_FIRST.index)

    def offered(self, agent: Agent) -> list[str]:
        return [name for name in COMMANDS if self.right(agent, name) != "deny"]

    def may_write(self, agent: Agent, path: str) -> bool:
        return _admits(self.writable, path) and _admits(agent.writable, path)


def _stated(rights: dict[str, Right], command: str) -> Right | None:
    """A command's own name beats its group's."""
    return next((rights[name] for name in (command, COMMANDS[command].group, "all") if name in rights), None)


def _admits(patterns: tuple[str, ...], path: str) -> bool:
    """The last pattern that matches decides. Unlike in .gitignore, `!folder/` takes back all that lies in it."""
    matching = [pattern for pattern in patterns if _spec(pattern.removeprefix("!")).match_file(path)]
    return bool(matching) and not matching[-1].startswith("!")


@lru_cache(maxsize=256)
def _spec(pattern: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([pattern])


@lru_cache(maxsize=16)
def read_rules(text: str, name: str = "The rules") -> Rules:
    data = text.encode(errors="replace")
    try:
        return Rules.model_validate(read_yaml(data, name))
    except ValidationError as error:
        problem = error.errors()[0]
        place = [part for part in problem["loc"] if part != "[key]"] or ["agents"]
        key = next(part for part in reversed(place) if isinstance(part, str))
        said = problem["msg"].removeprefix("Value error, ")
        words = {
            "extra_forbidden": f"there is no setting “{key}” here",
            "missing": f"“{key}” is missing",
            "string_pattern_mismatch": "a name is up to 40 letters, digits, spaces and hyphens",
            "model_type": f"“{key}” must hold lines of the form “key: value”",
            "tuple_type": f"“{key}” must be a list",
        }.get(problem["type"], said if said.startswith(("there is", "two")) else f"{key}: {said[0].lower()}{said[1:]}")
        raise InputError(f"{name}, line {line_of(data, place)}: {words}.") from error


def with_limits(text: str, **limits: float | None) -> str:
    """The rules' text, in which those of these limits that are given replace its own."""
    if not (given := {name: value for name, value in limits.items() if value is not None}):
        return text
    content = {column_name(key): value for key, value in read_yaml(text.encode(), "The rules").items()}
    return as_yaml(content | {"limits": read_rules(text).limits.model_dump(exclude_unset=True) | given})
