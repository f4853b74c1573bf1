"""A plan that a person has brought to work is remembered for its repository, and proposed for the next runs."""

from pathlib import Path

from pydantic import ValidationError

from core.environments.configuration import configuration_digest
from core.environments.environment import digest
from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.home import Home
from core.records import Record
from core.repo.capture import Repository, repository_key
from core.repo.snapshot import Snapshot
from core.server.policy import current_policy

_REASON = (
    "This plan is remembered from an earlier run of this repository, where a person chose it and the tests ran with it."
)


class RememberedPlan(Record):
    """A RememberedPlan holds a plan, and a hash of the patchbay.toml to which a person preferred it."""

    plan: Plan
    configuration: str


def remember_plan(repository: Repository, snapshot: Snapshot, plan: Plan) -> None:
    """Keeps the plan in place of any earlier one. The caller must know that a person chose it, and that it works."""
    remembered = RememberedPlan(plan=plan.bare(), configuration=configuration_digest(snapshot))
    snapshot.home.write(str(_file_of(snapshot.home, repository)), remembered.model_dump_json(indent=2))


def remembered_plan(repository: Repository, snapshot: Snapshot, command: str = "") -> Plan | None:
    """Returns the repository's remembered plan, with the test command that the user has stated, if any.

    It returns None for code with another patchbay.toml, since the person has not preferred the plan to that one.
    """
    try:
        remembered = RememberedPlan.model_validate_json(_file_of(snapshot.home, repository).read_bytes())
    except (FileNotFoundError, ValidationError):
        return None
    if remembered.configuration != configuration_digest(snapshot):
        return None
    plan = remembered.plan.but(source="remembered", why=[_REASON])
    if command.strip():
        return plan.but(command=command.strip())
    own_command = propose_plan(snapshot).command
    if plan.command == own_command:
        return plan
    # A command that was narrowed for one bug must not pass unnoticed for the whole suite.
    return plan.but(notes=[f"The remembered plan runs the tests with “{plan.command}”, not with “{own_command}”."])


def is_remembered(home: Home, repository: Repository, plan: Plan) -> bool:
    try:
        return RememberedPlan.model_validate_json(_file_of(home, repository).read_bytes()).plan == plan.bare()
    except (FileNotFoundError, ValidationError):
        return False


def forget_plan(home: Home, repository: Repository) -> bool:
    """Forgets the repository's plan, and tells whether it had one."""
    file = _file_of(home, repository)
    existed = file.exists()
    file.unlink(missing_ok=True)
    return existed


def _file_of(home: Home, repository: Repository) -> Path:
    """A shared server has plans of its own, since the operator's commands obey no policy and may have no sandbox."""
    is_shared = current_policy() is not None
    return home.folder("plans") / f"{digest(repository_key(repository), repository.subfolder, is_shared)}.json"
