"""This module reads the lesson of a bundled example, which has a text for each stage."""

from functools import cache
from pathlib import Path

from core.formats.yaml_files import read_yaml
from core.runs.run import Run
from core.runs.stages import Stage


def lesson(run: Run, stage: Stage) -> str:
    """Returns the example's text for a stage. It is empty if there is none, or if the run is of no example."""
    file = Path(__file__).parents[1] / "examples" / run.setup.example / "lesson.yaml"
    if not run.setup.example or not file.exists():
        return ""
    return _texts_by_stage(file).get(stage, "")


@cache
def _texts_by_stage(file: Path) -> dict[str, str]:
    return read_yaml(file.read_bytes(), file.name)
