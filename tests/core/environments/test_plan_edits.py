from core.environments.plan import Plan
from core.environments.plan_edits import editable_texts, plan_changes

BUILD = Plan(kind="build", python="3.12", install=("uv pip install -e .",))


def test_an_untouched_form_changes_nothing():
    assert plan_changes(BUILD, "build", editable_texts(BUILD, "build")) == {}
    assert plan_changes(BUILD, "build", {"command": " python -m pytest "}) == {}


def test_each_line_that_is_not_blank_is_an_install_command():
    assert plan_changes(BUILD, "build", {"install": "first\n \nsecond\n"})["install"] == ("first", "second")


def test_a_version_of_python_does_not_become_the_path_of_an_interpreter():
    assert plan_changes(BUILD, "python", {}) == {"kind": "python", "python": ""}
