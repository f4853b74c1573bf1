"""What a bundled example says about itself at each stage."""

from functools import cache
from pathlib import Path

from core.formats.yaml_files import read_yaml
from core.runs.run import Run
from core.runs.stages import Stage


def lesson(run: Run, stage: Stage) -> str:
    file = Path(__file__).parents[1] / "examples" / run.setup.example / "lesson.yaml"
    return _texts(file).get(stage, "") if run.setup.example and file.exists() else ""


@cache
def _texts(file: Path) -> dict[str, str]:
    return read_yaml(file.read_bytes(), file.name)
