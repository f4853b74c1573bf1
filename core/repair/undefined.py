"""Finds the names that a Python file uses and does not define, whichever version of Python it is written for."""

import ast
from functools import lru_cache

from core.repo.languages.python import read_any_version
from core.repo.languages.python_features import MINOR_VERSION_BY_BUILTIN


@lru_cache(maxsize=64)
def undefined_names(code: bytes) -> frozenset[str]:
    """Returns the names that neither the code nor any version of Python defines, as pyflakes finds them."""
    from pyflakes.checker import Checker
    from pyflakes.messages import UndefinedName

    reading = read_any_version(code)
    if reading is None:
        return frozenset()
    _blank_annotations(reading.tree)
    try:
        messages = Checker(reading.tree, "__init__.py").messages
    except RecursionError:
        return frozenset()
    names = frozenset(str(message.message_args[0]) for message in messages if isinstance(message, UndefinedName))
    return names.difference(reading.type_parameters, MINOR_VERSION_BY_BUILTIN)


def _blank_annotations(tree: ast.Module) -> None:
    """Replaces each annotation by `None`. Python may never evaluate one, so an undefined name there is harmless."""
    for node in ast.walk(tree):
        for field in ("annotation", "returns"):
            annotation = getattr(node, field, None)
            if annotation is not None:
                setattr(node, field, ast.copy_location(ast.Constant(None), annotation))
