"""Any OpenAI-compatible server, with the ways in which real ones depart from OpenAI."""

import json
import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from core.llm import prices
from core.llm.keys import default_endpoint
from core.llm.model import (
    Answer,
    Message,
    ModelError,
    PromptTooLong,
    Request,
    ToolCall,
    ToolsRefused,
    Usage,
    estimate_tokens,
)
from core.llm.settings import ModelSettings
from core.policy import check_endpoint
from core.progress import UNWATCHED, Progress

if TYPE_CHECKING:
    from openai import APIStatusError

ATTEMPTS = 5
FIRST_PAUSE = 0.5
LONGEST_PAUSE = 120
_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long|too many tokens|maximum context", re.I)
_ADAPTED = {
    "max_tokens": "The server refused max_tokens, so max_completion_tokens is sent instead.",
    "max_completion_tokens": "The server refused every limit on an answer's length; one answer may pass the cap.",
    "temperature": "The server refused a temperature, so it uses its own.",
    "n": "The server refused several samples in one request, so each is asked for on its own.",
}


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _ToolCall(BaseModel):
    id: str | None = None
    function: _Function = _Function()

    def read(self) -> ToolCall:
        """Some servers send the arguments as an object."""
        given = self.function.arguments or ""
        arguments = given if isinstance(given, str) else json.dumps(given)
        return ToolCall(id=self.id or "", name=self.function.name or "", arguments=arguments)


class _Message(BaseModel):
    content: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Completion(BaseModel):
    """The parts of a response that matter, each of which some server leaves out."""

    choices: list[_Choice] | None = None
    usage: _Usage | None = None


class EndpointModel:
    def __init__(self, settings: ModelSettings, key: str | None, progress: Progress = UNWATCHED) -> None:
        import openai

        check_endpoint(settings.endpoint, default_endpoint())
        if key and not (key.isascii() and key.isprintable()):
            raise ModelError("The API key holds a line break or a character that is not ASCII.")
        self.name = settings.name
        self.context_tokens = prices.context_tokens(settings)
        self.answer_tokens = min(settings.answer_tokens, self.context_tokens // 2)
        self._settings, self._key, self._progress = settings, key, progress
        self._refused: set[str] = set()
        # The client's own retries would also repeat a request that failed for lack of credit.
        self._client = openai.OpenAI(
            api_key=key or "none", base_url=settings.endpoint, timeout=settings.timeout, max_retries=0
        )

    def supply(self, stage: str) -> None:
        return None

    def price(self, prompt_tokens: int, answer_tokens: int) -> float | None:
        return prices.price(self._settings, prompt_tokens, answer_tokens)

    def complete(self, request: Request, samples: Sequence[int]) -> list[Answer]:
        completion = self._post(request, len(samples))
        choices = (completion.choices or [_Choice()])[: len(samples)]
        messages = [choice.message or _Message() for choice in choices]
        calls = [tuple(call.read() for call in message.tool_calls or ()) for message in messages]
        texts = [
            (message.content or "") + "".join(call.arguments for call in own)
            for message, own in zip(messages, calls, strict=True)
        ]
        notes = [note for name, note in _ADAPTED.items() if name in self._refused]
        read = completion.usage.prompt_tokens if completion.usage else None
        sent = " ".join(message.content for message in request.messages) or request.prompt
        if read and read < (length := estimate_tokens(" ".join(sent.split()))) / 3 - 100:
            notes.append(
                f"The server read only {read:,} tokens of a prompt of about {length:,}, so it probably cut it. "
                "Enter the model's real context size in the settings."
            )
        usages = self._shares(request, texts, completion.usage)
        return [
            Answer(
                sample=sample,
                text=message.content or "",
                calls=own,
                usage=usage,
                error="" if own or (message.content or "").strip() else "The server sent an empty answer.",
                cut_off=choice.finish_reason == "length",
                notes=tuple(notes),
            )
            for sample, choice, message, own, usage in zip(samples, choices, messages, calls, usages, strict=False)
        ]

    def _shares(self, request: Request, texts: list[str], reported: _Usage | None) -> list[Usage]:
        """One response's usage, spread over its answers so that the parts add up to it."""
        if reported and reported.prompt_tokens and reported.completion_tokens is not None:
            prompt, answer = reported.prompt_tokens, reported.completion_tokens
            cost, estimated = self.price(prompt, answer), False
        else:
            prompt, answer = estimate_tokens(request.prompt), sum(map(estimate_tokens, texts))
            cost, estimated = None, True
        parts = len(texts)
        return [
            Usage(
                prompt_tokens=(prompt + part) // parts,
                answer_tokens=(answer + part) // parts,
                estimated=estimated,
                cost=None if cost is None else cost / parts,
            )
            for part in range(parts)
        ]

    def _post(self, request: Request, wanted: int) -> _Completion:
        import openai

        failures = 0
        messages = [_as_sent(each) for each in request.messages or [Message(role="user", content=request.prompt)]]
        tools: dict[str, Any] = {"tools": request.tools} if request.tools else {}
        while True:
            options, pause = self._options(request, wanted), FIRST_PAUSE * 2**failures
            try:
                response = self._client.chat.completions.with_raw_response.create(
                    model=self.name, messages=messages, **options, **tools
                )
                return _Completion.model_validate_json(response.content)
            except ValidationError as error:
                raise self._error("did not answer as an OpenAI-compatible server does") from error
            except openai.APITimeoutError as error:
                raise self._error(f"did not answer within {self._settings.timeout:g} seconds") from error
            except openai.APIConnectionError:
                problem = "cannot be reached"
            except openai.APIStatusError as error:
                if tools and _refuses_tools(error):
                    raise ToolsRefused(str(self._error("takes no tools"))) from None
                if self._adapt(error, options):
                    continue
                problem = self._passing_problem(error)
                asked = error.response.headers.get("retry-after", "")
                pause = float(asked) if re.fullmatch(r"\d+(\.\d+)?", asked) else pause
            failures += 1
            if failures == ATTEMPTS or pause > LONGEST_PAUSE:
                raise self._error(problem)
            until = time.monotonic() + pause
            while time.monotonic() < until:
                self._progress.check()
                time.sleep(0.05)

    def _options(self, request: Request, wanted: int) -> dict[str, Any]:
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        options = {limit: self.answer_tokens, "temperature": request.temperature} | (
            {"n": wanted} if wanted > 1 else {}
        )
        return {name: value for name, value in options.items() if name not in self._refused}

    def _adapt(self, error: "APIStatusError", sent: dict[str, Any]) -> bool:
        """Give up the one option that the server objects to. Servers word a refused `n` in too many ways to list."""
        if error.status_code not in (400, 422, 500) or _TOO_LONG.search(error.response.text):
            return False
        named = [name for name in sent if name in error.response.text and name != "n"]
        refused = named[:1] or [name for name in sent if name == "n"]
        self._refused.update(refused)
        return bool(refused)

    def _passing_problem(self, error: "APIStatusError") -> str:
        """The words for an error that a retry may mend. Any other is raised."""
        said = error.body.get("message") if isinstance(error.body, dict) else None
        problem = f"answered {error.status_code}: {said or error.message}"
        if error.status_code == 413 or (error.status_code != 429 and _TOO_LONG.search(error.response.text)):
            raise PromptTooLong(str(self._error(problem))) from None
        if error.status_code in (401, 403):
            raise self._error("refused the API key" if self._key else "needs an API key") from None
        if "insufficient_quota" in error.response.text:
            raise self._error("says that the account is out of credit (insufficient_quota)") from None
        if error.status_code < 500 and error.status_code not in (408, 409, 429):
            raise self._error(problem) from None
        return problem

    def _error(self, problem: str) -> ModelError:
        problem = problem.replace(self._key, "[key]") if self._key else problem
        return ModelError(f"{self._settings.endpoint} {' '.join(problem.split())[:400].rstrip('.')}.")


def _as_sent(message: Message) -> Any:
    calls = [
        {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
        for call in message.calls
    ]
    more = {"tool_calls": calls} if calls else {"tool_call_id": message.call} if message.call else {}
    return {"role": message.role, "content": message.content} | more


def _refuses_tools(error: "APIStatusError") -> bool:
    """Ollama and vLLM answer 400, OpenRouter 404, and llama.cpp 500."""
    said = error.response.text
    return error.status_code in (400, 404, 422, 500, 501) and "tool" in said.lower() and not _TOO_LONG.search(said)
