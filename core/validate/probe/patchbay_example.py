"""This program runs an example's statements one by one in the tested project's interpreter, and reports each result.

Its argument is the example's folder, which holds `statements.json` and the folder `files`.
"""

import __future__

import ast
import contextlib
import faulthandler
import inspect
import json
import linecache
import os
import random
import signal
import sys
import time
import types
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, List, Optional

from patchbay_example_calls import CallRecorder
from patchbay_example_output import CapturedOutput, ProjectFolder
from patchbay_example_tests import run_test
from patchbay_values import describe, describe_error, shorten

MAX_SHOWN_VALUES = 50
"""A loop shows the value of each expression in it, as in a REPL, up to this many."""
IMPORT_TIME_FACTOR = 3
"""An import gets this much more time, since it may have to compile the whole project."""
_TICK_SECONDS = 0.1
_GRACE_SECONDS = 5
_IMPORTS = (ast.Import, ast.ImportFrom)
_FUTURE_FLAGS = sum({getattr(__future__, name).compiler_flag for name in __future__.all_feature_names})


class _Stopped(BaseException):
    """This ends a statement at a limit. `except Exception` in the project does not catch it."""


class _Session:
    """A _Session holds the example's names, and runs its statements as a REPL would."""

    def __init__(self, settings: Dict[str, Any], project: ProjectFolder, script: Path) -> None:
        self.reached_project = False
        self._settings = settings
        self._project = project
        self._output = CapturedOutput()
        self._flags = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
        self._shown: List[str] = []
        self._own_display: Optional[Callable[[Any], Any]] = None
        """The example may set up a pretty-printer, whose output is then a part of each expression's result."""
        self._sources_by_name: Dict[str, str] = {}
        self._own_module = sys.modules["__main__"]  # Without a reference, this program's names could be cleared.
        self._names = vars(sys.modules.setdefault("patchbay_example_names", types.ModuleType("__main__")))
        self._names.update(__file__=str(script), run_test=lambda name: run_test(name, self._sources_by_name))
        sys.modules["__main__"] = sys.modules["patchbay_example_names"]

    def observe(self, code: str, number: int) -> Dict[str, str]:
        self._shown = []
        result = {}
        try:
            node = ast.parse(code).body[0]
            with self._limits(IMPORT_TIME_FACTOR if isinstance(node, _IMPORTS) else 1):
                result["value"] = self._run(node, code, "<statement {}>".format(number))
        except _Stopped as stopped:
            # How far it came differs from run to run.
            self._output.take()
            self.reached_project = self.reached_project or bool(self._project.innermost_function(stopped))
            return {"raised": str(stopped)}
        except BaseException as error:  # noqa: BLE001  `sys.exit` is a result like any other.
            result["raised"] = describe_error(error)
            result["raised_at"] = self._project.innermost_function(error)
            self.reached_project = self.reached_project or bool(result["raised_at"])
        result["output"] = self._output.take()
        if result["output"] and result.get("value") == "None":
            result["value"] = ""
        return {field: shorten(self._project.without_locations(text)) for field, text in result.items()}

    def _run(self, node: ast.stmt, code: str, file_name: str) -> str:
        """Runs a statement, and returns the text of its value."""
        linecache.cache[file_name] = (len(code), None, (code + "\n").splitlines(True), file_name)
        compiled = compile(ast.Interactive([node]), file_name, "single", self._flags, dont_inherit=True)
        self._flags |= compiled.co_flags & _FUTURE_FLAGS & ~inspect.CO_NESTED
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)):
            self._sources_by_name[node.name] = code
        if isinstance(node, ast.Expr) and any(self._project.owns(self._names.get(name)) for name in compiled.co_names):
            self.reached_project = True  # A constant or a compiled function is used without any call in Python.
        if not self.reached_project and not isinstance(node, _IMPORTS):
            sys.setprofile(self._watch_for_project)
        if sys.displayhook not in (self._show, sys.__displayhook__):
            self._own_display = sys.displayhook
        sys.displayhook = self._show
        try:
            coroutine = eval(compiled, self._names)
            if compiled.co_flags & inspect.CO_COROUTINE:
                __import__("asyncio").run(coroutine)
        finally:
            sys.setprofile(None)
        if isinstance(node, _IMPORTS) and "numpy.random" in sys.modules:
            sys.modules["numpy.random"].seed(0)
        if code.endswith("show()"):
            _draw_figures()
        return self._value_of(node)

    def _value_of(self, node: ast.stmt) -> str:
        if isinstance(node, ast.Expr):
            return "\n".join(self._shown) or "None"
        target = node.targets[0] if isinstance(node, ast.Assign) else None
        if isinstance(node, (ast.AugAssign, ast.AnnAssign)):
            target = node.target
        if isinstance(target, ast.Name) and target.id in self._names:
            return str(describe(self._names[target.id]))
        if isinstance(target, (ast.Tuple, ast.List)):
            return str(describe(tuple(self._names[name.id] for name in target.elts if isinstance(name, ast.Name))))
        return "\n".join(self._shown)

    def _show(self, value: Any) -> None:
        if value is None or len(self._shown) >= MAX_SHOWN_VALUES:
            return
        self._names["_"] = value
        self._shown.append(repr(value))
        if self._own_display:
            self._own_display(value)
        kind: Any = type(value)
        if kind.__repr__ is object.__repr__ and hasattr(kind, "_repr_png_"):
            value._repr_png_()  # A notebook draws such an object, and the reporter may have seen that fail.

    def _watch_for_project(self, frame: types.FrameType, event: str, _argument: Any) -> None:
        if event == "call" and self._project.relative_path(frame.f_code.co_filename):
            self.reached_project = True
            sys.setprofile(None)

    @contextlib.contextmanager
    def _limits(self, time_factor: int) -> Iterator[None]:
        seconds = self._settings["seconds"] * time_factor
        deadline = time.monotonic() + seconds

        def check(_signal: int, _frame: Optional[types.FrameType]) -> None:
            if time.monotonic() > deadline:
                raise _Stopped(self._settings["timeout_error"])
            if self._output.is_too_long():
                raise _Stopped("OverflowError: the statement printed too much")

        signal.signal(signal.SIGALRM, check)
        signal.setitimer(signal.ITIMER_REAL, _TICK_SECONDS, _TICK_SECONDS)
        # Compiled code takes no notice of a signal, so this ends the whole process a little later.
        faulthandler.dump_traceback_later(seconds + _GRACE_SECONDS, exit=True, file=self._output.real_stderr)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            faulthandler.cancel_dump_traceback_later()


def _draw_figures() -> None:
    """Without a display, `show()` draws nothing, and so would hide an error in drawing."""
    pyplot = sys.modules.get("matplotlib.pyplot")
    if pyplot:
        for number in pyplot.get_fignums():
            pyplot.figure(number).canvas.draw()
        pyplot.close("all")


def main(folder: Path) -> None:
    settings = json.loads((folder / "statements.json").read_text(encoding="ascii"))
    log = Path(os.environ.pop("PATCHBAY_OBSERVATIONS")).open("a", encoding="ascii", buffering=1)  # noqa: SIM115
    roots = json.loads(Path(os.environ["PATCHBAY_ORDER"]).read_text(encoding="ascii"))["roots"]
    # A test runner that the example starts is a part of the example, and reports nothing to Patchbay.
    for name in ("PYTEST_PLUGINS", "PATCHBAY_REPORT"):
        os.environ.pop(name, None)
    os.environ["MPLBACKEND"] = "Agg"
    files = folder / "files"
    sys.path[:] = [str(files), *(str(Path(path).absolute()) for path in sys.path)]
    if files.exists():
        os.chdir(str(files))
    sys.argv = ["example.py"]
    random.seed(0)

    own_process = os.getpid()
    project = ProjectFolder(roots, folder)
    session = _Session(settings, project, files / "example.py")
    calls = CallRecorder(project)
    log.write(json.dumps({"key": settings["started_key"]}) + "\n")
    for number, statement in enumerate(settings["statements"], 1):
        with calls.recording() if settings["records_calls"] else contextlib.ExitStack():
            result = session.observe(statement["code"], number)
        if os.getpid() != own_process:
            break
        log.write(json.dumps(dict(result, key=statement["key"], called=calls.lines_by_path())) + "\n")
        if session.reached_project:
            log.write(json.dumps({"key": settings["reached_key"]}) + "\n")
    os._exit(0)  # A thread that the example has left running must not keep the process alive.


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
