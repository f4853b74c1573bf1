"""This module turns the `manage.py` commands of an issue into statements."""

import re
import shlex

from core.issue_examples.django.steps import ParsedStep

MAX_COMMANDS = 4

_COMMAND = re.compile(
    r"""
    ^[ \t]* (\S{0,60}[$%>][ ])? `?                       # a prompt
    ((python[\d.]*[ ])?(\./)?manage\.py | django-admin(\.py)? | python[\d.]*[ ]-m[ ]django)
    [ ](?P<arguments>[^`\n|<>;&]{1,200}) `? $
    """,
    re.M | re.X,
)
"""This matches a line such as `$ python manage.py dumpdata --indent 2`."""
_LEFT_OUT = ("runserver", "testserver", "shell", "dbshell", "test", "startproject", "startapp", "createsuperuser")
"""These wait for a person, or make the project that the script already is."""
_SHOWN_OTHERWISE = ("makemigrations", "migrate", "sqlmigrate", "squashmigrations")


def management_commands(issue_text: str) -> list[ParsedStep]:
    calls = []
    for found in _COMMAND.finditer(issue_text):
        try:
            words = shlex.split(found["arguments"])
        except ValueError:
            continue
        if words and words[0].isidentifier() and words[0] not in (*_LEFT_OUT, *_SHOWN_OTHERWISE):
            calls.append(f"call_command({', '.join(map(repr, words))})")
    return [ParsedStep(call) for call in list(dict.fromkeys(calls))[:MAX_COMMANDS]]
