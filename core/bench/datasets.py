"""Imported data sets in the store."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import TypeAdapter

from core.bench.instances import Instance, Problem, Solution, read_instances
from core.bench.sources import files_of, name_for
from core.bench.workplace import Workplace
from core.errors import InputError
from core.home import Home
from core.issues import Issue
from core.repo.outline import Span
from core.runs.store import Store, open_store
from core.wording import some

MAX_NAME = 100
_SPANS = TypeAdapter(tuple[Span, ...])


@dataclass(frozen=True)
class Listed:
    """As much of an instance as lists and reports need."""

    repo: str
    title: str
    digest: str
    """Of what its grades depend on."""
    gold: bytes
    functions: tuple[Span, ...] | None
    """Those that the gold patch edits. None until the repository has been read."""


@dataclass(frozen=True)
class Dataset:
    store: Store
    name: str

    @property
    def home(self) -> Home:
        return self.store.home

    @cached_property
    def ids(self) -> list[str]:
        return self.store.column("SELECT id AS value FROM instances WHERE dataset = ? ORDER BY rowid", self.name)

    @cached_property
    def listed(self) -> dict[str, Listed]:
        sql = "SELECT id, repo, title, digest, gold, functions FROM instances WHERE dataset = ? ORDER BY rowid"
        return {
            key: Listed(repo, title, digest, gold, _SPANS.validate_json(functions) if functions else None)
            for key, repo, title, digest, gold, functions in self.store.rows(sql, self.name)
        }

    def problem(self, key: str) -> Problem:
        return Problem.model_validate_json(self._column("problem", key))

    def solution(self, key: str) -> Solution:
        return Solution.model_validate_json(self._column("solution", key))

    def digest(self, key: str) -> str:
        return self._column("digest", key)

    def keep_functions(self, key: str, functions: tuple[Span, ...]) -> None:
        sql = "UPDATE instances SET functions = ? WHERE dataset = ? AND id = ?"
        self.store.rows(sql, _SPANS.dump_json(functions).decode(), self.name, key)

    @property
    def workplace(self) -> Workplace:
        return Workplace.model_validate_json(
            self.store.rows("SELECT workplace FROM datasets WHERE name = ?", self.name)[0][0]
        )

    def keep_workplace(self, workplace: Workplace) -> None:
        self.store.rows("UPDATE datasets SET workplace = ? WHERE name = ?", workplace.model_dump_json(), self.name)

    def _column(self, column: str, key: str) -> str:
        row = self.store.row(f"SELECT {column} FROM instances WHERE dataset = ? AND id = ?", self.name, key)
        if row is None:
            raise InputError(f"{self.name} has no instance {key}.")
        return str(row[0])


def dataset_names(home: Home) -> list[str]:
    return [row[0] for row in open_store(home).rows("SELECT name FROM datasets ORDER BY rowid")]


def find_dataset(home: Home, source: str, name: str = "") -> Dataset:
    """One that is here, by its name; or else a file or a name on the Hub, which is imported."""
    known = dataset_names(home)
    if source in known and not name:
        return Dataset(open_store(home), source)
    if "/" not in source and not Path(source).exists():
        here = f" There are: {some(known, 10)}." if known else ""
        raise InputError(f"There is no file or imported data set “{source}”.{here}")
    return import_instances(home, name or name_for(source), read_instances(files_of(source)))


def import_instances(home: Home, name: str, instances: Sequence[Instance]) -> Dataset:
    """An instance that is there already is brought up to date. If its tests changed, its grades no longer count."""
    store, name = open_store(home), checked_name(name, "data set")
    sql = """INSERT INTO instances VALUES (?, ?, ?, ?, ?, NULL, ?, ?, ?) ON CONFLICT DO UPDATE SET
             (repo, title, gold, problem, solution, digest, functions) = (excluded.repo, excluded.title, excluded.gold,
              excluded.problem, excluded.solution, excluded.digest, iif(digest = excluded.digest, functions, NULL))"""
    with store.transaction():
        store.rows("INSERT OR IGNORE INTO datasets (name) VALUES (?)", name)
        for problem, solution in instances:
            solved, title = solution.model_dump_json(), Issue(text=problem.statement).title
            digest = hashlib.sha256(f"{problem.id} {problem.base_commit} {solved}".encode()).hexdigest()
            values = problem.id, problem.repo, title, digest, solution.patch, problem.model_dump_json(), solved
            store.rows(sql, name, *values)
    return Dataset(store, name)


def checked_name(given: str, what: str) -> str:
    name = " ".join(given.split())
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"Give the {what} a name of 1 to {MAX_NAME} printable characters.")
    return name
