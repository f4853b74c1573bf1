"""This module makes the command that loads a project's tests after a build, without running any."""

import re

HEADING = "Loading the tests"
"""The check prints this first, which tells its log from that of the install commands."""
_PYTEST = re.compile(r"\b(pytest|py\.test)\b")
_DJANGO = re.compile(r"\b(manage\.py|django) test\b")
_UNITTEST = re.compile(r"-m\s*unittest\b")
_SHELL_OPERATOR = re.compile(r"[;&|<>\n]")


def start_check_of(command: str) -> str:
    """Returns the check for a test command, or nothing if its runner cannot be kept from running the tests."""
    last_command = _SHELL_OPERATOR.split(command)[-1]
    if _PYTEST.search(command):
        line = f"export PYTEST_PLUGINS=patchbay_start\n{command}"
    elif _DJANGO.search(last_command):
        line = f"{command} --tag no-test-has-this-tag"  # Django still reports the modules that it cannot import.
    elif _UNITTEST.search(last_command):
        line = f"{command} -k no-test-has-this-name || [ $? = 5 ]"  # 5 says that no test ran.
    else:
        return ""
    import_folders = '"$VIRTUAL_ENV/../scripts:$PWD/src:$PWD/lib:$PWD"'
    return "\n".join([f"echo {HEADING}", f"export PYTHONPATH={import_folders}", line])
