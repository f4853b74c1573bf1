"""Debian and Ubuntu keep their Java libraries in a Maven repository, with one version of each.

If nothing can be downloaded, a project may still run on those. This module rewrites its poms to ask for them.
"""

import re
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

from core.environments.project_files import ProjectFiles
from core.formats.poms import child_text, read_maven_xml

SYSTEM_REPOSITORY = Path("/usr/share/maven-repo")
_GROUP_OF_PLUGINS = "org.apache.maven.plugins"
_NEEDED_PLUGINS = ("maven-compiler-plugin", "maven-resources-plugin", "maven-surefire-plugin")
_KEPT_IF_INSTALLED = re.compile(r"build-helper|antlr|javacc|jflex|modello|templating")
"""These plugins add sources. Most others check style, measure or package, which the tests do not need."""
_USUAL_PROPERTIES_OF_PARENTS = {
    "project.build.sourceEncoding": "UTF-8",
    "maven.compiler.source": "8",
    "maven.compiler.target": "8",
}
_CHECKS_OF_THE_COMPILER = ("annotationProcessorPaths", "compilerArgs", "failOnWarning", "jdkToolchain")


def poms_for_repository(files: ProjectFiles, repository: Path) -> dict[str, bytes]:
    """Returns the project's poms by their paths, with the repository's versions and without what it lacks."""
    paths = sorted(path for path in files.paths if re.search(r"(^|/)pom\.xml$", path) and "/resources/" not in path)
    poms = {path: pom for path in paths if (pom := read_maven_xml(files.text(path))) is not None}
    own_artifacts = {child_text(pom, "artifactId") for pom in poms.values()}
    for pom in poms.values():
        _adapt_parent(pom, own_artifacts, repository)
        _adapt_dependencies(pom, own_artifacts, repository)
        _name_needed_plugins(pom)
        _adapt_plugins(pom, repository)
        for packaging in pom.findall("packaging[.='bundle']"):  # Its plugin is not kept.
            packaging.text = "jar"
    return {path: tostring(pom, encoding="utf-8") for path, pom in poms.items()}


def _adapt_parent(pom: Element, own_artifacts: set[str], repository: Path) -> None:
    """A parent from outside the project is removed, since it would call for plugins that are not installed."""
    parent = pom.find("parent")
    if parent is None or child_text(parent, "artifactId") in own_artifacts:
        return
    for inherited in ("groupId", "version"):
        _set_child(pom, inherited, child_text(pom, inherited) or child_text(parent, inherited))
    pom.remove(parent)
    properties = _child(pom, "properties")
    for name, value in _USUAL_PROPERTIES_OF_PARENTS.items():
        _set_child(properties, name, child_text(properties, name) or value)


def _adapt_dependencies(pom: Element, own_artifacts: set[str], repository: Path) -> None:
    """A library that is left out may serve only a few classes. If any needs it, the compiler names its package."""
    for dependencies in pom.iter("dependencies"):
        for dependency in list(dependencies):
            if child_text(dependency, "artifactId") == "junit-jupiter-api":  # Only Surefire 3 finds the engine itself.
                _set_child(dependency, "artifactId", "junit-jupiter")
            is_own = child_text(dependency, "artifactId") in own_artifacts
            if not is_own and not _use_installed_version(dependency, repository):
                dependencies.remove(dependency)


def _name_needed_plugins(pom: Element) -> None:
    """Maven's default versions of these plugins are installed only if Maven itself is the system's."""
    managed = _child(_child(_child(pom, "build"), "pluginManagement"), "plugins")
    named = {child_text(plugin, "artifactId") for plugin in managed}
    for name in _NEEDED_PLUGINS:
        if name not in named:
            _set_child(SubElement(managed, "plugin"), "artifactId", name)


def _adapt_plugins(pom: Element, repository: Path) -> None:
    for build in pom.iter("build"):
        _remove_children(build, ("extensions",))
    for plugins in pom.iter("plugins"):
        for plugin in plugins.findall("plugin"):
            name = child_text(plugin, "artifactId")
            _set_child(plugin, "groupId", child_text(plugin, "groupId") or _GROUP_OF_PLUGINS)
            is_wanted = name in _NEEDED_PLUGINS or _KEPT_IF_INSTALLED.search(name)
            if not is_wanted or not _use_installed_version(plugin, repository):
                plugins.remove(plugin)
            for configuration in plugin.iter("configuration"):
                _remove_children(configuration, _CHECKS_OF_THE_COMPILER)


def _use_installed_version(element: Element, repository: Path) -> bool:
    """Gives a dependency or a plugin the repository's version. Returns False if it has none."""
    names = [*child_text(element, "groupId").split("."), child_text(element, "artifactId")]
    if not all(re.fullmatch(r"\w[\w.-]*", name) for name in names):
        return False
    folder = repository.joinpath(*names)
    # A version that has no jar, where others have one, only points to another version.
    files = list(folder.glob("*/*.jar")) or list(folder.glob("*/*.pom"))
    versions = {file.parent.name for file in files}
    if versions and child_text(element, "version") not in versions:
        _set_child(element, "version", max(versions, key=lambda name: [int(n) for n in re.findall(r"\d+", name)]))
    return bool(versions)


def _child(element: Element, tag: str) -> Element:
    """Returns the child with this tag, and adds it first if there is none."""
    child = element.find(tag)
    return SubElement(element, tag) if child is None else child


def _set_child(element: Element, tag: str, text: str) -> None:
    _child(element, tag).text = text


def _remove_children(element: Element, tags: tuple[str, ...]) -> None:
    for child in [child for child in element if child.tag in tags]:
        element.remove(child)
