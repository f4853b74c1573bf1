"""Home folders for tests. A state that is expensive to reach is built once in its own folder, and then copied."""

import os
import shutil

from core import Home


def isolated_home(monkeypatch, folder):
    """Returns a new default home in that folder, and hides the developer's keys and git configuration."""
    monkeypatch.setenv("PATCHBAY_HOME", str(folder / "home"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL", "GH_TOKEN", "GITHUB_TOKEN", "GH_HOST"):
        monkeypatch.delenv(name, raising=False)
    return Home.default()


def copy_home(prepared, home):
    """Fills a test's home folder from a prepared one. Call it before anything has opened the test's store."""
    shutil.copytree(prepared.path, home.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("locks", "*-shm"))
