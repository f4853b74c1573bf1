"""This module finds the user's JDK, Maven and Gradle. It shows a sandbox none of their files of settings."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from core.environments.failures import ToolMissing
from core.environments.java.versions import major_version
from core.environments.toolchains import Toolchain, ask_program, find_program, holds_user_data
from sandbox.interpreter import is_system_prefix

_PARTS_OF_JDK = ("bin", "conf", "include", "jmods", "jre", "lib", "release")
_PARTS_OF_TOOL = {"mvn": ("bin", "boot", "lib", "conf/logging"), "gradle": ("bin", "lib")}
"""Maven's `conf/settings.xml` and Gradle's `init.d` may hold passwords."""
_DEBIANS_MAVEN_LAUNCHER = (Path("/etc/maven/m2.conf"), Path("/etc/maven/logging"))
_TOOL_NAMES = {"mvn": "Maven", "gradle": "Gradle"}
_FOLDERS_OF_JDKS = (
    "~/.sdkman/candidates/java",
    "~/.jdks",
    "~/.asdf/installs/java",
    "~/.local/share/mise/installs/java",
    "/usr/lib/jvm",
    "/Library/Java/JavaVirtualMachines",
)


@dataclass(frozen=True)
class _Jdk:
    home: Path
    version: str

    @property
    def major(self) -> int:
        return major_version(self.version) or 0


def jdk_toolchain(stated: str) -> Toolchain:
    """Returns a JDK of the stated version, or else the first that is newer. The user's default comes first."""
    wanted = major_version(stated) or 0
    jdks = _installed_jdks()
    if not jdks:
        needed = f"Java {wanted}" if wanted else "Java"
        raise ToolMissing(f"The project needs {needed}, and no JDK is on your PATH or in JAVA_HOME. Install one.")
    exact = [jdk for jdk in jdks if jdk.major == wanted]
    newer = [jdk for jdk in jdks if jdk.major > wanted]
    jdk = (exact or newer or jdks)[0]
    readable = [] if is_system_prefix(jdk.home) else [jdk.home / part for part in _PARTS_OF_JDK]
    is_condas = jdk.home.parts[-2:] == ("lib", "jvm") and (jdk.home.parent.parent / "conda-meta").is_dir()
    if is_condas:  # It uses the libraries of its environment.
        readable.append(jdk.home.parent)
    return Toolchain(
        versions=(f"Java {jdk.version}",),
        program_folders=(jdk.home / "bin",),
        readable=tuple(readable),
        variables=(("JAVA_HOME", str(jdk.home)),),
    )


def _installed_jdks() -> list[_Jdk]:
    homes = [Path(os.environ.get("JAVA_HOME", ""))]
    if compiler := find_program("javac"):
        homes.append(compiler.resolve().parent.parent if _read_jdk(compiler.resolve().parent.parent) else _ask_home())
    others = [home for folder in _FOLDERS_OF_JDKS for home in sorted(Path(folder).expanduser().glob("*"))]
    others += [home / "Contents" / "Home" for home in others]
    defaults = [jdk for home in homes if (jdk := _read_jdk(home))]
    return defaults + sorted((jdk for home in others if (jdk := _read_jdk(home))), key=lambda jdk: jdk.major)


def _ask_home() -> Path:
    """Returns the home of the `java` on PATH, which may be a version manager's script."""
    java = find_program("java")
    answer = ask_program(java, "-XshowSettings:properties", "-version") if java else None
    home = re.search(r"java\.home = (.+)", answer or "")
    return Path(home[1].removesuffix("/jre") if home else "")


def _read_jdk(home: Path) -> _Jdk | None:
    with suppress(OSError):
        if home.is_absolute() and (home / "bin" / "javac").exists() and not holds_user_data(home.resolve()):
            release = home / "release"
            text = release.read_text(errors="replace") if release.exists() else ""
            version = re.search(r'^JAVA_VERSION="([^"]+)"', text, re.MULTILINE)
            return _Jdk(home.resolve(), version[1]) if version else None
    return None


def build_tool_toolchain(tool: str) -> Toolchain | None:
    """Returns the installation of `mvn` or `gradle`, or None if the user has none."""
    program = find_program(tool)
    if program is None:
        return None
    home = program.resolve().parent.parent
    version = _version_in(home)
    if version is None and tool == "mvn":  # A package manager's script starts the real one.
        stated_home = re.search(r"Maven home: (.+)", ask_program(program, "--batch-mode", "--version") or "")
        home = Path(stated_home[1]) if stated_home else home
        version = _version_in(home)
    name = f"{_TOOL_NAMES[tool]} {version or ''}".strip()
    if home == Path("/usr/share/maven"):
        return Toolchain((name,), (home / "bin",), _DEBIANS_MAVEN_LAUNCHER)
    if version is None or holds_user_data(home):
        return Toolchain((name,), (program.resolve().parent,), (program.resolve(),))
    readable = () if is_system_prefix(home) else tuple(home / part for part in _PARTS_OF_TOOL[tool])
    return Toolchain((name,), (home / "bin",), readable)


def _version_in(home: Path) -> str | None:
    """Reads the version from the name of the tool's own library, which is quicker than starting Java."""
    for library in sorted(home.glob("lib/*.jar")):
        if version := re.fullmatch(r"(?:maven-core|gradle-launcher)-(\d.*)\.jar", library.name):
            return version[1]
    return None


def missing_tool(tool: str) -> ToolMissing:
    return ToolMissing(f"The project needs {_TOOL_NAMES[tool]}, and `{tool}` is not on your PATH. Install it.")
