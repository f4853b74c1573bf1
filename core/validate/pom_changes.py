"""This module recognises the changes to a pom.xml that leave alone how its tests are run."""

from xml.etree.ElementTree import Element, canonicalize, tostring

from core.formats.poms import child_text, read_maven_xml

_ONLY_FOR_PEOPLE = ("name", "description", "url", "licenses", "developers", "contributors", "scm", "issueManagement")
_GROUPS_OF_TEST_RUNNERS = ("junit", "org.junit", "org.testng", "org.apache.maven", "org.opentest4j")


def only_adds_libraries(old: bytes, new: bytes) -> bool:
    """Returns whether two poms are equal, but for their descriptions and for libraries that only the new one has."""
    old_pom = read_maven_xml(old)
    new_pom = read_maven_xml(new)
    if old_pom is None or new_pom is None:
        return False
    old_libraries = {_name_of(dependency) for dependency in old_pom.iter("dependency")}
    for dependencies in new_pom.findall("dependencies"):
        for dependency in dependencies.findall("dependency"):
            if _name_of(dependency) not in old_libraries and _is_ordinary_library(dependency):
                dependencies.remove(dependency)
    try:
        return _what_maven_obeys(old_pom) == _what_maven_obeys(new_pom)
    except RecursionError:
        return False


def _name_of(dependency: Element) -> tuple[str, str]:
    return child_text(dependency, "groupId"), child_text(dependency, "artifactId")


def _is_ordinary_library(dependency: Element) -> bool:
    """A jar from the project's own folder is not downloaded, so nobody would be asked to approve it."""
    group = child_text(dependency, "groupId")
    return dependency.find("systemPath") is None and "$" not in group and not group.startswith(_GROUPS_OF_TEST_RUNNERS)


def _what_maven_obeys(pom: Element) -> list[str]:
    for child in pom:
        child.tail = None
    obeyed = [child for child in pom if child.tag not in _ONLY_FOR_PEOPLE]
    with_content = [child for child in obeyed if child.tag != "dependencies" or len(child)]
    return [canonicalize(tostring(child, encoding="unicode"), strip_text=True) for child in with_content]
