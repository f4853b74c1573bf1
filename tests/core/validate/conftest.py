import pytest

from core.environments.build import prepare_environment
from core.environments.plan import Plan
from core.progress import UNWATCHED
from core.repo import find_repository
from core.repo.capture import capture
from core.validate import Repro
from core.validate.runner import open_runner
from core.validate.scheduler import TrialScheduler
from core.validate.verdicts import Trials
from sandbox import Limits
from tests.support.components import working_sandbox
from tests.support.interpreter import plain_python
from tests.support.repos import write_files


@pytest.fixture
def judge(home, tmp_path_factory):
    """Returns a function that runs a project's real tests on patches, and returns the trials.

    Each patch is given as the files that it changes. With `slow`, tests are selected as they are for a slow suite.
    """

    def judge(
        files,
        *patches,
        command="",
        repro=None,
        sandbox="local",
        python="",
        timeout=120,
        slow=False,
        progress=UNWATCHED,
        issue="",
        plan=None,
        compares_calls=False,
        **trials_fields,
    ):
        folder = write_files(tmp_path_factory.mktemp("project"), files) if isinstance(files, dict) else files
        origin = capture(home, find_repository(str(folder)))
        snapshot = origin.snapshot(home)
        sandbox = working_sandbox(sandbox)
        if plan is None and sandbox.image and not python:
            plan = Plan(kind="image", image=sandbox.image)
        elif plan is None:
            plan = Plan(kind="python", python=python or plain_python())
        groups = {
            label: snapshot.with_files({path: None if text is None else text.encode() for path, text in patch.items()})
            for label, patch in zip("ABCDEFGH", patches, strict=False)
        }

        def ranking(trials):
            return sorted(groups, key=lambda label: trials.verdict(label).status == "failed")

        trials = Trials(command=command or plan.command, **trials_fields)
        repro_test = Repro(name="repro.py", content=repro.encode()) if repro else None
        environment = prepare_environment(plan, origin, snapshot, sandbox)
        quick_seconds = 0 if slow else 120
        with open_runner(home, environment, Limits(seconds=timeout), parallel=2) as runner:
            scheduler = TrialScheduler(
                snapshot,
                groups,
                runner,
                trials,
                ranking,
                repro_test,
                progress=progress,
                quick_seconds=quick_seconds,
                issue_text=issue,
                compares_calls=compares_calls,
            )
            return scheduler.run_until_settled()

    return judge
