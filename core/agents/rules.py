"""The user's rules say who the agents are, what each may do and write, and when the conversation must end."""

from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from core.agents.commands import COMMANDS
from core.agents.effective_rules import EffectiveRules, Right, is_same_name
from core.agents.rule_values import PathPatterns, Rights, patterns_admit, split_commas
from core.errors import InputError
from core.formats.tables import column_name
from core.formats.yaml_files import as_yaml, line_of, read_yaml
from core.records import Record


def _read_preset(title: str) -> str:
    file = Path(__file__).with_name("presets") / f"{column_name(title)}.yaml"
    return file.read_text(encoding="utf-8")


PRESETS = {title: _read_preset(title) for title in ("Developer", "Developer and reviewer", "Test writer")}
DEFAULT_RULES = PRESETS["Developer"]
_STRICTEST_FIRST: tuple[Right, ...] = ("deny", "ask", "allow")
_RIGHT_UNLESS_NAMED: dict[str, Right] = {"merge": "ask", "push": "deny"}
"""These commands have no more than this right, unless the rules name the command itself and not just its group."""
_ALWAYS_ASKED = ("push", "install")
"""No rule lets these go without asking: a push cannot be undone, and an installation has the network."""
_GROUP_OF_SECTION = {"commands": "all", "git": "git"}
"""Each of these keys of the rules is about this group of commands."""


class _Section(Record):
    """A section is one mapping in the rules' YAML. It refuses unknown keys."""

    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, written: Any) -> Any:
        """Accepts a key in any spelling, and drops a key that has no value.

        An empty `commands` or `writable` is kept, because it means that nothing is permitted.
        """
        if not isinstance(written, dict):
            return written
        normalized = {column_name(key): value for key, value in written.items()}
        return {key: value for key, value in normalized.items() if value != "" or key in ("commands", "writable")}


class Agent(_Section):
    """An Agent is one participant of a conversation, with its model and its own rights."""

    name: str = Field(pattern=r"^\w[\w -]{0,39}$")
    persona: str = ""
    model: str = ""
    """This names a model at the settings' endpoint. If it is empty, the settings' own model is used."""
    temperature: float = Field(0, ge=0, le=2)
    priority: int = 0
    commands: Rights = {"all": "allow"}
    """A command that is not named here, by itself or by a group, is denied to this agent."""
    writable: PathPatterns = ("**",)


class ConversationLimits(_Section):
    """These limits bound a conversation. Where `tokens` or `cost` is None, the cap in the settings applies."""

    steps: int = Field(50, ge=1, le=1000)
    tokens: int | None = Field(None, ge=0)
    cost: float | None = Field(None, ge=0)
    seconds: float = Field(300, gt=0)
    """Each `run`, `build` and `lint` may take this long. Tests have their limit in the settings."""


class Rules(_Section):
    """Rules hold a whole rules file. `commands`, `git` and `writable` apply to every agent, on top of its own."""

    agents: tuple[Agent, ...] = Field((Agent(name="developer"),), min_length=1, max_length=20)
    scheduler: Literal["round_robin", "token", "priority"] = "round_robin"
    turn: int = Field(1, ge=1)
    """In a round robin, each agent gives this many answers in a row."""
    commands: Rights = {}
    git: Rights = {}
    writable: PathPatterns = ("**",)
    limits: ConversationLimits = ConversationLimits()
    build: str = ""
    lint: str = ""

    @field_validator("scheduler", mode="before")
    @classmethod
    def _normalize_scheduler(cls, written: Any) -> str:
        """Accepts spellings such as "Round Robin" and "Token-Based"."""
        return column_name(str(written)).removesuffix("_based")

    @model_validator(mode="before")
    @classmethod
    def _deny_what_a_list_omits(cls, written: Any) -> Any:
        """Makes `commands: [cat, ls]` deny all other commands, as it does for an agent. The same goes for `git`."""
        sections = dict(written)
        for key, value in written.items():
            group = _GROUP_OF_SECTION.get(column_name(key))
            names = split_commas(value)
            if group and value != "" and isinstance(names, list):
                sections[key] = {group: "deny"} | {str(name): "allow" for name in names}
        return sections

    @model_validator(mode="after")
    def _check_names_differ(self) -> Self:
        names = [agent.name.lower() for agent in self.agents]
        for name in names:
            if names.count(name) > 1:
                raise ValueError(f"two agents are named {name}")
        return self

    def agent(self, name: str) -> Agent | None:
        """Returns the agent of this name, in upper or lower case."""
        return next((agent for agent in self.agents if is_same_name(agent.name, name)), None)

    def right(self, agent: Agent, command: str) -> Right:
        """Returns the agent's right to a command, which is the strictest of all the rules that apply."""
        rights: list[Right] = [_stated_right(agent.commands, command) or "deny"]
        for general_rights in (self.commands, self.git):
            if stated := _stated_right(general_rights, command):
                rights.append(stated)
        is_named = command in self.commands or command in self.git or command in agent.commands
        if command in _RIGHT_UNLESS_NAMED and not is_named:
            rights.append(_RIGHT_UNLESS_NAMED[command])
        if command in _ALWAYS_ASKED:
            rights.append("ask")
        return min(rights, key=_STRICTEST_FIRST.index)

    def offered(self, agent: Agent) -> list[str]:
        """Returns the names of the commands that the agent may give, with or without approval."""
        return [name for name in COMMANDS if self.right(agent, name) != "deny"]

    def may_write(self, agent: Agent, path: str) -> bool:
        return patterns_admit(self.writable, path) and patterns_admit(agent.writable, path)


def _stated_right(rights: dict[str, Right], command: str) -> Right | None:
    """Returns what one list of rights says of a command. Its own name beats its group, which beats `all`."""
    for name in (command, COMMANDS[command].group, "all"):
        if name in rights:
            return rights[name]
    return None


def effective_rules(rules: Rules, agent: Agent) -> EffectiveRules:
    """Returns the rules as they apply to one agent, which is all that its commands get to see of them."""
    return EffectiveRules(
        rights={name: rules.right(agent, name) for name in COMMANDS},
        may_write=partial(rules.may_write, agent),
        agent_names=[member.name for member in rules.agents],
        shell_seconds=rules.limits.seconds,
        build_command=rules.build,
        lint_command=rules.lint,
    )


@lru_cache(maxsize=16)
def read_rules(text: str, name: str = "The rules") -> Rules:
    """Parses the rules' YAML. A mistake raises an InputError that starts with `name` and gives the line."""
    data = text.encode(errors="replace")
    try:
        return Rules.model_validate(read_yaml(data, name))
    except ValidationError as error:
        problem = error.errors()[0]
        # Only the check for duplicate agents reports no place.
        place = [part for part in problem["loc"] if part != "[key]"] or ["agents"]
        innermost_key = [part for part in place if isinstance(part, str)][-1]
        explanation = _explain_mistake(problem["type"], problem["msg"], innermost_key)
        raise InputError(f"{name}, line {line_of(data, place)}: {explanation}.") from error


def _explain_mistake(error_type: str, message: str, key: str) -> str:
    """Puts one of pydantic's errors in words that suit someone who is editing the YAML."""
    match error_type:
        case "extra_forbidden":
            return f"there is no setting “{key}” here"
        case "missing":
            return f"“{key}” is missing"
        case "string_pattern_mismatch":
            return "a name is up to 40 letters, digits, spaces and hyphens"
        case "model_type":
            return f"“{key}” must hold lines of the form “key: value”"
        case "tuple_type":
            return f"“{key}” must be a list"
    message = message.removeprefix("Value error, ")
    if message.startswith(("there is", "two")):  # The messages for an unknown command and a duplicate agent.
        return message
    return f"{key}: {message[0].lower()}{message[1:]}"


def with_limits(text: str, **limits: float | None) -> str:
    """Returns the rules' text with these limits in place of its own. A limit of None changes nothing."""
    overrides = {name: value for name, value in limits.items() if value is not None}
    if not overrides:
        return text
    content = {column_name(key): value for key, value in read_yaml(text.encode(), "The rules").items()}
    own_limits = read_rules(text).limits.model_dump(exclude_unset=True)
    content["limits"] = own_limits | overrides
    return as_yaml(content)
