"""A cap that holds under concurrency: a request starts only if its worst case still fits."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from core.llm.model import Model, ModelError, Request, Usage
from core.wording import dollars


class BudgetExceeded(ModelError):
    pass


class Budget:
    def __init__(self, model: Model, max_cost: float, max_tokens: int, spent: Iterable[Usage] = ()) -> None:
        self._model, self.max_cost, self.max_tokens = model, max_cost, max_tokens
        self._tokens, self._cost = 0, 0.0
        self._held: list[tuple[int, float]] = []
        self._changed = threading.Condition()
        for usage in spent:
            self.charge(usage)

    def charge(self, usage: Usage) -> None:
        cost = self._model.price(usage.prompt_tokens, usage.answer_tokens) if usage.cost is None else usage.cost
        with self._changed:
            self._tokens += usage.tokens
            self._cost += cost or 0

    @contextmanager
    def reserve(self, request: Request, wanted: int) -> Iterator[int]:
        """Hold back the worst case of as many answers as fit, and yield that number. Charge before leaving."""
        worst = [self._worst_case(request, answers) for answers in range(1, wanted + 1)]
        with self._changed:
            self._changed.wait_for(lambda: self._fits(worst[-1]) or not self._held)
            granted = sum(map(self._fits, worst))
            if not granted:
                over_tokens = self._tokens + worst[0][0] > self.max_tokens
                cap = f"{self.max_tokens:,} tokens" if over_tokens else dollars(self.max_cost)
                raise BudgetExceeded(f"The next request could pass the run's cap of {cap}. Raise the cap to go on.")
            self._held.append(worst[granted - 1])
        try:
            yield granted
        finally:
            with self._changed:
                self._held.remove(worst[granted - 1])
                self._changed.notify_all()

    def _worst_case(self, request: Request, answers: int) -> tuple[int, float]:
        if not self._model.answer_tokens:
            return 0, 0
        prompt, answer = len(request.prompt.encode()) // 2 + 16, answers * self._model.answer_tokens
        return prompt + answer, self._model.price(prompt, answer) or 0

    def _fits(self, more: tuple[int, float]) -> bool:
        tokens, cost = (sum(part) for part in zip((self._tokens, self._cost), more, *self._held, strict=True))
        return (not more[0] or tokens <= self.max_tokens) and (not more[1] or cost <= self.max_cost)
