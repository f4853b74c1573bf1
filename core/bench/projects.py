"""AgileCoder's study of whole programs: each file of requirements is built in sprints."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from core.agents.actions import NO_MODEL
from core.agents.conversation import Brief
from core.bench.study_runner import StudyJob, StudyRunner
from core.errors import InputError
from core.jobs.kind import JobKind
from core.jobs.leases import Lease
from core.llm.budget import TotalBudget
from core.llm.choosing import model_for
from core.llm.model import Usage
from core.repo.capture import empty_repository
from core.sprints.project import Project
from core.sprints.records import Terms
from core.sprints.requirements import MAX_BYTES, read_requirements
from core.wording import count


class ProjectStudyJob(StudyJob):
    kind = "project-study"

    requirements: dict[str, str]
    """The text of each program's requirements, by the name of its file."""
    terms: Terms
    team: str

    @property
    def title(self) -> str:
        return f"{count(len(self.requirements), 'program')} in sprints"


def requirement_files(folder: Path) -> dict[str, str]:
    """Returns the text of each .md and .txt file by its name. A README is about the folder, and is left out."""
    files = [
        path
        for path in sorted(folder.glob("[!.]*"))
        if path.suffix.lower() in (".md", ".txt") and path.stem.lower() != "readme" and path.is_file()
    ]
    if not files:
        raise InputError(f"{folder} is no folder with .md or .txt files.")
    for path in files:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path.name} is over 1 MB.")
    return {path.name: read_requirements(path.read_bytes(), path.name) for path in files}


def build_projects(lease: Lease) -> dict[str, Project]:
    """Builds each program. The projects are listed on the Sprints page, where a person ticks off their requirements."""
    study = lease.job.payload(ProjectStudyJob)
    runner = StudyRunner(lease, study)
    model = model_for(lease.home, study.settings.model)
    if model is None:
        raise InputError(NO_MODEL)
    ledgers = {
        name: runner.ledger_for(name, text, study.terms, study.team) for name, text in study.requirements.items()
    }
    spent = [ledger.spent() for ledger in ledgers.values()]
    total_budget = TotalBudget(model, study.settings.model.max_cost, math.inf, spent)

    def build(name: str) -> Project:
        brief = Brief(
            repository=empty_repository(lease.home), goal=study.requirements[name], process=study.terms.model_dump()
        )
        return Project(runner.converse(ledgers[name].run, brief, study.team, total_budget, listed=True))

    names = list(study.requirements)
    projects: dict[str, Project] = {}
    for project, name in zip(runner.in_parallel(build, names), names, strict=True):
        projects[name] = project
        lease.report(f"{name} ended by {project.standing}", len(projects), len(names))
    return projects


PROJECT_STUDY_JOBS = JobKind(ProjectStudyJob, build_projects)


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
