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
from core.store import dataset_table, instance_table
from core.store.database import Store, open_store, transaction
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
    home: Home
    name: str

    @property
    def store(self) -> Store:
        return open_store(self.home)

    @cached_property
    def ids(self) -> list[str]:
        return instance_table.ids(self.home, self.name)

    @cached_property
    def listed(self) -> dict[str, Listed]:
        listed = {}
        for row in instance_table.of_dataset(self.home, self.name):
            functions = _SPANS.validate_json(row.functions_json) if row.functions_json else None
            listed[row.id] = Listed(row.repo, row.title, row.digest, row.gold, functions)
        return listed

    def problem(self, key: str) -> Problem:
        data = instance_table.find_problem_json(self.home, self.name, key)
        return Problem.model_validate_json(self._require(data, key))

    def solution(self, key: str) -> Solution:
        data = instance_table.find_solution_json(self.home, self.name, key)
        return Solution.model_validate_json(self._require(data, key))

    def digest(self, key: str) -> str:
        return self._require(instance_table.find_digest(self.home, self.name, key), key)

    def keep_functions(self, key: str, functions: tuple[Span, ...]) -> None:
        instance_table.set_functions(self.home, self.name, key, _SPANS.dump_json(functions).decode())

    @property
    def workplace(self) -> Workplace:
        return Workplace.model_validate_json(dataset_table.workplace_json(self.home, self.name))

    def keep_workplace(self, workplace: Workplace) -> None:
        dataset_table.set_workplace(self.home, self.name, workplace.model_dump_json())

    def _require(self, stored: str | None, key: str) -> str:
        if stored is None:
            raise InputError(f"{self.name} has no instance {key}.")
        return stored


def dataset_names(home: Home) -> list[str]:
    return dataset_table.names(home)


def find_dataset(home: Home, source: str, name: str = "") -> Dataset:
    """One that is here, by its name; or else a file or a name on the Hub, which is imported."""
    known = dataset_names(home)
    if source in known and not name:
        return Dataset(home, source)
    if "/" not in source and not Path(source).exists():
        here = f" There are: {some(known, 10)}." if known else ""
        raise InputError(f"There is no file or imported data set “{source}”.{here}")
    return import_instances(home, name or name_for(source), read_instances(files_of(source)))


def import_instances(home: Home, name: str, instances: Sequence[Instance]) -> Dataset:
    """An instance that is there already is brought up to date. If its tests changed, its grades no longer count."""
    name = checked_name(name, "data set")
    with transaction(home):
        dataset_table.add(home, name)
        for problem, solution in instances:
            solution_json = solution.model_dump_json()
            instance_table.save(
                home,
                name,
                problem.id,
                repo=problem.repo,
                title=Issue(text=problem.statement).title,
                digest=hashlib.sha256(f"{problem.id} {problem.base_commit} {solution_json}".encode()).hexdigest(),
                gold=solution.patch,
                problem_json=problem.model_dump_json(),
                solution_json=solution_json,
            )
    return Dataset(home, name)


def checked_name(given: str, what: str) -> str:
    name = " ".join(given.split())
    if not name or len(name) > MAX_NAME or not name.isprintable():
        raise InputError(f"Give the {what} a name of 1 to {MAX_NAME} printable characters.")
    return name
