"""This module lists what recent versions of Python have added. A new version needs its entries here."""

from typing import NamedTuple


class Feature(NamedTuple):
    """A Feature is a part of the language that came with Python 3.`minor_version`."""

    minor_version: int
    description: str


TYPE_PARAMETERS = Feature(12, "type parameters")
TYPE_STATEMENT = Feature(12, "a type statement")
NESTED_F_STRING = Feature(12, "an f-string with its own quotes, a backslash or a line break in its braces")
TYPE_PARAMETER_DEFAULT = Feature(13, "a default for a type parameter")
T_STRING = Feature(14, "a t-string")
BARE_EXCEPTION_LIST = Feature(14, "a list of exceptions without brackets")
LAZY_IMPORT = Feature(15, "a lazy import")
UNPACKING_COMPREHENSION = Feature(15, "unpacking in a comprehension")

FEATURE_BY_NODE_TYPE = {
    "NamedExpr": Feature(8, "the := operator"),
    "Match": Feature(10, "a match statement"),
    "TryStar": Feature(11, "except*"),
    "TypeVar": TYPE_PARAMETERS,
    "TypeVarTuple": TYPE_PARAMETERS,
    "ParamSpec": TYPE_PARAMETERS,
    "TypeAlias": TYPE_STATEMENT,
    "TemplateStr": T_STRING,
}
"""This maps the name of a class in `ast` to its feature. The running interpreter may lack some of these classes."""

MINOR_VERSION_BY_BUILTIN = {
    "aiter": 10,
    "anext": 10,
    "EncodingWarning": 10,
    "BaseExceptionGroup": 11,
    "ExceptionGroup": 11,
    "PythonFinalizationError": 13,
    "__lazy_import__": 15,
    "frozendict": 15,
    "ImportCycleError": 15,
    "sentinel": 15,
}

NEWER_ATTRIBUTES = frozenset(
    {
        *("__type_params__", "__value__", "is_junction", "walk", "with_segments"),  # 3.12
        *("__firstlineno__", "__replace__", "__static_attributes__", "from_uri", "full_match", "parser"),  # 3.13
        *("copy_into", "from_number", "info", "interpolations", "move", "move_into", "resize", "strings"),  # 3.14
        *("prefixmatch", "take_bytes"),  # 3.15
    }
)
"""The most common classes of the standard library have gained these attributes since Python 3.11."""
