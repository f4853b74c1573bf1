"""Maven and Gradle follow this interface.

A plan always calls `mvn` or `gradle`. Its first line may be one of two functions of the shell, which change what that
name runs. So the test command stays the same if a mend takes the wrapper away, or changes the source of the libraries.
"""

import shlex
from abc import ABC, abstractmethod
from pathlib import Path

from core.environments.ecosystems.base import Build, BuildPreparation
from core.environments.environment import Environment

USE_WRAPPER = "use_wrapper"
USE_SYSTEM_REPOSITORY = "use_system_repository"
QUICK_START = "-XX:TieredStopAtLevel=1"
"""The build tool ends too soon to gain from Java's optimising compiler. The tests' own processes do not get this."""


class BuildTool(ABC):
    name: str
    program: str
    project_files: tuple[str, ...]
    wrapper_properties: str
    """This file names the version that the project's wrapper downloads."""
    test_command: str

    @property
    def wrapper(self) -> str:
        return f"{self.program}w"

    @abstractmethod
    def install_line(self, command: str) -> str:
        """Returns a command that compiles, and downloads all that the test command needs. It runs no test."""

    @abstractmethod
    def image(self, java: int) -> str:
        """Returns the Docker image with this tool and that version of Java."""

    @abstractmethod
    def prepare_build(self, build: Build) -> BuildPreparation:
        """Writes the tool's settings, and returns the definitions of the two functions."""

    @abstractmethod
    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        """Adds the variables that lead the tool to its settings and its downloads."""


def own_programs(build: Build) -> Path:
    """Returns the folder that comes first on PATH."""
    return build.folder / "bin"


def quoted(path: Path) -> str:
    return shlex.quote(str(path))


def shell_function(name: str, *lines: str) -> str:
    """Returns a definition. The function makes the shell look for its programs anew."""
    return "\n".join([f"{name}() {{", *lines, "hash -r", "}"])
