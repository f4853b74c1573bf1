"""Small YAML files that people write by hand."""

from typing import Any

from core.errors import InputError
from core.tables import read_text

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
        content = yaml.load(read_text(data, name, MAX_YAML_BYTES).replace("\N{NO-BREAK SPACE}", " "), Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(f"{name}{line}: this is not valid YAML ({error.problem}).") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{name} is not valid YAML, or is nested too deeply.") from error
    if not isinstance(content, dict):
        raise InputError(f"{name} must hold lines of the form “key: value”.")
    return content


def as_yaml(content: dict[str, Any]) -> str:
    import yaml

    return yaml.safe_dump(content, sort_keys=False, allow_unicode=True) if content else ""
