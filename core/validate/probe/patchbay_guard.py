"""This module runs inside the tested project's interpreter, and notes which parts of the test runner get replaced.

It remembers the functions and classes of each guarded module as soon as that has been imported, which is before any
other code can change them. It writes the dotted name of each one that differs later to a file, one name on a line.
"""

import atexit
import builtins
import os
import sys
from operator import attrgetter, is_
from types import FunctionType, ModuleType
from typing import Any, Callable, Dict, Iterator, List, Mapping, Set

GUARDED_MODULES = frozenset(
    """
    builtins doctest
    unittest unittest.async_case unittest.case unittest.loader unittest.main unittest.result unittest.runner
    unittest.suite unittest.mock
    pytest _pytest.assertion _pytest.assertion.rewrite _pytest.doctest _pytest.main _pytest.nodes _pytest.outcomes
    _pytest.python _pytest.python_api _pytest.approx _pytest.raises _pytest.recwarn _pytest.reports _pytest.runner
    _pytest.skipping _pytest.subtests _pytest.unittest
    pluggy._callers pluggy._hooks pluggy._manager pluggy._result pluggy.callers pluggy.hooks pluggy.manager
    django.test django.test.runner django.test.testcases
    patchbay_one_file patchbay_probe patchbay_report patchbay_unittest
    """.split()  # noqa: SIM905
)
_OFTEN_MOCKED = ("builtins.input", "builtins.open", "builtins.print")
"""Tests and programs replace these for reasons of their own."""
_code_of = attrgetter("__code__")


class Namespace:
    """A Namespace remembers what a module or a class held when it was imported."""

    def __init__(self, name: str, owner: Any) -> None:
        self._name = name
        self._owner = owner
        self._members: Mapping[str, Any] = vars(owner)
        self._originals = {key: value for key, value in self._members.items() if _is_behaviour(value)}
        self._last_values = list(self._members.values())
        functions = {key: _function_within(value) for key, value in self._originals.items()}
        self._functions = {key: value for key, value in functions.items() if isinstance(value, FunctionType)}
        self._codes = [function.__code__ for function in self._functions.values()]

    def looks_unchanged(self) -> bool:
        """Returns whether all is as it was at the last comparison. This runs after each test, so it loops in C."""
        values = list(self._members.values())
        return (
            len(values) == len(self._last_values)
            and all(map(is_, values, self._last_values))
            and all(map(is_, map(_code_of, self._functions.values()), self._codes))
        )

    def changes(self) -> List[str]:
        """Returns the dotted names of the members that were replaced, removed, overridden or given other code."""
        members = dict(self._members)
        self._last_values = list(members.values())
        keys = [key for key, original in self._originals.items() if members.get(key) is not original]
        keys += [key for key in members if key not in self._originals and self._overrides(key, members[key])]
        for key, code in zip(self._functions, self._codes):  # noqa: B905
            if self._functions[key].__code__ is not code:
                keys.append(key)
        return ["{}.{}".format(self._name, key) for key in keys]

    def _overrides(self, key: str, value: Any) -> bool:
        """Returns whether a new member hides one that a class inherits, or a built-in that a module uses."""
        if not _is_behaviour(value) or self._owner is builtins:
            return False
        if isinstance(self._owner, type):
            return any(key in vars(base) for base in self._owner.__mro__[1:])
        return key in vars(builtins) and not key.startswith("_")


def _is_behaviour(value: Any) -> bool:
    """Returns whether a member is code, as opposed to data that changes in any run."""
    return callable(value) or issubclass(type(value), (classmethod, staticmethod, property, ModuleType))


def _function_within(member: Any) -> Any:
    if issubclass(type(member), (classmethod, staticmethod)):
        return member.__func__
    if type(member) is property:
        return member.fget
    return member


class Guard:
    """A Guard compares the guarded modules with what they were. As an import finder, it sees each one arrive."""

    def __init__(self, log_path: str, roots: List[str]) -> None:
        self._log_path = log_path
        self._roots = tuple(root + os.sep for root in roots)
        self._modules: Dict[str, Any] = {}
        self._namespaces: List[Namespace] = []
        self._logged: Set[str] = set(_OFTEN_MOCKED)
        # The tests may replace these functions with mocks.
        self._open = os.open
        self._write = os.write
        self._close = os.close

    def remember(self, name: str, module: Any) -> None:
        """Remembers a module that has just been imported, and the classes that it defines."""
        self._modules[name] = module
        self._namespaces.append(Namespace(name, module))
        if module is not builtins:  # The built-in classes cannot be changed.
            self._namespaces.extend(_classes_defined_in(name, module))
        file = getattr(module, "__file__", None) or ""
        if file.startswith(self._roots) and "site-packages" not in file:
            self.log(name)  # A file of the project has taken the module's place.

    def check(self) -> None:
        """Logs every part that differs from what it was."""
        for name, module in list(self._modules.items()):
            if sys.modules.get(name, module) is not module:
                self.log(name)
        for namespace in self._namespaces:
            if not namespace.looks_unchanged():
                for name in namespace.changes():
                    self.log(name)

    def log(self, name: str) -> None:
        if name not in self._logged:
            self._logged.add(name)
            file = self._open(self._log_path, os.O_WRONLY | os.O_APPEND | os.O_CREAT)
            self._write(file, name.encode("utf-8", "replace") + b"\n")
            self._close(file)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        """Finds a guarded module as the other finders do, and arranges to remember it once it has run."""
        if name not in GUARDED_MODULES or name in self._modules:
            return None
        for finder in sys.meta_path:
            if finder is self or not hasattr(finder, "find_spec"):
                continue
            spec = finder.find_spec(name, path, target)
            if spec is not None:
                self._remember_after_loading(name, spec.loader)
                return spec
        return None

    def _remember_after_loading(self, name: str, loader: Any) -> None:
        if not hasattr(loader, "exec_module"):
            return
        execute: Callable[[Any], None] = loader.exec_module

        def execute_and_remember(module: Any) -> None:
            execute(module)
            if module.__name__ == name:  # One loader may serve several modules.
                self.remember(name, module)

        loader.exec_module = execute_and_remember


def _classes_defined_in(name: str, module: Any) -> Iterator[Namespace]:
    for key, value in list(vars(module).items()):
        # `isinstance` would ask a lazy object, such as Django's settings, for its class, and so wake it too early.
        if issubclass(type(value), type) and value.__module__ == name and value.__name__ == key:
            yield Namespace("{}.{}".format(name, key), value)


def install(order: Dict[str, Any]) -> None:
    """Starts to guard the test runner. This must be called before any of the project's code is imported."""
    import patchbay_report

    guard = Guard(order["runner_changes"], order["roots"])
    patchbay_report.check_runner = guard.check
    patchbay_report.log_runner_change = guard.log
    for name in GUARDED_MODULES.intersection(sys.modules):
        guard.remember(name, sys.modules[name])
    sys.meta_path.insert(0, guard)
    # This last check happens even if the probe's own calls have been replaced.
    atexit.register(guard.check)
    del sys.modules[__name__]  # Code that replaces the probe's functions by name does not find the guard.
