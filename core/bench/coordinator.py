"""Carrying out a batch. The model calls, the budget and the store stay here; workers index and test."""

import itertools
import logging
import math
import subprocess
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from core.bench.attempts import attempt
from core.bench.batches import Batch, Item, batches_of
from core.bench.datasets import find_dataset
from core.bench.evaluation import evaluate, note_functions
from core.bench.parcels import pack
from core.bench.predictions import predictions_for
from core.bench.workers import Cluster, Pool, Workers
from core.errors import Cancelled, InputError, PatchbayError
from core.home import Home
from core.llm.budget import BudgetExceeded, TotalBudget, TotalExceeded
from core.llm.model import ModelError, PromptTooLong
from core.processes import calling
from core.progress import UNWATCHED, Progress
from core.records import storable
from core.runs import jobs
from core.runs.work import model_for
from sandbox import SandboxError, choose_sandbox

MODEL_FAILURES = 5
"""If the model fails for so many instances in a row, the fault is not theirs."""
log = logging.getLogger("patchbay")
T = TypeVar("T")


def carry_out(batch: Batch, echo: Progress = UNWATCHED) -> Batch:
    """Work, in this process, on each instance that is not done. Those that failed are tried again."""
    settings = batch.settings
    if batch.is_running():
        raise InputError(f"The batch “{batch.name}” is running already.")
    with batch.dataset.home.lock(batch.lock):
        batch.update(stopping=False, message="")
        _check_sandbox(batch)
        with closing(Cluster(settings.scheduler) if settings.scheduler else Pool(settings.workers)) as workers:
            Coordinator(batch, workers, echo).work()
    return batch.reloaded()


class Coordinator(Progress):
    """The `Supervisor` of the batch's runs."""

    def __init__(self, batch: Batch, workers: Workers, echo: Progress) -> None:
        self._batch, self._workers, self._echo, settings = batch, workers, echo, batch.settings
        self._stopped, self._halted, self._model_failures = threading.Event(), False, 0
        self._own, counts = threading.local(), batch.counts()
        self._numbers, self._total = itertools.count(counts["done"] + 1), counts.total()
        model = model_for(batch.dataset.home, settings.each.model) if batch.makes_runs else None
        tokens = math.inf if settings.max_tokens is None else settings.max_tokens
        self.budget = TotalBudget(model, settings.max_cost, tokens, batch.usages()) if model else None

    def work(self) -> None:
        items = [item for item in self._batch.items() if item.state != "done"]
        with ThreadPoolExecutor(self._batch.settings.workers) as threads:
            pending = {threads.submit(self._work_on, item) for item in items}
            try:
                while (pending := wait(pending, timeout=0.3).not_done) and not self._batch.is_stopping():
                    pass
            finally:
                self._stopped.set()
                while pending := wait(pending, timeout=0.1).not_done:
                    self._cancel_jobs()
                if self.budget:
                    self.budget.settle()

    def call(self, task: Callable[[], T]) -> T:
        return self._workers.carry_out(pack(self._batch.dataset.home, task, remote=self._workers.remote), self)

    def cancelled(self) -> bool:
        return self._stopped.is_set()

    def notice(self, error: Exception) -> None:
        if isinstance(error, ModelError) and not isinstance(error, PromptTooLong | BudgetExceeded):
            self._model_failures += 1
        self._own.out_of_budget = isinstance(error, TotalExceeded)
        if self._own.out_of_budget or self._model_failures >= MODEL_FAILURES:
            self._halted = True
            self._batch.update(message=str(error))

    def _work_on(self, item: Item) -> None:
        if self._halted or self.cancelled():
            return
        self._batch.update_item(item.instance, state="running", message="")
        self._own.out_of_budget = False
        try:
            state, message = "done", self._run_and_grade(item)
        except Cancelled:
            state, message = "waiting", ""
        except (PatchbayError, SandboxError, OSError) as error:
            state, message = ("waiting", "") if self._own.out_of_budget else ("failed", str(error))
        except Exception as error:
            log.exception("Instance %s failed", item.instance)
            state, message = "failed", f"Patchbay has a bug here ({type(error).__name__})."
        self._batch.update_item(item.instance, state=state, message=storable(message))
        if state != "waiting":
            self._echo.report(f"[{next(self._numbers)}/{self._total}] {item.instance}: {state}. {message}".strip())

    def _run_and_grade(self, item: Item) -> str:
        batch, dataset, settings, said = self._batch, self._batch.dataset, self._batch.settings, ""
        if batch.makes_runs:
            origin = dataset.workplace.origin(dataset.home, dataset.problem(item.instance), self)
            note_functions(dataset, item.instance, origin)
            said, self._model_failures = attempt(batch, item, origin, self), 0
        if settings.graded is not None:
            made = [each for name, each in predictions_for(dataset, item.instance).items() if name in settings.graded]
            samples = [group.patch for each in made for group in each.groups if settings.grade_samples]
            patches = [*(each.patch for each in made), *samples]
            gold = evaluate(dataset, item.instance, patches, settings.each.checks, self, again=settings.grade_again)
            if gold.status == "environment":
                raise PatchbayError(f"Not graded. {gold.reason}")
        return said

    def _cancel_jobs(self) -> None:
        for item in self._batch.items():
            if item.state == "running" and item.run:
                jobs.cancel(self._batch.dataset.store, item.run)


def _check_sandbox(batch: Batch) -> None:
    """Before anything is paid for. A cluster's workers have their own."""
    settings, checks = batch.settings, batch.settings.each.checks
    if not settings.scheduler and (checks.enabled or settings.graded is not None):
        choose_sandbox(checks.sandbox)


def launch(batch: Batch) -> None:
    """Carry it out in a process of its own, which outlives the web server. Returns once that has begun."""
    home = batch.dataset.home
    with (home.path / "patchbay.log").open("ab") as file:
        command = calling(main, home.path, batch.dataset.name, batch.name)
        process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=file, stderr=file, start_new_session=True)
    threading.Thread(target=process.wait, daemon=True).start()
    while process.returncode is None and not batch.is_running():
        time.sleep(0.05)


def main(home: str, dataset: str, name: str) -> None:
    batch = batches_of(find_dataset(Home(Path(home)), dataset))[name]
    try:
        carry_out(batch)
    except (PatchbayError, SandboxError) as error:
        batch.update(message=str(error))
