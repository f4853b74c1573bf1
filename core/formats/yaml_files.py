"""Reads and writes the small YAML files that people edit by hand."""

from collections.abc import Sequence
from typing import Any

from core.errors import InputError
from core.formats.tables import column_name, read_text

MAX_YAML_BYTES = 1_000_000


def read_yaml(data: bytes, name: str) -> dict[str, Any]:
    """Returns the file's mapping. Every value stays text, so `3.10` is not a number and `No` is not a boolean."""
    import yaml

    class UniqueKeyLoader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            mapping = super().construct_mapping(node, deep)
            seen = set()
            for key, _ in node.value:
                if key.value in seen:
                    raise InputError(f"{name}, line {key.start_mark.line + 1}: “{key.value}” is there twice.")
                seen.add(key.value)
            return mapping

    try:
        content = yaml.load(_decode(data, name), UniqueKeyLoader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: this is not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML, or is nested too deeply.") from error
    if not isinstance(content, dict):
        raise InputError(f"{name} must hold lines of the form “key: value”.")
    return content


def line_of(data: bytes, place: Sequence[str | int]) -> int:
    """Returns the line number of the value that these keys and indexes lead to, in a valid YAML file.

    A key or index that the file lacks is skipped, so a missing value gives the line of the nearest that encloses it.
    """
    import yaml

    node = yaml.compose(_decode(data, ""), yaml.BaseLoader)
    line_index = 0
    for key_or_index in place:
        for index, (key_node, value_node) in enumerate(_children(node)):
            if key_or_index == index or column_name(str(key_or_index)) == column_name(str(key_node.value)):
                node = value_node
                line_index = key_node.start_mark.line
                break
    return line_index + 1


def _children(node: Any) -> list[tuple[Any, Any]]:
    """Returns the key node and value node of each child. An item of a list is its own key."""
    import yaml

    if isinstance(node, yaml.MappingNode):
        return list(node.value)
    if isinstance(node, yaml.SequenceNode):
        return [(item, item) for item in node.value]
    return []


def _decode(data: bytes, name: str) -> str:
    """Decodes a file. Text that was copied from a web page is often indented with no-break spaces."""
    return read_text(data, name, MAX_YAML_BYTES).replace("\N{NO-BREAK SPACE}", " ")


def as_yaml(content: dict[str, Any]) -> str:
    import yaml

    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True) if content else ""
