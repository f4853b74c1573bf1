"""This package holds small projects with real bugs, and model-written answers to replay on them.

Only the answers are replayed. Everything else runs live.
"""

from pathlib import Path

from core.agents.conversation import Brief
from core.agents.rules import PRESETS
from core.check.start import check_settings, check_setup
from core.errors import InputError
from core.home import Home
from core.llm.offline import read_recording
from core.llm.settings import ModelSettings
from core.repair.candidates import PatchSource
from core.repo.capture import Repository, empty_repository
from core.runs.settings import GivenPatch, Settings, Setup
from core.sprints.records import Terms
from core.validate.settings import Repro

EXAMPLES = {
    "tabsplit": "A bill splitter loses a cent. The most popular patch is wrong, and the tests catch it.",
    "invoices": "A customer misses a discount. The model looks in the wrong files, until you step in.",
    "updates": "An update is not offered. A wrong patch passes, because the tests are weak.",
    "slugs": "Three pull requests claim one fix. One is right, one fixes nothing, and one bends a test.",
}
REPLAY_NOTICE = "The model's answers in this example are model-written and replayed. Everything else runs live."
CHECK_NOTICE = "The pull requests in this example are model-written. Their tests run live."


def example(name: str) -> tuple[Setup, Settings]:
    """Returns the setup and the settings of the example run with this name."""
    if name not in EXAMPLES:
        raise InputError(f"There is no example “{name}”. Choose from {', '.join(EXAMPLES)}.")
    folder = Path(__file__).parent / name
    if (folder / "pull_requests").is_dir():
        return _example_check(folder)
    setup = Setup(
        repository=Repository(location=str(folder / "repository")),
        issue=(folder / "issue.md").read_text(encoding="utf-8"),
        recording=read_recording((folder / "answers.jsonl").read_bytes()),
        repro=Repro(name="repro.py", content=(folder / "repro.py").read_bytes()),
        example=name,
    )
    return setup, Settings(model=ModelSettings(kind="recorded"))


def _example_check(folder: Path) -> tuple[Setup, Settings]:
    patches = [
        GivenPatch(source=PatchSource(kind="pull_request", name=file.stem), diff=file.read_bytes())
        for file in sorted((folder / "pull_requests").glob("*.diff"))
    ]
    repository = Repository(location=str(folder / "repository"))
    setup = check_setup(repository, patches, issue=(folder / "issue.md").read_text(encoding="utf-8"))
    return setup.but(example=folder.name), check_settings(Settings())


def example_conversation() -> tuple[Brief, Settings, str]:
    """Returns the brief, the settings and the rules of the example conversation.

    In it a developer adds a feature. A test and then the reviewer each find a fault.
    """
    folder = Path(__file__).parent / "tabsplit"
    brief = Brief(
        repository=Repository(location=str(folder / "repository")),
        goal=(folder / "goal.md").read_text(encoding="utf-8"),
        recording=read_recording((folder / "conversation.jsonl").read_bytes()),
        example="tabsplit",
    )
    return brief, Settings(model=ModelSettings(kind="recorded")), PRESETS["Developer and reviewer"]


def example_project(home: Home) -> tuple[Brief, Settings, Terms]:
    """Returns the brief, the settings and the terms of the example project.

    In it a team writes a program in two sprints. The static checks, a review and a test each find a fault.
    """
    folder = Path(__file__).parent / "flashcards"
    brief = Brief(
        repository=empty_repository(home),
        goal=(folder / "requirements.md").read_text(encoding="utf-8"),
        recording=read_recording((folder / "answers.jsonl").read_bytes()),
        example="flashcards",
    )
    return brief, Settings(model=ModelSettings(kind="recorded")), Terms()


__all__: list[str] = []
