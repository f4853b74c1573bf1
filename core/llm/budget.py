"""A cap that holds under concurrency: a request starts only if its worst case still fits."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import NamedTuple

from core.errors import PatchbayError
from core.llm.model import Model, ModelError, Request, Usage
from core.wording import dollars


class BudgetExceeded(ModelError):
    """A run's own cap. A stage may make do with the answers that it has."""


class TotalExceeded(PatchbayError):
    """The cap that several runs share. Making do would bias their results, so the job stops."""


class _Amount(NamedTuple):
    tokens: int
    cost: float

    @classmethod
    def of(cls, model: Model, usage: Usage) -> "_Amount":
        """A cost that the server left unknown is estimated, where there is a price."""
        cost = model.price(usage.prompt_tokens, usage.answer_tokens) if usage.cost is None else usage.cost
        return cls(usage.tokens, cost or 0)

    @classmethod
    def total(cls, amounts: Iterable["_Amount"]) -> "_Amount":
        return cls(*map(sum, zip(cls(0, 0), *amounts, strict=True)))


class Budget:
    def __init__(
        self,
        model: Model,
        max_cost: float,
        max_tokens: float,
        spent: Iterable[Usage] = (),
        within: "TotalBudget | None" = None,
    ) -> None:
        self._model, self._max_cost, self._max_tokens, self._within = model, max_cost, max_tokens, within
        self._spent = _Amount.total(_Amount.of(model, usage) for usage in spent)
        self._held: list[tuple[Request, int]] = []
        self._overhead = 0
        """Prompt tokens that the server has been seen to add, as with a system prompt of its own."""
        self._changed = threading.Condition()

    def charge(self, request: Request, usage: Usage) -> None:
        with self._changed:
            self._spent = _Amount.total([self._spent, _Amount.of(self._model, usage)])
            self._overhead = max(self._overhead, usage.prompt_tokens - _prompt_bound(request))
        if self._within:
            self._within.charge(request, usage)

    @contextmanager
    def reserve(self, request: Request, wanted: int) -> Iterator[int]:
        """Hold back the worst case of as many answers as fit, and yield that number. Charge before leaving."""
        with self._changed:
            self._changed.wait_for(lambda: not self._held or not self._cap_passed_by(request, wanted))
            granted = next((n for n in range(wanted, 0, -1) if not self._cap_passed_by(request, n)), 0)
            if not granted:
                raise self._refusal(self._cap_passed_by(request, 1))
            self._held.append((request, granted))
        try:
            with self._within.reserve(request, granted) if self._within else nullcontext(granted) as allowed:
                yield allowed
        finally:
            with self._changed:
                self._held.remove((request, granted))
                self._changed.notify_all()

    def _refusal(self, cap: str | None) -> PatchbayError:
        return BudgetExceeded(f"The next request could pass the run's cap of {cap}. Raise the cap to go on.")

    def _worst_case(self, request: Request, answers: int) -> _Amount:
        prompt, answer = _prompt_bound(request) + self._overhead, answers * self._model.answer_tokens
        return _Amount.of(self._model, Usage(prompt_tokens=prompt, answer_tokens=answer, cost=None))

    def _cap_passed_by(self, request: Request, answers: int) -> str | None:
        if not self._model.answer_tokens:  # A recording or a chat window: nothing is spent here.
            return None
        total = _Amount.total([self._spent, *(self._worst_case(*each) for each in [*self._held, (request, answers)])])
        if total.tokens > self._max_tokens:
            return f"{self._max_tokens:,} tokens"
        return dollars(self._max_cost) if total.cost > self._max_cost else None


class TotalBudget(Budget):
    def settle(self) -> None:
        """Wait for the requests under way, which are paid for whether or not anyone keeps their answers."""
        with self._changed:
            self._changed.wait_for(lambda: not self._held)

    def _refusal(self, cap: str | None) -> PatchbayError:
        return TotalExceeded(f"The next request could pass the total budget of {cap}. Raise it to go on.")


def _prompt_bound(request: Request) -> int:
    """Code and prose take three to four bytes a token; this allows for two."""
    return len(request.prompt.encode()) // 2 + 16
