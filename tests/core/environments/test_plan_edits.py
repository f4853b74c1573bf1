import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.environments.configuration import parse_configuration
from core.environments.ecosystems import ECOSYSTEMS
from core.environments.plan import Plan
from core.environments.plan_edits import editable_texts, kinds_for, plan_changes, starting_plan
from core.environments.plan_export import configuration_text, plan_as_toml
from core.environments.planning import propose_plan
from tests.support.repos import CALC

BUILD = Plan(kind="build", python="3.12", install=("uv pip install -e .",))
GO = Plan(kind="build", language="Go", toolchain="1.22", install=("go mod download",), command="go test ./...")


def test_an_untouched_form_changes_nothing():
    assert plan_changes(BUILD, BUILD, editable_texts(BUILD)) == {}
    assert plan_changes(BUILD, BUILD, {"command": " python -m pytest "}) == {}


def test_each_line_that_is_not_blank_is_an_install_command():
    assert plan_changes(BUILD, BUILD, {"install": "first\n \nsecond\n"})["install"] == ("first", "second")


def test_a_version_of_python_does_not_become_the_path_of_an_interpreter(snapshot_of):
    changes = plan_changes(BUILD, starting_plan(BUILD, "Python", "python", snapshot_of(CALC)), {})
    assert (changes["kind"], changes["python"], changes["install"]) == ("python", "", ())


def test_another_language_is_asked_nothing_about_python():
    assert list(editable_texts(GO)) == ["toolchain", "install", "command"]
    assert list(editable_texts(GO.but(kind="image"))) == ["image", "command"]
    assert "python" not in kinds_for("Go")


@pytest.mark.parametrize("language", [ecosystem.language for ecosystem in ECOSYSTEMS])
def test_any_language_can_be_chosen_and_its_plan_written_as_a_file(snapshot_of, language):
    snapshot = snapshot_of(CALC)
    plan = starting_plan(propose_plan(snapshot), language, "build", snapshot)
    assert (plan.language, plan.kind) == (language, "build")
    assert f'language = "{language}"' in plan_as_toml(plan, snapshot)


@pytest.mark.parametrize("plan", [BUILD, Plan(kind="image", image="acme/calc:1"), Plan(kind="python", command="make")])
def test_a_repository_with_the_written_file_gets_the_same_plan(snapshot_of, plan):
    text = plan_as_toml(plan, snapshot_of(CALC))
    assert propose_plan(snapshot_of(CALC | {"patchbay.toml": text})).bare() == plan


@given(st.text(st.sampled_from("a \"'\\\n\t\x00\x7f#\N{NO-BREAK SPACE}é😀"), min_size=1))
def test_any_install_command_reads_back(line):
    assert parse_configuration(configuration_text(BUILD.but(install=[line])), "It").install == (line,)


def test_a_plan_that_no_file_can_state_is_not_offered_as_one(snapshot_of):
    assert plan_as_toml(Plan(kind="python", python="/my/python"), snapshot_of(CALC)) is None
    assert plan_as_toml(Plan(kind="python"), snapshot_of(CALC | {"requirements.txt": "attrs"})) is None
    assert plan_as_toml(Plan(kind="off"), snapshot_of(CALC)) is None
