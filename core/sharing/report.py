"""A run, or a conversation, as one HTML file that needs nothing else and runs nothing."""

from datetime import UTC, datetime
from functools import cache
from pathlib import Path

import jinja2

from core.agents.conversation import is_conversation, open_conversation
from core.agents.text_form import call_as_text
from core.home import Home
from core.runs.outcome import candidate_outcomes, reproduction_patch, run_notes
from core.runs.run import open_run
from core.runs.stages import Stage
from core.sprints.phases import phases_of
from core.sprints.project import Project
from core.teaching.funnel import funnel
from core.wording import count


def html_report(home: Home, key: str) -> bytes:
    """Of the present branch."""
    values: dict[str, object]
    if is_conversation(home, key):
        conversation = open_conversation(home, key)
        project = Project(conversation) if conversation.brief.process and conversation.path else None
        name, values = (
            "conversation",
            {"it": conversation, "project": project, "phases": project and phases_of(project)},
        )
    else:
        run = open_run(home, key)
        reached = {stage.value: run.proposal(stage) for stage in Stage if run.revision(stage)}
        name, values = "run", {"it": run, "reached": reached, "funnel": funnel(run), "notes": run_notes(run)}
        values |= {"candidates": candidate_outcomes(run), "test": reproduction_patch(run)}
    return _templates().get_template(f"{name}.html").render(values).encode(errors="replace")


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("reports"))
    templates = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    templates.globals |= {"count": count, "as_text": call_as_text}
    templates.filters["utc"] = lambda time: f"{datetime.fromtimestamp(time, UTC):%Y-%m-%d %H:%M} UTC"
    return templates
