"""This module finds the names that an example uses without defining them, and the statements that supply them."""

import ast
import sys
from dataclasses import dataclass, field

from pyflakes import checker, messages

from core.issue_examples.project_names import ProjectNames
from core.issue_examples.python_syntax import parsed
from core.issue_examples.python_tests import RUN_TEST

MAX_MISSING_NAMES = 60

_USUAL_ALIASES = {
    "np": "numpy",
    "pd": "pandas",
    "plt": "matplotlib.pyplot",
    "mpl": "matplotlib",
    "sns": "seaborn",
    "xr": "xarray",
    "nx": "networkx",
    "tf": "tensorflow",
    "dt": "datetime",
}
_USUAL_LIBRARIES = ("numpy", "pandas", "scipy", "matplotlib", "pytest")
_STANDARD_NAMES = {
    "abc": "ABC abstractmethod",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "contextlib": "contextmanager",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass field",
    "datetime": "date datetime timedelta",
    "decimal": "Decimal",
    "enum": "Enum IntEnum",
    "fractions": "Fraction",
    "functools": "partial reduce wraps",
    "io": "BytesIO StringIO",
    "pathlib": "Path",
    "pprint": "pprint",
    "typing": "Any Callable Dict Generic Iterable List Optional Set Tuple TypeVar Union",
    "unittest": "TestCase mock",
    "unittest.mock": "MagicMock Mock patch",
    "uuid": "UUID uuid4",
}
_MODULES_BY_STANDARD_NAME = {name: module for module, names in _STANDARD_NAMES.items() for name in names.split()}
_PROVIDED_NAMES = ("_", RUN_TEST)


@dataclass
class Completion:
    """A Completion holds what must precede some code so that it runs."""

    statements: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)
    """Nothing was found for these names."""
    uses_project: bool = False
    """The code and these statements import something of the project."""


def completion_of(code: str, project: ProjectNames) -> Completion:
    tree = parsed(code)
    if tree is None:
        return Completion()
    starred = [
        node.module or "" for node in tree.body if isinstance(node, ast.ImportFrom) and node.names[0].name == "*"
    ]
    uses = _Uses(tree)
    completion = Completion()
    names = _undefined_names(tree)
    for name in names:  # A declaration may add to this list.
        if len(completion.statements) + len(completion.unknown) >= MAX_MISSING_NAMES:
            break
        if any(name in project.exports(module) for module in starred):
            continue
        statement = _later_import(tree, name) or _statement_for(name, uses, project)
        comes_from_a_star = any(statement == f"from {module} import {name}" for module in starred)
        if statement and not comes_from_a_star:
            completion.statements.append(statement)
            names += [maker for maker in _undefined_names(ast.parse(statement)) if maker not in names]
        elif not statement and all(project.owns(module) for module in starred):
            completion.unknown.append(name)
    completion.statements = _merged(completion.statements)
    modules = imported_modules("\n".join([*completion.statements, code]))
    completion.uses_project = any(project.owns(module) for module in modules)
    return completion


def imported_modules(code: str) -> list[str]:
    modules = []
    for node in ast.walk(parsed(code) or ast.Pass()):
        if isinstance(node, ast.Import):
            modules += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            modules.append("." * node.level + (node.module or ""))
    return modules


class _Uses:
    """A _Uses says which names some code calls, and of which it reads an attribute."""

    def __init__(self, tree: ast.Module) -> None:
        self.called: set[str] = set()
        self.attributes: dict[str, set[str]] = {}
        for node in ast.walk(tree):
            match node:
                case ast.Call(ast.Name(name)):
                    self.called.add(name)
                case ast.FunctionDef(decorator_list=decorators) | ast.ClassDef(decorator_list=decorators):
                    self.called |= {decorator.id for decorator in decorators if isinstance(decorator, ast.Name)}
                case ast.Attribute(ast.Name(name), attribute):
                    self.attributes.setdefault(name, set()).add(attribute)


def _undefined_names(tree: ast.Module) -> list[str]:
    """Returns the names that are read before they are bound, in the order of their first use."""
    try:
        found = checker.Checker(tree, builtins=_PROVIDED_NAMES).messages
    except RecursionError:
        return []
    undefined = [
        message for message in found if isinstance(message, (messages.UndefinedName, messages.ImportStarUsage))
    ]
    undefined.sort(key=lambda message: (message.lineno, message.col))
    return list(dict.fromkeys(str(message.message_args[0]) for message in undefined))


def _later_import(tree: ast.Module, name: str) -> str:
    for node in tree.body:
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                if (alias.asname or alias.name) == name:
                    start = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
                    return f"{start}import {ast.unparse(alias)}"
    return ""


def _statement_for(name: str, uses: _Uses, project: ProjectNames) -> str:
    """Returns the statement that binds a name. The surest source comes first."""
    is_used_as_module = name in uses.attributes and name not in uses.called
    if name in project.packages and (is_used_as_module or name not in project.exports(name)):
        return f"import {name}"
    if is_used_as_module and name in _USUAL_ALIASES:
        return f"import {_USUAL_ALIASES[name]} as {name}"
    if is_used_as_module and name == "datetime" and uses.attributes[name] & {"now", "utcnow", "strptime", "today"}:
        return "from datetime import datetime"
    if is_used_as_module and (name in sys.stdlib_module_names or name in _USUAL_LIBRARIES):
        return f"import {name}"
    for package in project.packages[:20]:
        if name in project.exports(package):
            return f"from {package} import {name}"
    if in_docs := _fitting(project.usual_in_docs(name, name in uses.called), is_used_as_module):
        return in_docs
    # Any other plain variable, such as `data`, is the reporter's own, even if the project has a function of its name.
    if name not in uses.called and name not in uses.attributes and name.islower():
        return ""
    in_code = _fitting(project.usual_in_code(name), is_used_as_module)
    if in_code:
        return in_code
    if module := project.defining_module(name):
        return f"from {module} import {name}"
    return f"from {_MODULES_BY_STANDARD_NAME[name]} import {name}" if name in _MODULES_BY_STANDARD_NAME else ""


def _fitting(statement: str, is_used_as_module: bool) -> str:
    """A module is of no use where the example needs a function or a value."""
    is_module = statement.startswith("import ")
    return statement if parsed(statement) and (is_used_as_module or not is_module) else ""


def _merged(statements: list[str]) -> list[str]:
    """Puts the imports first, with one statement for each module."""
    names_by_start: dict[str, list[str]] = {}
    for statement in statements:
        if statement.startswith("from "):
            start, _, name = statement.partition(" import ")
            names_by_start.setdefault(start, []).append(name)
    plain = sorted(statement for statement in statements if statement.startswith("import "))
    merged = [f"{start} import {', '.join(sorted(names))}" for start, names in sorted(names_by_start.items())]
    return [*plain, *merged, *(statement for statement in statements if not statement.startswith(("from ", "import ")))]
