"""The agents' packaging reaches a build, which has the network, only after a person has approved it."""

import pytest

from core.agents import actions, open_conversation
from core.sharing.bundles import export_bundle, import_bundle
from tests.support.agents import FIX, carry_on, converse_on, outcomes, results, writing
from tests.support.app import Tab
from tests.support.plans import PYTHON
from tests.support.repos import CALC, write_files
from tests.support.workers import without_workers

# This build writes down what it would install, and the code that it is given.
PLAN = f"""python = "{PYTHON}"
install = "! grep -q broken requirements.txt || exit 1; cat requirements.txt calc/ops.py > installed.txt"
test = "grep -q leftpad installed.txt && grep -q // installed.txt"
"""
ADDING = f"{FIX}\n{writing('requirements.txt', 'leftpad')}\n/test\n/install\n/test"


@pytest.fixture
def folder(tmp_path):
    return write_files(tmp_path / "calc", CALC | {"patchbay.toml": PLAN, "requirements.txt": ""})


@pytest.mark.slow
def test_only_the_approved_packaging_is_built_and_a_rewind_or_an_import_withdraws_it(home, folder):
    waiting = converse_on(home, ADDING, "/stop", rules="commands: {install: allow}", folder=folder)
    assert (waiting.standing, outcomes(waiting)[-1]) == ("approval", ("test", "failed"))
    with without_workers(home):
        shown = Tab("conversation", conversation=waiting.id).text.partition("Read this change first")[2]
    shown = shown.partition("wants to do this")[0]
    assert "leftpad" in shown and "calc/ops.py" not in shown

    done = carry_on(actions.approve(waiting))
    assert outcomes(done)[-3:-1] == [("install", "done"), ("test", "done")]
    imported = open_conversation(home, import_bundle(home, export_bundle(home, done.id)))
    assert imported.transcript.state.packaging_tree is None
    assert actions.rewind(done, waiting.head).transcript.state.packaging_tree is None


def test_nothing_is_installed_without_a_person(home, folder):
    conversation = converse_on(home, ADDING, "/stop", folder=folder, attended=False)
    assert outcomes(conversation)[3:5] == [("install", "refused"), ("test", "failed")]


def test_a_failed_installation_leaves_the_earlier_environment(home, folder):
    answer = f"{writing('requirements.txt', 'broken')}\n/install\n/run test -f installed.txt"
    conversation = carry_on(actions.approve(converse_on(home, answer, "/stop", folder=folder)))
    assert outcomes(conversation)[1:3] == [("install", "failed"), ("run", "done")]
    assert "could not be set up" in results(conversation)[1].output
