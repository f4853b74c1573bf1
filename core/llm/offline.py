"""Models that need no key: a recording, and a person who carries each prompt to a chat window."""

import json
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import ValidationError, field_validator

from core.errors import InputError, PatchbayError
from core.llm.model import Answer, Request
from core.records import Record, first_problem

MAX_RECORDING_BYTES = 50_000_000


class RecordedAnswer(Record):
    stage: Literal["files", "elements", "lines", "repair", "reproduction", "agent"]
    sample_index: int
    response: str | None
    cut_off: bool = False
    if_prompt_holds: dict[str, str] = {}
    """Other responses, each for a prompt that holds its text. So an example can follow a person's choice."""

    def for_prompt(self, prompt: str) -> str | None:
        return next((other for text, other in self.if_prompt_holds.items() if text in prompt), self.response)

    @field_validator("stage", mode="before")
    @classmethod
    def _in_any_case(cls, stage: Any) -> Any:
        return stage.strip().lower() if isinstance(stage, str) else stage


def read_recording(data: bytes) -> tuple[RecordedAnswer, ...]:
    """From JSON Lines, in the order of their `sample_index`."""
    if len(data) > MAX_RECORDING_BYTES:
        raise InputError("The answers file is over 50 MB. Keep only the answers of one run on one issue.")
    answers: dict[tuple[str, int], RecordedAnswer] = {}
    for number, line in enumerate(data.splitlines(), 1):
        if not line.strip():
            continue
        try:
            answer = RecordedAnswer.model_validate_json(json.dumps(json.loads(line)))
        except ValidationError as error:
            raise InputError(f"Line {number} of the answers file: {first_problem(error)}.") from error
        except (ValueError, RecursionError) as error:
            raise InputError(f"Line {number} of the answers file is not one JSON object in UTF-8.") from error
        if answers.setdefault((answer.stage, answer.sample_index), answer) is not answer:
            raise InputError(
                f"Line {number} of the answers file repeats {answer.stage} sample {answer.sample_index}. "
                "Keep only the answers of one run on one issue."
            )
    if not answers:
        raise InputError("The answers file is empty.")
    return tuple(answer for _, answer in sorted(answers.items()))


class _Free:
    answer_tokens = 0

    def price(self, prompt_tokens: int, answer_tokens: int) -> float:
        return 0


class RecordedModel(_Free):
    """Replays by stage and sample number."""

    name = "recorded answers"
    context_tokens = 1_000_000

    def __init__(self, answers: Sequence[RecordedAnswer]) -> None:
        self._answers = answers

    def _of(self, stage: str) -> list[RecordedAnswer]:
        return [answer for answer in self._answers if answer.stage == stage]

    def supply(self, stage: str) -> int:
        return len(self._of(stage))

    def complete(self, request: Request, samples: Sequence[int]) -> list[Answer]:
        recorded = dict(enumerate(self._of(request.stage)))
        return [
            Answer(sample=sample, text=text, cut_off=recorded[sample].cut_off)
            if sample in recorded and (text := recorded[sample].for_prompt(request.prompt))
            else Answer(sample=sample, error="The recording has no answer here.")
            for sample in samples
        ]


class AnswerNeeded(PatchbayError):
    """The job waits until a person has pasted this answer."""

    def __init__(self, request: Request, sample: int) -> None:
        super().__init__("The copy-and-paste model waits for an answer in the browser.")
        self.request, self.sample = request, sample
        self.notes: list[str] = []


class PasteModel(_Free):
    """Never answers: the pasted text goes into the store, where the resumed job finds it."""

    name = "copy and paste"

    def __init__(self, context_tokens: int) -> None:
        self.context_tokens = context_tokens

    def supply(self, stage: str) -> int:
        return 1

    def complete(self, request: Request, samples: Sequence[int]) -> list[Answer]:
        raise AnswerNeeded(request, samples[0])
