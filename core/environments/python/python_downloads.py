"""uv downloads a Python that is not installed. This module passes on the user's settings for that download."""

import os
import tomllib
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from core.environments.toolchains import holds_user_data

_KEY_BY_VARIABLE = {
    "UV_PYTHON_DOWNLOADS": "python-downloads",
    "UV_PYTHON_INSTALL_MIRROR": "python-install-mirror",
    "UV_PYTHON_DOWNLOADS_JSON_URL": "python-downloads-json-url",
}
"""Each of these variables has the same meaning as this key of `uv.toml`."""


def python_download_variables() -> dict[str, str]:
    """Returns the variables that say whether and from where uv downloads. The sandbox cannot read the user's files."""
    settings = _user_settings()
    variables = {}
    for name, key in _KEY_BY_VARIABLE.items():
        value = os.environ.get(name) or settings.get(key)
        # A value with `@` may hold a password, which the project's build scripts could read.
        if isinstance(value, str) and "@" not in value:
            variables[name] = value
    return variables


def local_mirrors(variables: dict[str, str]) -> list[Path]:
    """Returns the folders and files on this machine that the variables name."""
    paths = [Path(unquote(value.removeprefix("file://"))) for value in variables.values()]
    return [path for path in paths if path.is_absolute() and not holds_user_data(path.resolve())]


def _user_settings() -> dict[str, Any]:
    user_folder = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    settings: dict[str, Any] = {}
    for file in (Path("/etc/uv/uv.toml"), user_folder / "uv/uv.toml"):
        try:
            settings |= tomllib.loads(file.read_text(encoding="utf-8"))
        except (OSError, ValueError):
            continue
    return settings
