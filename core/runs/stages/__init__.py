"""The pipeline. Each stage makes a proposal from the decisions before it, and a person approves or overrides that.

To add a stage, give it a line in `Stage`, and write the module of that name in this folder.
"""

from enum import StrEnum
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from core.errors import InputError
from core.records import Proposal

if TYPE_CHECKING:
    from core.runs.stages.definition import StageDefinition


class Stage(StrEnum):
    """The stages, in order. Each value is the name under which the stage is stored, and the name of its module."""

    ISSUE = "issue"  # Reads the report, and takes a snapshot of the repository.
    FILES = "files"  # Chooses the files that hold the bug.
    ELEMENTS = "elements"  # Chooses classes, functions and variables in those files.
    LINES = "lines"  # Chooses the lines to edit.
    PATCHES = "patches"  # Samples candidates, and takes those that people give.
    VOTES = "votes"  # Groups equal candidates, and counts each as a vote.
    ENVIRONMENT = "environment"  # Plans how the project is installed and tested.
    REPRODUCTION = "reproduction"  # Finds a test that shows the bug.
    TESTS = "tests"  # Gives each group a verdict.
    DECISION = "decision"  # Ranks the groups, and chooses one.

    @cached_property
    def definition(self) -> "StageDefinition":
        # A definition reads runs, and a run is made of stages, so it cannot be imported above.
        definition: StageDefinition = import_module(f"{__name__}.{self.value}").DEFINITION
        return definition

    @property
    def label(self) -> str:
        return self.definition.label

    @property
    def proposal_type(self) -> type[Proposal]:
        return self.definition.proposal_type

    @property
    def earlier(self) -> list["Stage"]:
        stages = list(Stage)
        return stages[: stages.index(self)]

    @property
    def next(self) -> "Stage | None":
        """The next stage of the whole pipeline. A run may skip it: see `Run.stage_after`."""
        later = list(Stage)[len(self.earlier) + 1 :]
        return later[0] if later else None

    @classmethod
    def named(cls, name: str) -> "Stage":
        """Finds a stage by any name that a user may know it by, such as "lines", "locations" or "Edit locations"."""
        wanted = name.strip().lower().replace("-", " ").replace("_", " ")
        for stage in cls:
            definition = stage.definition
            if wanted in (stage.value, definition.label.lower(), definition.page, *definition.other_names):
                return stage
        raise InputError(f"There is no stage “{name}”. The stages are {', '.join(cls)}.")
