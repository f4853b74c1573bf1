"""Today's product offers everything that each release offered."""

import pytest

from tests.promises.command_line import command_line_breaks, describe_command_line
from tests.promises.json_output import describe_json_output, json_breaks
from tests.promises.python_changes import python_breaks
from tests.promises.python_interface import describe_python_interface
from tests.promises.record import RELEASED, read_record
from tests.promises.routes import describe_routes, route_breaks

RELEASES = sorted(RELEASED.iterdir())


def assert_nothing_breaks(record_name, find_breaks, today):
    assert RELEASES
    breaks = []
    for release in RELEASES:
        breaks += [f"Since {release.name}: {text}" for text in find_breaks(read_record(release, record_name), today)]
    assert not breaks, "\n".join(breaks)


def test_every_released_python_name_keeps_its_arguments_and_fields():
    assert_nothing_breaks("python", python_breaks, describe_python_interface())


def test_every_released_command_keeps_its_arguments_flags_and_variables():
    assert_nothing_breaks("commands", command_line_breaks, describe_command_line())


@pytest.mark.slow
def test_every_released_route_keeps_its_parameters_and_answers(tmp_path):
    assert_nothing_breaks("routes", route_breaks, describe_routes(tmp_path))


@pytest.mark.slow
def test_every_released_json_field_keeps_its_type(tmp_path):
    assert_nothing_breaks("json", json_breaks, describe_json_output(tmp_path))


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_a_record_has_a_sample_of_every_command_that_prints_json(release):
    commands = read_record(release, "commands")["commands"]
    with_json = {name.removeprefix("patchbay ") for name, parameters in commands.items() if "--json" in parameters}
    sampled = {name.partition(",")[0] for name in read_record(release, "json")}
    assert sampled == with_json
