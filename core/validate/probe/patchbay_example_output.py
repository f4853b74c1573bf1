"""This module runs in the tested project's interpreter. It captures an example's output, and keeps it comparable."""

import contextlib
import inspect
import io
import os
import re
import sys
import tempfile
import traceback
import warnings
from pathlib import Path
from typing import Any, List, Set

MAX_OUTPUT_BYTES = 2_000_000
"""A statement that prints more is stopped."""


class CapturedOutput:
    """A CapturedOutput takes all that the process and its children print, and gives them an empty input."""

    def __init__(self) -> None:
        self.real_stderr = os.dup(2)
        self._file = tempfile.TemporaryFile("w+b", buffering=0)  # noqa: SIM115
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(self._file.fileno(), 1)
        os.dup2(self._file.fileno(), 2)
        sys.stdout = _unbuffered_text(1)
        sys.stderr = _unbuffered_text(2)
        self._warnings: Set[str] = set()
        warnings.showwarning = self._show_warning

    def _show_warning(self, message: Any, category: type, *_location: Any, **_named: Any) -> None:
        """Prints a warning once for each statement, and without its line. Cached bytecode hides one about syntax."""
        text = "{}: {}".format(category.__name__, message)
        is_about_syntax = category is SyntaxWarning or "invalid escape sequence" in text
        is_about_display = "cannot show the figure" in text or "cannot be shown" in text
        if not is_about_syntax and not is_about_display and text not in self._warnings:
            self._warnings.add(text)
            print(text, file=sys.stderr)

    def is_too_long(self) -> bool:
        return os.fstat(self._file.fileno()).st_size > MAX_OUTPUT_BYTES

    def take(self) -> str:
        """Returns what was printed since the last call."""
        with contextlib.suppress(Exception):  # The example may have replaced or closed the stream.
            sys.stdout.flush()
        self._warnings.clear()
        self._file.seek(0)
        data = self._file.read(MAX_OUTPUT_BYTES) or b""
        self._file.truncate(0)
        self._file.seek(0)
        return data.decode("utf-8", "replace")


def _unbuffered_text(descriptor: int) -> Any:
    raw = io.FileIO(descriptor, "w", closefd=False)
    return io.TextIOWrapper(raw, encoding="utf-8", errors="backslashreplace", write_through=True)


class ProjectFolder:
    """A ProjectFolder tells the project's code from the example's own, and from that of libraries."""

    def __init__(self, roots: List[str], example_folder: Path) -> None:
        self._roots = sorted({*roots, *(os.path.realpath(root) for root in roots)}, key=len, reverse=True)
        self._example_name = example_folder.name
        any_root = "|".join(re.escape(root) for root in self._roots)
        # This finds `/srv/shop/cart.py:12` and `/srv/shop/cart.py", line 12`.
        self._location = re.compile(r'((?:{})/[^\s:"]+(?::|", line ))\d+'.format(any_root))
        self._own_files = re.compile(
            r"(?:{})/(?:[^\s/]+/)*?{}/files/?".format(any_root, re.escape(example_folder.name))
        )

    def relative_path(self, file_name: str) -> str:
        """Returns the path of one of the project's files from its root, and nothing for any other file."""
        for root in self._roots:
            if file_name.startswith(root + "/"):
                path = file_name[len(root) + 1 :]
                is_foreign = self._example_name in path or "site-packages/" in path
                return "" if is_foreign else path
        return ""

    def owns(self, value: Any) -> bool:
        """Says whether the value is a module, a class or a compiled function of the project."""
        kind = type(value)
        if issubclass(kind, type) or kind is type(len):
            value = sys.modules.get(getattr(value, "__module__", ""))
        elif not issubclass(kind, type(inspect)):
            return False
        return bool(self.relative_path(getattr(value, "__file__", None) or ""))

    def innermost_function(self, error: BaseException) -> str:
        """Returns the last function of the project through which the error has passed, as `path:function`."""
        functions = [""]
        for frame, _line in traceback.walk_tb(error.__traceback__):
            path = self.relative_path(frame.f_code.co_filename)
            if path:
                functions.append("{}:{}".format(path, frame.f_code.co_name))
        # Where a recursion runs out of room is a matter of chance.
        return min(functions[1:][-50:] or functions) if isinstance(error, RecursionError) else functions[-1]

    def without_locations(self, text: str) -> str:
        """Removes the work copy's path, and the numbers of the project's lines, which a patch shifts."""
        text = self._location.sub(r"\1…", self._own_files.sub("", text))
        for root in self._roots:
            text = text.replace(root + "/", "").replace(root, ".")
        for work_folder in {str(Path(root).parent) for root in self._roots} - {"/"}:
            text = text.replace(work_folder + "/", "(work)/")
        return text
