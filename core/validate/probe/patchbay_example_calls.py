"""This module notes which of the project's functions a statement of an example calls. The ranking uses that."""

import contextlib
import inspect
import sys
import types
from typing import Any, Dict, Iterator, List, Tuple

from patchbay_example_output import ProjectFolder

MAX_FILES = 200
MAX_FUNCTIONS = 2500
"""With these limits, a statement's report stays below the length that Patchbay reads."""


class CallRecorder:
    """A CallRecorder watches only calls, and no lines, so that it slows the example down as little as it can."""

    def __init__(self, project: ProjectFolder) -> None:
        self._project = project
        self._called: Dict[int, types.CodeType] = {}
        """Equal functions in two files compare as equal, so their identities are the keys."""
        self._import_depth = 0

    @contextlib.contextmanager
    def recording(self) -> Iterator[None]:
        self._called = {}
        self._import_depth = 0
        sys.settrace(self._note_call)
        try:
            yield
        finally:
            sys.settrace(None)

    def lines_by_path(self) -> List[Tuple[str, List[int]]]:
        """Returns the first line of each function that was called. Beyond the limits, the latest ones are kept."""
        functions = []
        for code in self._called.values():
            path = self._project.relative_path(code.co_filename)
            is_class_body = not code.co_flags & inspect.CO_OPTIMIZED
            if path and not is_class_body:
                functions.append((path, code.co_firstlineno))
        lines: Dict[str, List[int]] = {}
        for path, line in functions[-MAX_FUNCTIONS:]:
            lines.setdefault(path, []).append(line)
        return list(lines.items())[-MAX_FILES:]

    def _note_call(self, frame: types.FrameType, _event: str, _argument: Any) -> Any:
        """What a module calls while it is imported is left out, since every example would call that."""
        code = frame.f_code
        if code.co_name == "<module>" and not code.co_filename.startswith("<"):
            self._import_depth += 1
            return self._note_end_of_import
        if not self._import_depth:
            self._called[id(code)] = code
        return None

    def _note_end_of_import(self, _frame: types.FrameType, event: str, _argument: Any) -> Any:
        if event == "return":
            self._import_depth -= 1
        return self._note_end_of_import
