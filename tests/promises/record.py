"""This script records what a release offers: `python -m tests.promises.record VERSION`."""

import os
import sys
import tempfile
from pathlib import Path

import yaml

from tests.promises.command_line import describe_command_line
from tests.promises.json_output import describe_json_output
from tests.promises.python_interface import describe_python_interface
from tests.promises.routes import describe_routes

RELEASED = Path(__file__).parent / "released"


class _Dumper(yaml.SafeDumper):
    """This dumper puts each member or parameter on one line, so that a record can be read and searched."""

    def ignore_aliases(self, data):
        return True

    def represent_dict(self, data):
        is_one_member = "parameters" not in data and any(isinstance(data.get(key), list | str) for key in _MEMBER_KEYS)
        return self.represent_mapping("tag:yaml.org,2002:map", data, flow_style=is_one_member)

    def represent_list(self, data):
        has_only_words = not any(isinstance(item, dict) for item in data)
        return self.represent_sequence("tag:yaml.org,2002:seq", data, flow_style=has_only_words)


_MEMBER_KEYS = ("takes", "type", "value")
_Dumper.add_representer(dict, _Dumper.represent_dict)
_Dumper.add_representer(list, _Dumper.represent_list)


def read_record(release, name):
    return yaml.load((release / f"{name}.yaml").read_text(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def record(version):
    release = RELEASED / version
    if release.exists():
        sys.exit(f"{release} exists, and a release's record does not change.")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PATCHBAY_HOME"] = f"{folder}/home"
        for variable in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
            os.environ.pop(variable, None)
        descriptions = {
            "python": describe_python_interface(),
            "commands": describe_command_line(),
            "routes": describe_routes(Path(folder)),
            "json": describe_json_output(Path(folder)),
        }
    release.mkdir(parents=True)
    for name, description in descriptions.items():
        text = yaml.dump(description, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
        (release / f"{name}.yaml").write_text(text)


if __name__ == "__main__":
    record(sys.argv[1])
