"""This program runs an example's shell commands one by one, and reports the output and the exit status of each.

Its argument is the example's folder, which holds `statements.json`, `programs.json` and the folder `files`.
"""

import contextlib
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict

from patchbay_example_output import MAX_OUTPUT_BYTES, ProjectFolder
from patchbay_values import shorten

_NOT_FOUND = 127
_VARYING = (
    (r"\x1b\[[0-9;]*[A-Za-z]", ""),  # colours
    (r"\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d([.,]\d+)?)?", "(time)"),  # 2024-05-01 12:00:03
    (r"(?<![\w.])(\d+\.\d+ ?(s|secs?|seconds)|\d+(\.\d+)? ?ms)\b( \(\d+:\d\d:\d\d\))?", "(duration)"),  # in 0.12s
    (r'\btime="\d+\.\d+"', 'time="(duration)"'),  # in a JUnit report
    (r"(?m)^={3,} (.*\(duration\).*?) ={3,}$", r"=== \1 ==="),  # The line's filling depends on the duration's length.
    (r"\(node:\d+\)", "(node)"),
    (r"\bpytest-of-\w+/pytest-\d+", "pytest-of-user/pytest-0"),
)
_PYTHON_TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n(?P<frames>(?: .*\n)+)(?:\w+\.)*(?P<error>\w+(?::.*)?)$", re.M
)
"""This finds a whole traceback. Its frames move with every patch."""
_FRAME = re.compile(r'File "([^"]+)", line \d+, in (\S+)')
_NODE_FRAME = re.compile(r"\n +at .*")
_COMMAND = """\
if [ -f {state} ]; then . {state} 2>/dev/null; fi
trap 'status=$?; {{ export -p; typeset -f; echo "cd \\"\\$PWD\\""; }} >{state} 2>/dev/null; exit $status' EXIT
set -a
{code}
"""
"""Each command has a shell of its own, which leaves its variables, functions and folder to the next."""
_CONSOLE_SCRIPT = "import sys\nimport {module}\nsys.exit({module}.{function}())\n"


def _write_programs(folder: Path, programs: Dict[str, Any]) -> None:
    """Writes each program as a script that starts the work copy's code, even if a command sets PYTHONPATH."""
    python = 'PYTHONPATH="${{PYTHONPATH:+$PYTHONPATH:}}"{} exec {}'.format(
        shlex.quote(os.environ["PYTHONPATH"]), shlex.quote(sys.executable)
    )
    lines = {"python": python, "python3": python, "pytest": python + " -m pytest", "py.test": python + " -m pytest"}
    (folder / "scripts").mkdir(parents=True)
    for name, entry_point in programs["python"].items():
        module, _, function = entry_point.partition(":")
        script = folder / "scripts" / name
        script.write_text(_CONSOLE_SCRIPT.format(module=module, function=function), encoding="utf-8")
        lines[name] = "{} {}".format(python, shlex.quote(str(script)))
    for name, file in programs["node"].items():
        lines[name] = "exec node " + shlex.quote(str(Path.cwd() / file))
    for name, line in lines.items():
        (folder / name).write_text('#!/bin/sh\n{} "$@"\n'.format(line), encoding="utf-8")
        (folder / name).chmod(0o755)


def _run(code: str, own_folder: Path, start_folder: Path, seconds: float) -> Any:
    """Returns the exit status, or None if the command did not end in time. Its output is in the file `output`."""
    script = own_folder / "command"
    script.write_text(_COMMAND.format(state=shlex.quote(str(own_folder / "state")), code=code), encoding="utf-8")
    with (own_folder / "output").open("wb") as output:
        process = subprocess.Popen(
            [shutil.which("bash") or "sh", str(script)],
            cwd=str(start_folder),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        with contextlib.suppress(OSError):
            os.killpg(process.pid, signal.SIGKILL)


def _result(output: str, status: int, project: ProjectFolder) -> Dict[str, str]:
    """A Python program that ends with a traceback has raised its error."""
    result = {"value": "exit status {}".format(status)}
    tracebacks = list(_PYTHON_TRACEBACK.finditer(output))
    if status == _NOT_FOUND:
        result["raised"] = "FileNotFoundError: " + output.strip().rpartition("\n")[2]
    elif status and tracebacks and output.count("\n", tracebacks[-1].end()) <= 3:
        result["raised"] = tracebacks[-1].group("error")
        for file, function in _FRAME.findall(tracebacks[-1].group("frames")):
            if project.relative_path(file):
                result["raised_at"] = "{}:{}".format(project.relative_path(file), function)
        output = output[: tracebacks[0].start()]
    output = _NODE_FRAME.sub("", _PYTHON_TRACEBACK.sub(r"Traceback: \g<error>", output))
    for pattern, replacement in _VARYING:
        output = re.sub(pattern, replacement, output)
    return dict(result, output=output)


def main(folder: Path) -> None:
    settings = json.loads((folder / "statements.json").read_text(encoding="ascii"))
    programs = json.loads((folder / "programs.json").read_text(encoding="ascii"))
    log_path = Path(os.environ.pop("PATCHBAY_OBSERVATIONS"))
    project = ProjectFolder(json.loads(Path(os.environ["PATCHBAY_ORDER"]).read_text(encoding="ascii"))["roots"], folder)
    own_folder = log_path.parent / "shell"
    _write_programs(own_folder / "bin", programs)
    scratch = folder / "files"
    scratch.mkdir(exist_ok=True)
    if not programs["stays_in_project"]:  # A tool would find the project's own settings in the folders above.
        scratch = Path(shutil.move(str(scratch), str(log_path.parent / "example")))
    for name in ("PYTEST_PLUGINS", "PATCHBAY_REPORT", "PYTHONPATH"):
        os.environ.pop(name, None)
    search_path = str(own_folder / "bin") + os.pathsep + os.environ["PATH"]
    os.environ.update(
        PATH=search_path, PYTHONUNBUFFERED="1", NO_COLOR="1", COLUMNS="80", SOURCE_DATE_EPOCH="1600000000"
    )

    with log_path.open("a", encoding="ascii", buffering=1) as log:
        log.write(json.dumps({"key": settings["started_key"]}) + "\n")
        log.write(json.dumps({"key": settings["reached_key"]}) + "\n")
        for statement in settings["statements"]:
            status = _run(statement["code"], own_folder, scratch, settings["seconds"])
            with (own_folder / "output").open("rb") as file:
                output = file.read(MAX_OUTPUT_BYTES).decode("utf-8", "replace")
            output = re.sub(re.escape(str(own_folder / "command")) + r": (line )?\d+: ", "", output)
            output = output.replace(str(scratch) + "/", "").replace(str(scratch), ".")
            result = {"raised": settings["timeout_error"]} if status is None else _result(output, status, project)
            texts = {field: shorten(project.without_locations(text)) for field, text in result.items()}
            log.write(json.dumps(dict(texts, key=statement["key"])) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
