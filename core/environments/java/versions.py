"""This module reads which version of Java a project asks for."""

import re

from core.environments.project_files import ProjectFiles
from core.environments.workflows import jobs_running

LONG_TERM_VERSIONS = (8, 11, 17, 21, 25)
_BEST_OF_A_MATRIX = (17, 21, 11, 25, 8)
"""Most plugins and libraries, old and new, work on the first of these."""
_NUMBER = r"(?:1[._])?(\d{1,2})(?!\d)"
_PINS_BY_FILE = {
    ".java-version": rf"^(?:[a-z]\w*-)*{_NUMBER}",
    ".sdkmanrc": rf"^java\s*=\s*{_NUMBER}",
    ".tool-versions": rf"^java\s+(?:[a-z]\w*-)*{_NUMBER}",
    "build.gradle": rf"(?:JavaLanguageVersion\.of|jvmToolchain)\({_NUMBER}\)",
    "build.gradle.kts": rf"(?:JavaLanguageVersion\.of|jvmToolchain)\({_NUMBER}\)",
}
_LANGUAGE_LEVEL = re.compile(
    rf"""<(?:maven\.compiler\.(?:release|source)|java\.version|release|source)>\s*{_NUMBER}\s*<
       | (?:sourceCompatibility|options\.release)\W+(?:JavaVersion\.VERSION_|set\()?{_NUMBER}""",
    re.VERBOSE,
)
_OLDEST_FOR_TODAYS_TOOLS = 17


def stated_version(files: ProjectFiles) -> tuple[str, str] | None:
    """Returns the major version, and a sentence that says where it is stated. None means that any will do."""
    for path, pattern in _PINS_BY_FILE.items():
        if pin := re.search(pattern, files.text(path), re.MULTILINE):
            return pin[1], f"{path} asks for Java {pin[1]}."
    if tested := _versions_in_workflows(files):
        best = next((version for version in _BEST_OF_A_MATRIX if version in tested), min(tested))
        return str(best), f"The project's workflow tests with Java {best}."
    for path in ("pom.xml", "build.gradle", "build.gradle.kts"):
        if level := _LANGUAGE_LEVEL.search(files.text(path)):
            version = max(int(level[1] or level[2]), LONG_TERM_VERSIONS[0])
            # Gradle itself may need a newer Java than the code that it compiles.
            if path == "pom.xml" or version >= _OLDEST_FOR_TODAYS_TOOLS:
                return str(version), f"{path} is written for Java {version}."
    return None


def major_version(text: str) -> int | None:
    """Returns 8 for `1.8.0_392`, and 17 for `17.0.9`."""
    number = re.match(_NUMBER, text.strip())
    return int(number[1]) if number else None


def _versions_in_workflows(files: ProjectFiles) -> set[int]:
    jobs = jobs_running(files, re.compile(r"\b(mvnw?|gradlew?)\b"))
    versions = {major_version(value) or 0 for job in jobs for value in job.inputs.get("java-version", ())}
    return {version for version in versions if version >= LONG_TERM_VERSIONS[0]}
