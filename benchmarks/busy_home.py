"""A home folder that gives every page much to show. It is kept for the next time."""

import random
import subprocess

from benchmarks.annotation import SCHEME, some_values
from benchmarks.data import Data
from benchmarks.serving import PATCHBAY
from benchmarks.verdicts import candidates_for
from core import Home
from core.agents import converse_unattended
from core.agents.listing import list_conversations
from core.bench.annotation.labels import Label, save
from core.bench.annotation.queue import Queue
from core.bench.datasets import dataset_names, find_dataset
from core.examples import example, example_conversation, example_project
from core.llm import ModelSettings
from core.llm.offline import RecordedAnswer
from core.runs import Settings, Setup, Stage, open_run, run_unattended
from core.runs.listing import list_runs
from core.runs.run import Run
from core.sharing import export_bundle, import_bundle
from core.sprints import develop_unattended
from core.validate import CheckSettings

CANDIDATES, RUNS, DISPUTED = 42, 1000, 100


def large_run(home: Home, data: Data, name: str, python: str) -> Run:
    """With only the nearest tests as its suite, which the pages cannot tell."""
    instance = next(each for each in data.instances() if each["instance_id"] == name)
    origin = data.origin(home, instance)
    if done := [each for each in list_runs(home) if each.project == origin.repository.name]:
        return open_run(home, done[0].id)
    rows = [row for row in data.rows("recorded_answers.jsonl") if row["instance_id"] == name]
    patches, _ = candidates_for(origin.snapshot(home), rows, CANDIDATES)
    located = {(row["stage"], row["sample_index"]): RecordedAnswer(**row) for row in rows if row["stage"] != "repair"}
    setup = Setup(
        repository=origin.repository,
        issue=instance["problem_statement"],
        recording=tuple(located.values()),
        candidates=tuple(each.patch or b"" for each in patches.candidates),
    )
    checks = CheckSettings(python=python, nearest_only=True)
    return run_unattended(
        home, setup, Settings(model=ModelSettings(kind="recorded"), checks=checks, auto=tuple(Stage.DECISION.earlier))
    )


def add_runs(home: Home) -> None:
    if (lacking := RUNS - len(list_runs(home))) > 0:
        setup, settings = example("tabsplit")
        bundle = export_bundle(home, run_unattended(home, setup, settings.but(auto=Stage.DECISION.earlier)).id)
        for _ in range(lacking - 1):
            import_bundle(home, bundle)


def add_data(home: Home, data: Data, agents_runs: str) -> None:
    """The Lite instances with seven systems' patches, made-up labels that disagree, and agents' runs."""
    if dataset_names(home):
        return
    lite, patches = data.folder / "lite.jsonl", data.folder / "candidate_patches.jsonl"
    subprocess.run([PATCHBAY, "bench", "import", lite, "--predictions", patches], check=True)
    subprocess.run([PATCHBAY, "trajectories", "import", agents_runs], check=True)
    queue, chance = Queue(find_dataset(home, "lite"), SCHEME), random.Random(0)
    queue.set_per_item(2)
    for item in queue.items[:DISPUTED]:
        for name in ("rater1", "rater2"):
            save(queue.dataset.home, SCHEME, item, name, Label(values=some_values(chance)), "done")


def examples_of_agents(home: Home) -> tuple[str, str]:
    """The ids of a conversation and of a project."""
    if not list_conversations(home):
        converse_unattended(home, *example_conversation())
        develop_unattended(home, *example_project(home))
    conversation, project = sorted(list_conversations(home), key=lambda each: each.led)
    return conversation.id, project.id
