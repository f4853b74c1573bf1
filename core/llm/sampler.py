"""Asking a model for many samples: concurrently, within the budget, and never twice for the same one."""

import queue
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from core.llm.budget import Budget
from core.llm.model import Answer, Model, PromptTooLong, Request, Usage, estimate_tokens
from core.llm.offline import AnswerNeeded
from core.llm.prompts import Prompt
from core.progress import UNWATCHED, Progress

SHRINKS = 5
TYPICAL_ANSWER_TOKENS = {"repair": 500, "reproduction": 500}
TYPICAL_LIST_TOKENS = 80


class Ledger(Protocol):
    """Where answers are kept once they are paid for."""

    def find(self, request: Request, sample: int) -> Answer | None: ...

    def keep(self, request: Request, answers: Sequence[Answer]) -> None: ...


class Question(NamedTuple):
    stage: str
    prompt: Prompt
    samples: int = 1
    temperature: float = 0


class Arrival(NamedTuple):
    question: int
    """Its place in the list that was asked."""
    position: int
    """Its place among all the samples that were asked for."""
    answer: Answer


class _Batch(NamedTuple):
    question: int
    request: Request
    samples: list[int]


@dataclass
class Sampler:
    model: Model
    ledger: Ledger
    budget: Budget
    concurrency: int = 1
    samples_per_request: int = 1
    first_sample: int = 0
    """Above zero when the user asks again, so that the answers are new ones."""
    progress: Progress = UNWATCHED
    notes: list[str] = field(default_factory=list)
    used: list[tuple[str, int]] = field(default_factory=list)

    def ask(self, questions: Sequence[Question]) -> Iterator[Arrival]:
        """Replies as they arrive. When the server finds a prompt too long, the rest is asked with a shorter one."""
        slots = [(index, nth) for index, question in enumerate(questions) for nth in range(question.samples)]
        unanswered = {(index, self.first_sample + nth): position for position, (index, nth) in enumerate(slots)}
        room = self.room
        for shrinks_left in reversed(range(SHRINKS + 1)):
            requests, cuts = self._requests(questions, room)
            try:
                for index, answer in self._answers(requests, list(unanswered)):
                    self.used.append((requests[index].key, answer.sample))
                    self.notes += [note for note in (*cuts, *answer.notes) if note not in self.notes]
                    yield Arrival(index, unanswered.pop((index, answer.sample)), answer)
                return
            except AnswerNeeded as needed:
                needed.notes = cuts
                raise
            except PromptTooLong:
                if not shrinks_left:
                    raise
                room = max(estimate_tokens(requests[index].prompt) for index, _ in unanswered) // 2

    def estimate(self, questions: Sequence[Question]) -> Usage:
        """What asking would likely take, leaving out the answers that are already paid for."""
        prompt = answer = 0
        for question, request in zip(questions, self._requests(questions, self.room)[0], strict=True):
            samples = range(self.first_sample, self.first_sample + question.samples)
            new = sum(self.ledger.find(request, sample) is None for sample in samples)
            prompt += estimate_tokens(request.prompt) * -(-new // self.samples_per_request)
            answer += TYPICAL_ANSWER_TOKENS.get(question.stage, TYPICAL_LIST_TOKENS) * new
        return Usage(prompt_tokens=prompt, answer_tokens=answer, estimated=True, cost=self.model.price(prompt, answer))

    def answer(self, request: Request, sample: int) -> Answer:
        """For a request that its caller has fitted to the room."""
        [(_, answer)] = self._answers([request], [(0, sample)])
        return answer

    @property
    def room(self) -> int:
        """The tokens that a prompt may take."""
        return self.model.context_tokens - self.model.answer_tokens

    def _requests(self, questions: Sequence[Question], room: int) -> tuple[list[Request], list[str]]:
        fitted = [question.prompt.fit(room) for question in questions]
        requests = [
            Request(stage=question.stage, model=self.model.name, prompt=text, temperature=question.temperature)
            for question, (text, _) in zip(questions, fitted, strict=True)
        ]
        return requests, [note for _, notes in fitted for note in notes]

    def _answers(self, requests: list[Request], wanted: list[tuple[int, int]]) -> Iterator[tuple[int, Answer]]:
        batches: list[_Batch] = []
        for index, sample in wanted:
            if answer := self.ledger.find(requests[index], sample):
                yield index, answer
            elif batches and batches[-1].question == index and len(batches[-1].samples) < self.samples_per_request:
                batches[-1].samples.append(sample)
            else:
                batches.append(_Batch(index, requests[index], [sample]))
        yield from self._in_parallel(deque(batches))

    def _in_parallel(self, waiting: deque[_Batch]) -> Iterator[tuple[int, Answer]]:
        """After an error no request starts, but those under way are still paid for, so they are waited for."""
        finished: queue.Queue[tuple[_Batch, list[Answer] | Exception]] = queue.Queue()
        running, failure = 0, None

        def send(batch: _Batch) -> None:
            try:
                finished.put((batch, self._pay_for(batch)))
            except Exception as error:  # noqa: BLE001 - raised again in the asking thread
                finished.put((batch, error))

        while running or (waiting and not failure):
            self.progress.check()
            while waiting and not failure and running < self.concurrency:
                # A daemon, so that a cancelled command need not wait for the server.
                threading.Thread(target=send, args=[waiting.popleft()], daemon=True).start()
                running += 1
            try:
                batch, result = finished.get(timeout=0.1)
            except queue.Empty:
                continue
            running -= 1
            if isinstance(result, Exception):
                failure = failure or result
                continue
            rest, size = batch.samples[len(result) :], len(result)
            waiting.extendleft(batch._replace(samples=rest[at : at + size]) for at in range(0, len(rest), size))
            yield from ((batch.question, answer) for answer in result)
        if failure:
            raise failure

    def _pay_for(self, batch: _Batch) -> list[Answer]:
        with self.budget.reserve(batch.request, len(batch.samples)) as granted:
            self.progress.check()
            answers = self.model.complete(batch.request, batch.samples[:granted])
            self.ledger.keep(batch.request, answers)
            self.budget.charge(batch.request, sum((answer.usage for answer in answers), Usage()))
        return answers
