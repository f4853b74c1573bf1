"""This module chooses the environment variables without which an application's tests would not start."""

import posixpath
import re
from collections.abc import Iterable

from core.environments.project_files import ProjectFiles
from core.environments.python.layout import own_python_files
from core.environments.python.recipes import Recipe, is_literal

_FOR_TOOLS = re.compile(
    r"(PYTHON|PYTEST|PATCHBAY|PIP|UV_|POETRY|PDM|HATCH|TOX|NOX|COV|CODECOV|CIBW|GITHUB|GH_|NODE|LD_|LC_|VIRTUAL_ENV).*"
    r"|.*(COLORS?|COLUMNS|PATH|_VERSION|FLAGS)|CI|HOME|LANG|TERM|OS|CC|CXX"
)
"""These variables steer CI's tools, Python itself or the probe, and not the project."""
_NAMES_A_SERVICE = re.compile(r"postgres|^PG|mysql|maria|redis|mongo|amqp|elastic|memcache|^DB(_|$)|DATABASE", re.I)
_SETTINGS_FILE = re.compile(r"(^|/)(settings|config)(\.py|/\w+\.py)$")
_FOR_DEPLOYMENT = re.compile(r"prod|stag|deploy|heroku|docker|aws|azure")
_REQUIRED_VARIABLE = re.compile(
    rb"""(?:environ\[|\b(?:env|config)(?:\.\w+)?\()\s*["']([A-Z][A-Z0-9_]+)["']\s*(?:\](?!\s*=[^=])|\)|,\s*cast=\w+\))"""
)
"""This finds a variable that is read with no default, as in `os.environ["KEY"]` and `env.bool("DEBUG")`."""
_SECRET_KEY_WITHOUT_DEFAULT = re.compile(rb"""(?:getenv|environ\.get)\(\s*["'](\w*SECRET_KEY)["']\s*\)\s*$""", re.M)
_EXAMPLE_FILES = (".env.example", ".env.sample", ".env.template", "env.example")
_PLAIN_VALUE = re.compile(r"[^;&|<>\n]*")
_KEY_FOR_TESTS = "only-for-tests"


def variables_for_tests(files: ProjectFiles, recipes: Iterable[Recipe]) -> dict[str, str]:
    """Returns the variables that the recipes set, and a value for each that the project's settings cannot do without.

    A variable that points to a service is left out where possible: there is none, and the default is often SQLite.
    """
    stated: dict[str, str] = {}
    for recipe in recipes:
        stated = _usable(recipe.variables) | stated
    variables = {name: value for name, value in stated.items() if not _is_for_a_service(name, value)}
    examples = _example_values(files)
    for name in _required_variables(files):
        if name in variables:
            continue
        if name == "DATABASE_URL":
            variables[name] = "sqlite:///:memory:"
        elif value := stated.get(name) or examples.get(name):
            variables[name] = value
        elif "SECRET" in name:
            variables[name] = _KEY_FOR_TESTS
        elif name in examples:
            variables[name] = ""
    return variables


def import_folders(files: ProjectFiles, recipes: Iterable[Recipe]) -> list[str]:
    """Returns the project's folders that the recipes put on PYTHONPATH. `src` is left out, as it is always there."""
    entries = [entry for recipe in recipes for entry in recipe.variables.get("PYTHONPATH", "").split(":")]
    folders = [posixpath.normpath(re.sub(r"^\$[\w{}. ]+/", "", entry)) for entry in entries]
    plain = [folder for folder in dict.fromkeys(folders) if re.fullmatch(r"[\w./-]+", folder)]
    return [folder for folder in plain if folder != "src" and files.has_folder(folder)]


def _is_for_a_service(name: str, value: str) -> bool:
    return "sqlite" not in value and any(_NAMES_A_SERVICE.search(text) for text in (name, value))


def _usable(variables: dict[str, str]) -> dict[str, str]:
    return {
        name: value
        for name, value in variables.items()
        if re.fullmatch(r"[A-Z][A-Z0-9_]*", name)
        and not _FOR_TOOLS.fullmatch(name)
        and is_literal(value)
        and _PLAIN_VALUE.fullmatch(value)
        and not re.search(r"\bpy\.?test\b", value)  # The command would be taken for one of pytest.
    }


def _required_variables(files: ProjectFiles) -> list[str]:
    paths = [
        path for path in own_python_files(files) if _SETTINGS_FILE.search(path) and not _FOR_DEPLOYMENT.search(path)
    ]
    names = []
    for _, data in files.contents(paths):
        # An indented line may be within a condition, where a value would switch on what the tests do not expect.
        statements = re.sub(rb"(?m)^(if|elif|else|try|def|except)\b.*\n(([ \t].*)?\n)*|^\s*#.*", b"", data)
        names += _REQUIRED_VARIABLE.findall(statements) + _SECRET_KEY_WITHOUT_DEFAULT.findall(statements)
    return list(dict.fromkeys(name.decode() for name in names))


def _example_values(files: ProjectFiles) -> dict[str, str]:
    lines = [line for path in _EXAMPLE_FILES for line in files.text(path).splitlines()]
    return _usable(Recipe.from_shell("", lines).variables)
