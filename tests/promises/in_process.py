"""This module runs the `patchbay` command within the calling process, which spares the time of its imports."""

import io
import json
import os
import sys
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest import mock

import cli


@dataclass(frozen=True)
class Finished:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)


def patchbay(*arguments):
    """Runs the command. Whatever it changes in the environment is undone afterwards."""
    stdout = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
    stderr = io.StringIO()
    argv = ["patchbay", *map(str, arguments)]
    status = 0
    with mock.patch.object(sys, "argv", argv), mock.patch.dict(os.environ):
        try:
            with redirect_stdout(stdout), redirect_stderr(stderr):
                cli.main()
        except SystemExit as exit_request:
            status = exit_request.code or 0
    return Finished(status, stdout.buffer.getvalue().decode(), stderr.getvalue())


def succeed(*arguments):
    finished = patchbay(*arguments)
    assert finished.status == 0, finished.stderr
    return finished
