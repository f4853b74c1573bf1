"""This module says which build scripts a test command may obey. In doubt, the answer is those of every tool."""

import re
from pathlib import PurePosixPath

from core.repo.snapshot import Snapshot

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_SCRIPTS_BY_TOOL = {
    "make": re.compile(r"(^|/)((GNUm|[Mm])akefile(\.am|\.in)?|[^/]+\.mk|configure(\.ac)?)$"),
    "cmake": re.compile(r"(^|/)(CMakeLists\.txt|[^/]+\.cmake(\.in)?|CMake(User)?Presets\.json)$"),
    "meson": re.compile(r"(^|/)(meson\.(build|options)|meson_options\.txt)$"),
    "mvn": re.compile(r"(^|/)(pom\.xml|mvnw|\.mvn/.+)$"),
    "gradle": re.compile(
        r"(^|/)([^/]+\.gradle(\.kts)?|gradlew|gradle\.properties|(buildSrc|build-logic|gradle/wrapper)/.+)$"
    ),
}
_MAKEFILE_IN_FOLDER = re.compile(r"/(GNUm|[Mm])akefile$")
"""CMake and Meson may compile a library with its own Makefile. The one beside their own script is an alternative."""
_OBEYS_NO_SCRIPT = re.compile(r"\s*((cd \S+ && )?(\w+=('[^']*'|[^\s';&|]*) )*(python|pytest)|go test|cargo test)")
_LEADS_TO_OTHER_SCRIPTS = re.compile(r"^-?include\s|\$[({]MAKE[)}]|\bmake\b.* -[Cf]|\bcd\s|\.sh\b", re.MULTILINE)
_FIRST_TOOL = re.compile(r"\s*(?:\./)?(make|cmake|meson|mvn|gradle)w?(?!\S)")


def obeyed_scripts(snapshot: Snapshot, command: str) -> list[re.Pattern[str]]:
    """Returns patterns for the paths of the scripts."""
    if _OBEYS_NO_SCRIPT.match(command):
        return []
    first = _FIRST_TOOL.match(command)
    text = command
    if first and first[1] == "make":
        for name in _MAKEFILES:
            makefile = snapshot.read(str(PurePosixPath(snapshot.subfolder, name))) or b""
            text += "\n" + makefile.decode(errors="replace")
    if first is None or _LEADS_TO_OTHER_SCRIPTS.search(text):
        return list(_SCRIPTS_BY_TOOL.values())
    patterns = [pattern for tool, pattern in _SCRIPTS_BY_TOOL.items() if re.search(rf"\b{tool}", text)]
    return [*patterns, _MAKEFILE_IN_FOLDER] if first[1] in ("cmake", "meson") else patterns
