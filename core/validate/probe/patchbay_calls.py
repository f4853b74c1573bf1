"""This module runs inside the tested project's interpreter, and records the calls to chosen functions.

A function's body is rewritten in memory as it is imported. No wrapper is put around it, and it gets no new local
variable, so its signature, its `locals()` and the depth of the stack stay as they are.
"""

import ast
import builtins
import hashlib
import json
import os
import sys
import threading
from typing import Any, Dict, Iterator, List, Optional, Tuple, cast

import patchbay_marks
from patchbay_values import describe, describe_error, describe_parts, describe_without_fields, shorten

RECORDER_NAME = "__patchbay_calls__"
MAX_LOG_BYTES = 5_000_000
MAX_YIELDS = 50
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


class Recorder:
    """The rewritten functions call this object. Its memory is bounded, however often they do."""

    def __init__(self, log_path: str, calls_per_test: int) -> None:
        self._log_path = log_path
        self._calls_per_test = calls_per_test
        self._test = ""
        self._counts: Dict[str, int] = {}
        """This counts the current test's calls, by function, and by function and arguments."""
        self._thread = threading.local()
        self.calls_by_frame: Dict[int, Call] = {}
        # The tests may replace these functions with mocks.
        self._system = (os.open, os.fstat, os.write, os.close)
        self._to_json = json.dumps

    def call(self, function: str, arguments: Dict[str, Any]) -> Any:
        """Returns the context manager in which the function's body runs."""
        test = patchbay_marks.marks.test
        if not test or getattr(self._thread, "is_describing", False):
            return _UNRECORDED
        if test != self._test:
            self._test = test
            self._counts = {}
        if self._count(function) > self._calls_per_test:
            return _UNRECORDED
        texts = {name: self.describe(value, describe_without_fields) for name, value in arguments.items()}
        key = hashlib.sha256(ascii((test, function, texts)).encode()).hexdigest()[:16]
        fields = {"key": "{}-{}".format(key, self._count(key)), "function": function, "test": test}
        fields["input"] = "{}({})".format(function.rpartition(":")[2], _join(texts))
        return Call(self, id(sys._getframe(1)), fields, arguments)

    def state_of(self, arguments: Dict[str, Any]) -> Dict[str, str]:
        """Returns the texts of the arguments, field by field."""
        self._thread.is_describing = True
        try:
            return {part: text for name in arguments for part, text in describe_parts(name, arguments[name]).items()}
        except Exception:  # noqa: BLE001  The stack may be full, or another thread may be changing an object.
            return {}
        finally:
            self._thread.is_describing = False

    def _count(self, name: str) -> int:
        self._counts[name] = self._counts.get(name, 0) + 1
        return self._counts[name]

    def returned(self, value: Any) -> Any:
        call = self.calls_by_frame.get(id(sys._getframe(1)))
        if call is not None:
            call.returned = value
        return value

    def yielded(self, value: Any) -> Any:
        call = self.calls_by_frame.get(id(sys._getframe(1)))
        if call is not None:
            call.add_yield(value)
        return value

    def delegated(self, iterable: Any) -> Any:
        call = self.calls_by_frame.get(id(sys._getframe(1)))
        can_be_watched = call is not None and hasattr(type(iterable), "__iter__")
        return _WatchedIterator(iter(iterable), cast(Call, call)) if can_be_watched else iterable

    def describe(self, value: Any, describer: Any = describe) -> str:
        """Describes a value. Calls that its `__repr__` makes are not recorded."""
        self._thread.is_describing = True
        try:
            return cast(str, describer(value))
        except RecursionError:
            return "…"
        finally:
            self._thread.is_describing = False

    def log(self, fields: Dict[str, str]) -> None:
        open_file, status_of, write, close = self._system
        file = open_file(self._log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
        if status_of(file).st_size < MAX_LOG_BYTES:
            write(file, (self._to_json(fields) + "\n").encode())
        close(file)


class Call:
    """A Call collects what one call does, and logs that when it ends."""

    def __init__(self, recorder: Recorder, frame: int, fields: Dict[str, str], arguments: Dict[str, Any]) -> None:
        self._recorder = recorder
        self._frame = frame
        self._fields = fields
        self._arguments = arguments
        self._first_state = recorder.state_of(arguments)
        self._yields: List[str] = []
        self._yield_count = 0
        self.returned: Any = None

    def add_yield(self, value: Any) -> None:
        self._yield_count += 1
        if self._yield_count <= MAX_YIELDS:
            self._yields.append(self._recorder.describe(value))

    def __enter__(self) -> None:
        self._recorder.calls_by_frame[self._frame] = self

    def __exit__(self, kind: Any, error: Optional[BaseException], traceback: Any) -> None:
        self._recorder.calls_by_frame.pop(self._frame, None)
        try:
            self._recorder.log(dict(self._fields, **self._results(error)))
        except Exception:  # noqa: BLE001  The stack may be full, or the interpreter may be shutting down.
            return

    def _results(self, error: Optional[BaseException]) -> Dict[str, str]:
        recorder = self._recorder
        state = recorder.state_of(self._arguments)
        results = {
            "mutated": _join({part: text for part, text in state.items() if text != self._first_state.get(part)})
        }
        if error is not None and not isinstance(error, GeneratorExit):
            results["raised"] = recorder.describe(error, describe_error)
        elif self._yield_count:
            rest = ", … {} in all".format(self._yield_count) if self._yield_count > MAX_YIELDS else ""
            results["value"] = shorten("yields {}{}".format(", ".join(self._yields), rest))
        else:
            results["value"] = recorder.describe(self.returned)
        return results


def _join(texts: Dict[str, str]) -> str:
    return cast(str, shorten(", ".join("{}={}".format(name, text) for name, text in texts.items())))


class _Unrecorded:
    def __enter__(self) -> None:
        return None

    def __exit__(self, *details: Any) -> None:
        return None


_UNRECORDED = _Unrecorded()


class _WatchedIterator:
    """This stands between `yield from` and its iterator. It has `throw` and `close` only if that iterator has."""

    def __init__(self, iterator: Any, call: Call) -> None:
        self._iterator = iterator
        self._call = call

    def __iter__(self) -> "_WatchedIterator":
        return self

    def __next__(self) -> Any:
        return self._noted(next(self._iterator))

    def send(self, value: Any) -> Any:
        return self._noted(self._iterator.send(value))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._iterator, name)

    def _noted(self, value: Any) -> Any:
        self._call.add_yield(value)
        return value


def install(order: Dict[str, Any]) -> None:
    """Makes Python rewrite the functions in `order["recorded"]`, which maps each path and name to its parameters."""
    setattr(builtins, RECORDER_NAME, Recorder(os.environ["PATCHBAY_OBSERVATIONS"], order["calls_per_test"]))

    def rewrite_functions(tree: ast.AST, path: str) -> None:
        for name, function in list(_functions_in(tree, "")):
            parameters = order["recorded"][path].get(name)
            if parameters is not None:
                _rewrite(function, "{}:{}".format(path, name), parameters)

    patchbay_marks.rewrite_on_import(order["roots"], order["recorded"], rewrite_functions)


def _functions_in(node: ast.AST, prefix: str) -> Iterator[Tuple[str, Any]]:
    """Yields the functions and methods with their dotted names, but none that is nested in a function."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            yield prefix + child.name, child
        else:
            inner_prefix = prefix + child.name + "." if isinstance(child, ast.ClassDef) else prefix
            yield from _functions_in(child, inner_prefix)


def _rewrite(function: Any, name: str, parameters: List[str]) -> None:
    """Puts the body in a `with` block. `parameters` are those without any patch, so that calls can be matched."""
    own_parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    arguments = ", ".join("{0!r}: {0}".format(parameter) for parameter in parameters if parameter in own_parameters)
    first = 0 if ast.get_docstring(function, clean=False) is None else 1
    body = [_ResultMarker().visit(statement) for statement in function.body[first:]]
    if not body:
        return
    block = cast(ast.With, ast.parse("with {}.call({!r}, {{{}}}): pass".format(RECORDER_NAME, name, arguments)).body[0])
    for node in ast.walk(block):
        ast.copy_location(node, body[0])
    block.body = body
    function.body[first:] = [block]


class _ResultMarker(ast.NodeTransformer):
    """This passes each value that a function returns or yields through the recorder."""

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, (*_FUNCTIONS, ast.Lambda, ast.ClassDef)):
            return node
        self.generic_visit(node)
        method = {ast.Return: "returned", ast.Yield: "yielded", ast.YieldFrom: "delegated"}.get(type(node))
        value = getattr(node, "value", None)
        if method and value is not None:
            target = ast.Attribute(ast.Name(RECORDER_NAME, ast.Load()), method, ast.Load())
            cast(Any, node).value = ast.copy_location(ast.Call(target, [value], []), value)
        return node
