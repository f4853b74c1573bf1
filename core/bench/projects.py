"""AgileCoder's study of whole programs: each file of requirements is built in sprints."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from core.agents.conversation import Brief
from core.bench.unattended import Unattended
from core.errors import InputError
from core.home import Home
from core.llm.budget import TotalBudget
from core.llm.model import Usage
from core.progress import UNWATCHED, Progress
from core.repo.capture import nowhere
from core.runs.settings import Settings
from core.runs.work import model_for
from core.sprints.project import Project
from core.sprints.records import Terms
from core.sprints.requirements import MAX_BYTES, read_requirements


def requirement_files(folder: Path) -> dict[str, str]:
    """A README is about the folder, and is left out."""
    files = [
        path
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.lower() in (".md", ".txt") and path.stem.lower() != "readme" and path.is_file()
    ]
    if not files:
        raise InputError(f"{folder} is no folder with .md or .txt files.")
    if large := [path.name for path in files if path.stat().st_size > MAX_BYTES]:
        raise InputError(f"{large[0]} is over 1 MB.")
    return {path.name: read_requirements(path.read_bytes(), path.name) for path in files}


def build_all(
    home: Home,
    texts: Mapping[str, str],
    settings: Settings,
    terms: Terms,
    team: str,
    workers: int = 1,
    progress: Progress = UNWATCHED,
) -> dict[str, Project]:
    """They are listed on the Sprints page, where a person ticks their requirements off."""
    unattended, model = Unattended(home, settings), model_for(home, settings.model)
    assert model
    ledgers = {name: unattended.ledger(name, text, terms, team) for name, text in texts.items()}
    total = TotalBudget(model, settings.model.max_cost, float("inf"), [each.spent() for each in ledgers.values()])

    def build(name: str) -> Project:
        brief = Brief(repository=nowhere(home), goal=texts[name], process=terms.model_dump())
        return Project(unattended.converse(ledgers[name].run, brief, team, total, listed=True))

    projects: dict[str, Project] = {}
    for project, name in zip(unattended.each(build, list(texts), workers), texts, strict=True):
        projects[name] = project
        progress.report(f"{name} ended by {project.standing}", len(projects), len(texts))
    return projects


def figures(projects: Sequence[Project]) -> dict[str, Any]:
    """`errors` counts the programs that were not delivered, or do not start. Sprints and tokens are means."""
    shares = [project.executability for project in projects]
    spent = sum((project.conversation.ledger.spent() for project in projects), Usage())
    return {
        "executability": None if None in shares else fmean(share or 0 for share in shares),
        "to_tick_off": shares.count(None),
        "errors": sum(not (project.starts and project.delivery) for project in projects),
        "sprints": fmean(len(project.pool.transcript.state.commits) for project in projects),
        "tokens": spent.tokens / len(projects),
        "cost": spent.cost,
    }
