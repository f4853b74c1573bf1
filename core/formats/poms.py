"""This module reads Maven's files: a project's pom.xml, and a user's settings.xml."""

from xml.etree.ElementTree import Element, ParseError, fromstring


def read_maven_xml(data: bytes | str) -> Element | None:
    """Returns the root, with the namespace removed from every tag. Returns None if the data is not XML."""
    try:
        root = fromstring(data)
    except (ParseError, ValueError, LookupError):
        return None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    root.attrib = {name: value for name, value in root.attrib.items() if not name.startswith("{")}
    return root


def child_text(element: Element, path: str) -> str:
    return element.findtext(path, "").strip()
