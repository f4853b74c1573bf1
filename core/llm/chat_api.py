"""Describes the JSON of the chat completions API. Every field of a response is optional, since some server omits it."""

import json
from typing import Any

from pydantic import BaseModel

from core.llm.model import Message, ToolCall


class ApiFunction(BaseModel):
    name: str | None = None
    arguments: Any = None


class ApiToolCall(BaseModel):
    id: str | None = None
    function: ApiFunction = ApiFunction()

    def as_tool_call(self) -> ToolCall:
        arguments = self.function.arguments or ""
        if not isinstance(arguments, str):  # Some servers send the arguments as an object.
            arguments = json.dumps(arguments)
        return ToolCall(id=self.id or "", name=self.function.name or "", arguments=arguments)


class ApiMessage(BaseModel):
    content: str | None = None
    tool_calls: list[ApiToolCall] | None = None


class ApiChoice(BaseModel):
    """An ApiChoice is one of the answers in a response."""

    message: ApiMessage | None = None
    finish_reason: str | None = None

    def text(self) -> str:
        if self.message is None:
            return ""
        return self.message.content or ""

    def tool_calls(self) -> tuple[ToolCall, ...]:
        if self.message is None:
            return ()
        return tuple(call.as_tool_call() for call in self.message.tool_calls or ())


class ApiUsage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class ApiCompletion(BaseModel):
    """An ApiCompletion holds the parts of a response that Patchbay reads."""

    choices: list[ApiChoice] | None = None
    usage: ApiUsage | None = None


def message_as_json(message: Message) -> Any:
    """Returns a message in the form in which a request sends it."""
    sent: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.calls:
        sent["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.calls
        ]
    elif message.call:
        sent["tool_call_id"] = message.call
    return sent
