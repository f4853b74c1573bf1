"""The one seam between Patchbay and any model."""

import hashlib
import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Literal, Protocol

from pydantic import Field

from core.errors import PatchbayError
from core.records import Record
from core.wording import dollars


class ModelError(PatchbayError):
    """The model cannot answer now, and asking on would not help."""


class PromptTooLong(ModelError):
    pass


class ToolsRefused(ModelError):
    """The server, or its model, takes no tools."""


class ToolCall(Record):
    id: str = ""
    name: str
    arguments: str = ""
    """JSON, if the model got it right."""


class Message(Record):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    calls: tuple[ToolCall, ...] = ()
    call: str = ""
    """The id of the call whose result this is."""

    def __str__(self) -> str:
        return "\n".join(
            [f"=== {self.role} ===", self.content, *(f"{each.name} {each.arguments}" for each in self.calls)]
        )


class Request(Record):
    stage: str
    """As in a recording: files, elements, lines, repair, reproduction or agent; or else regression or one-shot."""
    model: str
    prompt: str
    temperature: float = 0
    messages: tuple[Message, ...] = Field((), exclude=True)
    tools: tuple[dict[str, Any], ...] = Field((), exclude=True)
    """Of a chat. Its prompt holds the same as one text, to be stored, counted or pasted."""

    @classmethod
    def of_chat(
        cls, stage: str, model: str, messages: Sequence[Message], tools: Sequence[dict[str, Any]], temperature: float
    ) -> "Request":
        offered = [f"=== tools ===\n{json.dumps(tools)}"] if tools else []
        prompt = "\n\n".join([*offered, *map(str, messages), "=== assistant ==="])
        return cls(stage=stage, model=model, prompt=prompt, temperature=temperature, messages=messages, tools=tools)

    @cached_property
    def key(self) -> str:
        return hashlib.sha256(f"{self.stage}\0{self.model}\0{self.temperature}\0{self.prompt}".encode()).hexdigest()


class Usage(Record):
    prompt_tokens: int = 0
    answer_tokens: int = 0
    estimated: bool = False
    """The server reported no usage, so the tokens are counted from the length of the text."""
    cost: float | None = 0
    """In US dollars; None when unknown."""

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.answer_tokens

    def __str__(self) -> str:
        cost = "cost unknown" if self.cost is None else dollars(self.cost)
        return f"{'about ' if self.estimated else ''}{self.tokens:,} tokens, {cost}"

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            answer_tokens=self.answer_tokens + other.answer_tokens,
            estimated=self.estimated or other.estimated,
            cost=None if self.cost is None or other.cost is None else self.cost + other.cost,
        )


class Answer(Record):
    sample: int
    text: str = ""
    calls: tuple[ToolCall, ...] = ()
    usage: Usage = Usage()
    error: str = ""
    cut_off: bool = False
    notes: tuple[str, ...] = ()

    @property
    def reply(self) -> str:
        """The text without the reasoning that some models put before it."""
        opened = self.text.lstrip().startswith("<think>")
        for end in re.finditer("</think>", self.text):
            before, after = self.text[: end.start()], self.text[end.end() :]
            on_its_own_line = not before.rpartition("\n")[2].strip() and not after.partition("\n")[0].strip()
            if (opened and on_its_own_line) or (not _in_code(before) and (opened or "<think>" not in before)):
                return after.lstrip("\r\n")
        return "" if opened else self.text


class Model(Protocol):
    name: str
    context_tokens: int
    answer_tokens: int
    """The most that one answer may take."""

    def supply(self, stage: str) -> int | None:
        """How many answers a stage gets, where the model decides that and not the settings."""

    def price(self, prompt_tokens: int, answer_tokens: int) -> float | None: ...

    def complete(self, request: Request, samples: Sequence[int]) -> list[Answer]:
        """Answers to the first of these sample numbers: at least one, and perhaps not all."""


def estimate_tokens(text: str) -> int:
    """On the high side for code and English, at any tokenizer."""
    return len(text.encode()) // 3 + 1


def _in_code(before: str) -> bool:
    in_fence = len(re.findall(r"^\s*```", before, re.M)) % 2 == 1
    in_edit = before.rfind("<<<<<<< SEARCH") > before.rfind(">>>>>>> REPLACE")
    return in_fence or in_edit or (before.endswith("`") and not before.endswith("```"))


def fenced_blocks(text: str) -> list[str]:
    """The closed ones. A fence that is indented, as in a list, indents its code too."""
    found = re.findall(r"^([ \t]*+)(`{3,}+)[^\n]*\n(.*?)^[ \t]*+\2", text, re.S | re.M)
    return ["".join(line.removeprefix(indent) for line in code.splitlines(True)) for indent, _, code in found]
