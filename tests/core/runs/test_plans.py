"""A plan can fail, be tried, be replaced by a person's or a model's, and be remembered."""

import json

import pytest

from core import InputError
from core.check.start import given_branch, given_commit
from core.environments.ecosystems.base import Mend
from core.environments.ecosystems.python import Python
from core.environments.remembered_plans import remembered_plan
from core.runs import Settings, Stage, actions, open_run
from core.runs.execute import resume_unattended
from core.runs.listing import list_runs
from core.runs.plan_results import plan_result, working_plan
from core.runs.stages import environment
from core.server.policy import POLICY_VARIABLE, Policy
from core.sharing.bundles import export_bundle, import_bundle
from core.sharing.replays import replay_of
from core.validate import CheckSettings
from tests.promises.in_process import patchbay
from tests.support.checks import FIX, check_until, commit_on_branch
from tests.support.endpoint import completion
from tests.support.plans import ANSWER, BROKEN, failed_run, run_at_environment
from tests.support.repos import CALC, commit, git
from tests.support.runs import work_off

QUICK = "test -f calc/ops.py"


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path / "calc", CALC)
    return tmp_path / "calc"


def tried(run, **changes):
    return work_off(environment.try_the_plan(environment.change_plan(run, **changes)))


def remembered(run):
    return remembered_plan(run.case.origin.repository, run.snapshot)


def test_a_failed_build_is_the_environments_failure_and_no_later_stages(home, repo):
    run = failed_run(home, repo)
    assert (run.shown_state(Stage.ENVIRONMENT), run.shown_state(Stage.TESTS)) == ("failed", "empty")
    assert "libfoo is missing" in plan_result(run).log
    assert [(listed.shown_stage, listed.state) for listed in list_runs(home)] == [(Stage.ENVIRONMENT, "failed")]


@pytest.mark.slow
def test_the_plan_that_worked_is_shown_and_a_persons_plan_is_not_mended(home, repo, monkeypatch):
    def mend(self, plan, log, files):
        return Mend(plan.but(install=["true"]), "It does without libfoo.") if "libfoo" in log else None

    monkeypatch.setattr(Python, "mend", mend)
    monkeypatch.setattr(Python, "start_check", lambda self, plan: "")
    run = work_off(environment.try_the_plan(run_at_environment(home, repo, plan=BROKEN.but(may_mend=True))))
    assert (plan_result(run).mends, working_plan(run).install) == (("It does without libfoo.",), ("true",))
    assert (plan_result(run).passed, run.state(Stage.ENVIRONMENT)) == (1, "proposed")
    assert working_plan(run_at_environment(home, repo, plan=BROKEN.but(may_mend=True))).install == ("true",)
    edited = plan_result(tried(run, command="true"))
    assert (edited.built, edited.mends) == (False, ())


@pytest.mark.slow
def test_a_models_plan_runs_only_once_a_person_has_approved_it(home, repo, endpoint):
    endpoint.respond = lambda request: completion(ANSWER)
    failed = failed_run(home, repo, model=endpoint.settings())
    run = work_off(environment.ask_model_for_plan(failed, "We use no libfoo."))
    prompt = endpoint.requests[0]["messages"][0]["content"]
    assert all(text in prompt for text in ("libfoo is missing", "### patchbay.toml", "never orders", "We use no"))
    assert (run.plan.install, run.plan.may_mend, run.path[-1].author) == (("echo by the model",), False, "model")

    run = resume_unattended(run, approve=list(Stage))
    assert (run.state(Stage.ENVIRONMENT), plan_result(run), run.plan_to_pass_on()) == ("proposed", None, None)
    with pytest.raises(InputError, match="approve it"):
        environment.try_the_plan(run)
    # Nor does it approve itself when the stage is reached again.
    run = work_off(actions.approve(actions.return_to(run, run.head), Stage.VOTES))
    assert (run.stage, run.plan_awaits_person, remembered(run)) == (Stage.ENVIRONMENT, True, None)

    run = work_off(actions.approve(run, Stage.ENVIRONMENT))
    assert (run.trials.baseline.passed, remembered(run).install) == (1, ("echo by the model",))
    assert replay_of(run)[0].plan.source == "person"


@pytest.mark.parametrize(
    ("answer", "note"),
    [
        ("It needs PostgreSQL.", "gave no plan. It says: It needs PostgreSQL."),
        ("```toml\ninstall = [\n```", "not valid TOML"),
        ('```toml\nsandbox = "local"\n```', "sandbox"),
        ('```toml\nimage = "theirs"\n```', "Only you can choose an image"),
        ('```toml\nlanguage = "Cobol"\n```', "Cobol"),
        ('```toml\ninstall = "true \\u202e hidden"\n```', "cannot be shown"),
        (f'```toml\ntest = "{BROKEN.command}"\n```', "the same plan"),
    ],
)
def test_a_pasted_answer_without_a_usable_plan_leaves_the_plan_and_says_why(home, repo, answer, note):
    failed = failed_run(home, repo)
    waiting = work_off(environment.ask_model_for_plan(failed))
    assert "libfoo is missing" in waiting.job.awaited.request.prompt
    run = work_off(actions.paste_answer(waiting, answer))
    assert (run.plan.bare(), run.settings.model.kind) == (failed.plan.bare(), "none")
    assert note in run.plan.notes[0]


@pytest.mark.slow
def test_a_working_plan_is_proposed_for_runs_checks_and_env_until_it_is_forgotten(home, repo, tmp_path):
    run = tried(run_at_environment(home, repo), command="false")
    assert remembered(run) is None
    tried(run, command=QUICK)

    git(repo, "worktree", "add", "-q", str(tmp_path / "linked"))
    later = run_at_environment(home, tmp_path / "linked")
    assert (later.plan.command, later.plan.source) == (QUICK, "remembered")
    assert "not with “python -m pytest”" in later.plan.notes[0]
    assert environment.use_own_plan(later).plan.command == "python -m pytest"
    commit_on_branch(repo, "fix", FIX)
    assert check_until(home, repo, [given_branch("fix")], Stage.ENVIRONMENT).plan.command == QUICK

    flags = ["env", str(repo), "--sandbox", "local", "--json"]
    assert json.loads(patchbay(*flags).stdout)["plan"]["command"] == QUICK
    assert json.loads(patchbay(*flags, "--forget", "--test-cmd", "true").stdout)["plan"]["source"] == "patchbay"
    assert remembered(run) is None


def test_flags_a_new_patchbay_toml_and_a_shared_server_do_without_the_remembered_plan(home, repo, monkeypatch):
    run = tried(run_at_environment(home, repo), command=QUICK)
    repository = run.case.origin.repository
    assert CheckSettings(python="/my/python").plan_for(run.snapshot, repository).source == "patchbay"
    assert CheckSettings(command="mine").plan_for(run.snapshot, repository).command == "mine"
    assert remembered_plan(repository, run.snapshot.with_files({"patchbay.toml": b'test = "true"'})) is None
    monkeypatch.setenv(POLICY_VARIABLE, Policy().model_dump_json())
    assert remembered(run) is None


@pytest.mark.slow
def test_no_plan_is_remembered_from_a_strangers_code_or_a_bundle(home, repo):
    commit_on_branch(repo, "theirs", FIX | {"requirements.txt": "leftpad\n"})
    packaged = check_until(home, repo, [given_branch("theirs")], Stage.ENVIRONMENT, approved_packaging=1)
    git(repo, "checkout", "-q", "theirs")
    commit(repo, {"calc/more.py": "MORE = 1\n"})
    on_their_base = check_until(home, repo, [given_commit("HEAD")], Stage.ENVIRONMENT)
    git(repo, "checkout", "-q", "main")
    imported = open_run(home, import_bundle(home, export_bundle(home, run_at_environment(home, repo).id)))
    imported = actions.configure(imported, Settings(checks=CheckSettings(sandbox="local")))
    for run in (packaged, on_their_base, imported):
        assert plan_result(tried(run, kind="python", python="", command=QUICK)).passed == 1
    assert list(home.folder("plans").iterdir()) == []


def test_approving_a_patchs_packaging_keeps_a_persons_plan(home, repo):
    commit_on_branch(repo, "theirs", {"patchbay.toml": 'install = "echo theirs"'})
    run = environment.change_plan(check_until(home, repo, [given_branch("theirs")], Stage.ENVIRONMENT), **vars(BROKEN))
    plan = environment.approve_packaging(run, 1).plan
    assert (plan.install, plan.packaging_of) == (BROKEN.install, 1)
