"""Model answers and test reports, stored as they arrive, so that each is paid for once."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from core.llm.model import Answer, Request, Usage
from core.runs.store import Store
from core.validate.reports import Report


@dataclass(frozen=True)
class RunLedger:
    store: Store
    run: str

    def find(self, request: Request, sample: int) -> Answer | None:
        return self._answer(request.key, sample)

    def keep(self, request: Request, answers: Sequence[Answer], key: str = "") -> None:
        """`key` is the one that the request had where it was made."""
        key = key or request.key
        with self.store.transaction():
            sql = "INSERT OR IGNORE INTO {} VALUES (?, ?, ?, ?)"
            self.store.rows(sql.format("requests"), self.run, key, request.stage, request.model_dump_json())
            for answer in answers:
                self.store.rows(sql.format("answers"), self.run, key, answer.sample, answer.model_dump_json())

    def next_sample(self) -> int:
        """A sample number that no request of this run has used."""
        last = self.store.rows("SELECT max(sample) FROM answers WHERE run = ?", self.run)[0][0]
        return 0 if last is None else int(last) + 1

    def usage(self) -> dict[str, list[Usage]]:
        """Of every answer, on every branch, by the stage that asked."""
        rows = self.store.rows(
            "SELECT stage, json_extract(answers.data, '$.usage') AS usage FROM answers "
            "JOIN requests ON requests.run = answers.run AND key = request WHERE answers.run = ?",
            self.run,
        )
        by_stage: dict[str, list[Usage]] = {}
        for row in rows:
            by_stage.setdefault(row["stage"], []).append(Usage.model_validate_json(row["usage"]))
        return by_stage

    def spent_by_stage(self) -> dict[str, Usage]:
        return {stage: sum(usages, Usage()) for stage, usages in self.usage().items()}

    def spent(self) -> Usage:
        return sum(self.spent_by_stage().values(), Usage())

    def exchanges(self, answers: Iterable[tuple[str, int]]) -> list[tuple[Request, list[Answer]]]:
        """The requests behind a proposal, each with its answers."""
        by_key: dict[str, list[Answer]] = {}
        for key, sample in sorted(answers, key=lambda pair: pair[1]):
            if answer := self._answer(key, sample):
                by_key.setdefault(key, []).append(answer)
        sql = "SELECT data FROM requests WHERE run = ? AND key = ?"
        return [(Request.model_validate_json(self.store.rows(sql, self.run, key)[0][0]), by_key[key]) for key in by_key]

    def _answer(self, key: str, sample: int) -> Answer | None:
        row = self.store.row(
            "SELECT data FROM answers WHERE run = ? AND request = ? AND sample = ?", self.run, key, sample
        )
        return Answer.model_validate_json(row["data"]) if row else None


@dataclass(frozen=True)
class StoredReports:
    """Test reports, shared by all runs. One of a crash or a time-out may be bad luck, so it stays with its run."""

    store: Store
    run: str
    since: float = 0

    def find(self, key: str) -> Report | None:
        sql = "SELECT data FROM reports WHERE key = ? AND time >= ? AND coalesce(only_for, ?) = ?"
        row = self.store.row(sql, key, self.since, self.run, self.run)
        return Report.model_validate_json(row["data"]) if row else None

    def keep(self, key: str, report: Report) -> None:
        only_for = self.run if report.problem else None
        self.store.rows(
            "INSERT OR REPLACE INTO reports VALUES (?, ?, ?, ?)", key, only_for, time.time(), report.model_dump_json()
        )
