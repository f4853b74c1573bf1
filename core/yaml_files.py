"""Small YAML files that people write by hand."""

from collections.abc import Sequence
from typing import Any

from core.errors import InputError
from core.tables import column_name, read_text

MAX_YAML_BYTES = 1_000_000


def read_yaml(data: bytes, name: str) -> dict[str, Any]:
    """Every value stays text: `3.10` is no number, and `No` is a label like any other."""
    import yaml

    class Loader(yaml.BaseLoader):
        def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
            mapping, seen = super().construct_mapping(node, deep), set()
            for key, _ in node.value:
                if key.value in seen:
                    raise InputError(f"{name}, line {key.start_mark.line + 1}: “{key.value}” is there twice.")
                seen.add(key.value)
            return mapping

    try:
        content = yaml.load(_text(data, name), Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: this is not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML, or is nested too deeply.") from error
    if not isinstance(content, dict):
        raise InputError(f"{name} must hold lines of the form “key: value”.")
    return content


def line_of(data: bytes, place: Sequence[str | int]) -> int:
    """In a file that can be read: of the value with these keys and indices, or of the nearest that holds it."""
    import yaml

    node, line = yaml.compose(_text(data, ""), yaml.BaseLoader), 0
    for part in place:
        pairs = node.value if isinstance(node, yaml.MappingNode | yaml.SequenceNode) else []
        for index, pair in enumerate(pairs):
            key, value = pair if isinstance(pair, tuple) else (pair, pair)
            if part == index or column_name(str(part)) == column_name(str(key.value)):
                node, line = value, key.start_mark.line
                break
    return line + 1


def _text(data: bytes, name: str) -> str:
    return read_text(data, name, MAX_YAML_BYTES).replace("\N{NO-BREAK SPACE}", " ")


def as_yaml(content: dict[str, Any]) -> str:
    import yaml

    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True) if content else ""
