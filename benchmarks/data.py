"""The SWE-bench instances and recorded answers that the benchmarks share."""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from core.home import Home
from core.repo.capture import Origin, capture, find_repository
from core.repo.snapshot import Snapshot


@dataclass(frozen=True)
class Data:
    folder: Path
    repositories: Path

    @classmethod
    def add_arguments(cls, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("data", type=Path, help="the folder with lite.jsonl and recorded_answers.jsonl")
        parser.add_argument("repositories", type=Path, help="a folder of clones, each named as its project")

    def rows(self, name: str) -> list[dict[str, Any]]:
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]

    def clone(self, instance: dict[str, Any]) -> Path:
        return self.repositories / str(instance["repo"]).partition("/")[2]

    def instances(self) -> Iterator[dict[str, Any]]:
        """Those whose repository is there."""
        for instance in self.rows("lite.jsonl") + self.rows("recorded_extra_instances.jsonl"):
            if self.clone(instance).exists():
                yield instance

    def origin(self, home: Home, instance: dict[str, Any]) -> Origin:
        return _captured(home, self.clone(instance), instance["base_commit"])

    def snapshot(self, home: Home, instance: dict[str, Any]) -> Snapshot:
        return self.origin(home, instance).snapshot(home)


@cache
def _captured(home: Home, clone: Path, commit: str) -> Origin:
    return capture(home, find_repository(str(clone), commit))
