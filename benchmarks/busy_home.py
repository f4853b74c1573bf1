"""These functions fill a home folder so that every page has much to show. Each skips what is there already."""

import random
import subprocess

from benchmarks.annotation import SCHEME, random_values
from benchmarks.data import BenchmarkData
from benchmarks.serving import PATCHBAY
from benchmarks.verdicts import candidates_for
from core import Home
from core.agents import converse_unattended
from core.agents.listing import list_conversations
from core.bench.annotation.labels import Label, save_label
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

CANDIDATES = 42
RUNS = 1000
DISPUTED_ITEMS = 100


def large_run(home: Home, data: BenchmarkData, name: str, python: str) -> Run:
    """Returns a run with many candidates on the instance `name`, which waits at its decision.

    It runs only the nearest tests, which is faster and looks the same on the pages.
    """
    instance = data.instance(name)
    origin = data.origin(home, instance)
    for run in list_runs(home):
        if run.project == origin.repository.name:
            return open_run(home, run.id)
    rows = data.answers_of(name)
    patches, _ = candidates_for(origin.snapshot(home), rows, CANDIDATES)
    localization_answers = {
        (row["stage"], row["sample_index"]): RecordedAnswer(**row) for row in rows if row["stage"] != "repair"
    }
    setup = Setup(
        repository=origin.repository,
        issue=instance["problem_statement"],
        recording=tuple(localization_answers.values()),
        candidates=tuple(candidate.patch or b"" for candidate in patches.candidates),
    )
    settings = Settings(
        model=ModelSettings(kind="recorded"),
        checks=CheckSettings(python=python, nearest_only=True),
        auto=tuple(Stage.DECISION.earlier),
    )
    return run_unattended(home, setup, settings)


def add_runs(home: Home) -> None:
    """Adds copies of the example's run until the home has `RUNS` runs."""
    missing = RUNS - len(list_runs(home))
    if missing <= 0:
        return
    setup, settings = example("tabsplit")
    run = run_unattended(home, setup, settings.but(auto=Stage.DECISION.earlier))
    bundle = export_bundle(home, run.id)
    for _ in range(missing - 1):
        import_bundle(home, bundle)


def add_data(home: Home, data: BenchmarkData, agents_runs: str) -> None:
    """Imports the Lite instances with seven systems' patches, made-up labels that disagree, and agents' runs."""
    if dataset_names(home):
        return
    lite = data.folder / "lite.jsonl"
    patches = data.folder / "candidate_patches.jsonl"
    subprocess.run([PATCHBAY, "bench", "import", lite, "--predictions", patches], check=True)
    subprocess.run([PATCHBAY, "trajectories", "import", agents_runs], check=True)
    queue = Queue(find_dataset(home, "lite"), SCHEME)
    generator = random.Random(0)
    queue.set_per_item(2)
    for item in queue.items[:DISPUTED_ITEMS]:
        for name in ("rater1", "rater2"):
            save_label(home, SCHEME, item, name, Label(values=random_values(generator)), "done")


def examples_of_agents(home: Home) -> tuple[str, str]:
    """Returns the ids of the example conversation and the example project, after running them if need be."""
    if not list_conversations(home):
        converse_unattended(home, *example_conversation())
        develop_unattended(home, *example_project(home))
    conversation, project = sorted(list_conversations(home), key=lambda listed: listed.is_project)
    return conversation.id, project.id
