import pytest

from core.environments.build import prepare
from core.environments.plan import Plan
from core.progress import UNWATCHED
from core.repo import find_repository
from core.repo.capture import capture
from core.validate import Repro
from core.validate.runner import open_runner
from core.validate.trials import Examination
from core.validate.verdicts import Trials
from sandbox import Limits
from tests.support.components import working_sandbox
from tests.support.interpreter import plain_python
from tests.support.repos import write_files


@pytest.fixture
def judge(home, tmp_path_factory):
    """Examines patches, given as the files that they change. `slow` treats the suite as one worth picking from."""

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
        **known,
    ):
        folder = write_files(tmp_path_factory.mktemp("project"), files) if isinstance(files, dict) else files
        origin = capture(home, find_repository(str(folder)))
        snapshot, sandbox = origin.snapshot(home), working_sandbox(sandbox)
        plan = Plan(kind="python", python=python or plain_python())
        plan = Plan(kind="image", image=sandbox.image) if sandbox.image and not python else plan
        groups = {
            label: snapshot.with_files({path: text.encode() for path, text in patch.items()})
            for label, patch in zip("ABCDEFGH", patches, strict=False)
        }

        def ranking(trials):
            return sorted(groups, key=lambda label: trials.verdict(label).status == "failed")

        trials = Trials(command=command or plan.command, **known)
        test = repro and Repro(name="repro.py", content=repro.encode())
        with open_runner(home, prepare(plan, origin, snapshot, sandbox), Limits(timeout), 2) as runner:
            return Examination(
                snapshot, groups, runner, trials, ranking, test, (), progress, 0 if slow else 120
            ).complete()

    return judge
