"""Asks any OpenAI-compatible server, and copes with the ways in which real ones differ from OpenAI's."""

import re
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError

from core.llm import prices
from core.llm.chat_api import ApiChoice, ApiCompletion, ApiUsage, message_as_json
from core.llm.keys import default_endpoint
from core.llm.model import Answer, Message, ModelError, PromptTooLong, Request, ToolsRefused, Usage, estimate_tokens
from core.llm.settings import ModelSettings
from core.progress import UNWATCHED, Progress
from core.server.policy import check_endpoint

if TYPE_CHECKING:
    from openai import APIStatusError

MAX_ATTEMPTS = 5
FIRST_PAUSE_SECONDS = 0.5
MAX_PAUSE_SECONDS = 120

_TOO_LONG = re.compile(r"context.(length|size|window)|prompt is too long|too many tokens|maximum context", re.I)
_SECONDS = re.compile(r"\d+(\.\d+)?")
_NOTES_BY_REFUSED_OPTION = {
    "max_tokens": "The server refused max_tokens, so max_completion_tokens is sent instead.",
    "max_completion_tokens": "The server refused every limit on an answer's length; one answer may pass the cap.",
    "temperature": "The server refused a temperature, so it uses its own.",
    "n": "The server refused several samples in one request, so each is asked for on its own.",
}


class EndpointModel:
    """An EndpointModel is a `Model` behind a chat completions API.

    It retries temporary errors, and stops sending any option that the server refuses.
    """

    def __init__(self, settings: ModelSettings, key: str | None, progress: Progress = UNWATCHED) -> None:
        import openai

        check_endpoint(settings.endpoint, default_endpoint())
        if key and not (key.isascii() and key.isprintable()):
            raise ModelError("The API key holds a line break or a character that is not ASCII.")
        self.name = settings.name
        self.context_tokens = prices.context_tokens(settings)
        self.answer_tokens = min(settings.answer_tokens, self.context_tokens // 2)
        self._settings = settings
        self._key = key
        self._progress = progress
        self._refused_options: set[str] = set()
        # The client's own retries would also repeat a request that failed for lack of credit.
        self._client = openai.OpenAI(
            api_key=key or "none", base_url=settings.endpoint, timeout=settings.timeout, max_retries=0
        )

    def fixed_sample_count(self, stage: str) -> None:
        return None

    def price(self, prompt_tokens: int, answer_tokens: int) -> float | None:
        return prices.price(self._settings, prompt_tokens, answer_tokens)

    def complete(self, request: Request, samples: Sequence[int]) -> list[Answer]:
        completion = self._post(request, len(samples))
        choices = completion.choices or [ApiChoice()]  # A response without choices counts as one empty answer.
        choices = choices[: len(samples)]
        usages = _split_evenly(self._usage(request, choices, completion.usage), len(choices))

        notes = [note for option, note in _NOTES_BY_REFUSED_OPTION.items() if option in self._refused_options]
        if truncation_note := _truncation_note(request, completion.usage):
            notes.append(truncation_note)

        answers = []
        for sample, choice, usage in zip(samples, choices, usages, strict=False):
            calls = choice.tool_calls()
            is_empty = not calls and not choice.text().strip()
            answer = Answer(
                sample=sample,
                text=choice.text(),
                calls=calls,
                usage=usage,
                error="The server sent an empty answer." if is_empty else "",
                cut_off=choice.finish_reason == "length",
                notes=tuple(notes),
            )
            answers.append(answer)
        return answers

    def _usage(self, request: Request, choices: list[ApiChoice], reported: ApiUsage | None) -> Usage:
        """Returns the usage of a whole response: as the server reported it, or else estimated from the texts."""
        if reported and reported.prompt_tokens and reported.completion_tokens is not None:
            cost = self.price(reported.prompt_tokens, reported.completion_tokens)
            return Usage(prompt_tokens=reported.prompt_tokens, answer_tokens=reported.completion_tokens, cost=cost)
        answer_tokens = 0
        for choice in choices:
            arguments = "".join(call.arguments for call in choice.tool_calls())
            answer_tokens += estimate_tokens(choice.text() + arguments)
        prompt_tokens = estimate_tokens(request.prompt)
        return Usage(prompt_tokens=prompt_tokens, answer_tokens=answer_tokens, estimated=True, cost=None)

    def _post(self, request: Request, wanted: int) -> ApiCompletion:
        """Sends a request for `wanted` answers. After a temporary error it tries again, with doubling pauses."""
        import openai

        failures = 0
        while True:
            options = self._options(request, wanted)
            pause = FIRST_PAUSE_SECONDS * 2**failures
            try:
                return self._post_once(request, options)
            except ValidationError as error:
                raise self._error("did not answer as an OpenAI-compatible server does") from error
            except openai.APITimeoutError as error:
                raise self._error(f"did not answer within {self._settings.timeout:g} seconds") from error
            except openai.APIConnectionError:
                problem = "cannot be reached"
            except openai.APIStatusError as error:
                if request.tools and _refuses_tools(error):
                    raise ToolsRefused(self._error_message("takes no tools")) from None
                if option := _refused_option(error, options):
                    self._refused_options.add(option)
                    continue
                if permanent_error := self._permanent_error(error):
                    raise permanent_error from None  # The server's own error may quote the key.
                problem = _describe(error)
                retry_after = error.response.headers.get("retry-after", "")
                if _SECONDS.fullmatch(retry_after):
                    pause = float(retry_after)
            failures += 1
            if failures == MAX_ATTEMPTS or pause > MAX_PAUSE_SECONDS:
                raise self._error(problem)
            self._sleep_unless_cancelled(pause)

    def _post_once(self, request: Request, options: dict[str, Any]) -> ApiCompletion:
        messages = request.messages or [Message(role="user", content=request.prompt)]
        tools: dict[str, Any] = {"tools": request.tools} if request.tools else {}
        response = self._client.chat.completions.with_raw_response.create(
            model=self.name, messages=[message_as_json(message) for message in messages], **options, **tools
        )
        return ApiCompletion.model_validate_json(response.content)

    def _options(self, request: Request, wanted: int) -> dict[str, Any]:
        """Returns the optional fields of a request, without those that the server has refused."""
        length_option = "max_completion_tokens" if "max_tokens" in self._refused_options else "max_tokens"
        options = {length_option: self.answer_tokens, "temperature": request.temperature}
        if wanted > 1:
            options["n"] = wanted
        return {name: value for name, value in options.items() if name not in self._refused_options}

    def _permanent_error(self, error: "APIStatusError") -> ModelError | None:
        """Returns the error to raise, or None if trying again may help."""
        status = error.status_code
        # A rate limit (429) may also speak of too many tokens.
        if status == 413 or (status != 429 and _TOO_LONG.search(error.response.text)):
            return PromptTooLong(self._error_message(_describe(error)))
        if status in (401, 403):
            return self._error("refused the API key" if self._key else "needs an API key")
        if "insufficient_quota" in error.response.text:
            return self._error("says that the account is out of credit (insufficient_quota)")
        if status < 500 and status not in (408, 409, 429):
            return self._error(_describe(error))
        return None

    def _sleep_unless_cancelled(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self._progress.check()
            time.sleep(0.05)

    def _error(self, problem: str) -> ModelError:
        return ModelError(self._error_message(problem))

    def _error_message(self, problem: str) -> str:
        """Returns one short sentence that starts with the endpoint and never holds the key."""
        if self._key:
            problem = problem.replace(self._key, "[key]")
        one_line = " ".join(problem.split())
        return f"{self._settings.endpoint} {one_line[:400].rstrip('.')}."


def _split_evenly(total: Usage, parts: int) -> list[Usage]:
    """Spreads one response's usage over its answers, so that the shares add up to it exactly."""
    return [
        Usage(
            # Adding the index before dividing hands the remainder to the last shares, one token each.
            prompt_tokens=(total.prompt_tokens + index) // parts,
            answer_tokens=(total.answer_tokens + index) // parts,
            estimated=total.estimated,
            cost=None if total.cost is None else total.cost / parts,
        )
        for index in range(parts)
    ]


def _truncation_note(request: Request, reported: ApiUsage | None) -> str | None:
    """Returns a warning if the server counted far fewer prompt tokens than were sent."""
    if reported is None or not reported.prompt_tokens:
        return None
    sent_text = " ".join(message.content for message in request.messages) or request.prompt
    # A run of white space takes few tokens, so it counts as one space.
    sent_tokens = estimate_tokens(" ".join(sent_text.split()))
    if reported.prompt_tokens >= sent_tokens / 3 - 100:
        return None
    return (
        f"The server read only {reported.prompt_tokens:,} tokens of a prompt of about {sent_tokens:,}, "
        "so it probably cut it. Enter the model's real context size in the settings."
    )


def _describe(error: "APIStatusError") -> str:
    server_message = error.body.get("message") if isinstance(error.body, dict) else None
    return f"answered {error.status_code}: {server_message or error.message}"


def _refused_option(error: "APIStatusError", sent_options: dict[str, Any]) -> str | None:
    """Returns the option that the server objects to, if it objects to one."""
    if error.status_code not in (400, 422, 500) or _TOO_LONG.search(error.response.text):
        return None
    for name in sent_options:
        if name != "n" and name in error.response.text:
            return name
    # Servers word a refused `n` in too many ways to list, so it is blamed whenever no other option is named.
    return "n" if "n" in sent_options else None


def _refuses_tools(error: "APIStatusError") -> bool:
    """Returns whether the server takes no tools. Ollama and vLLM then answer 400, OpenRouter 404, and llama.cpp 500."""
    body = error.response.text
    return error.status_code in (400, 404, 422, 500, 501) and "tool" in body.lower() and not _TOO_LONG.search(body)
