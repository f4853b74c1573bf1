import json

from core.agents import Brief, actions
from core.agents.rules import DEFAULT_RULES
from core.agents.steps import CommandResult
from core.llm import ModelSettings
from core.llm.offline import RecordedAnswer
from core.repo import find_repository
from core.runs import Settings
from core.validate import CheckSettings
from tests.support.repos import CALC, write_files
from tests.support.runs import work_off_jobs

FIX = "/edit calc/ops.py\n```\n    return n // 2\n```\n```\n    return n / 2\n```"


def writing(path, content):
    return f"/write {path}\n```\n{content}\n```"


def recording(answers):
    return [RecordedAnswer(stage="agent", sample_index=index, response=text) for index, text in enumerate(answers)]


def converse_on(home, *answers, rules=DEFAULT_RULES, folder=None, sandbox="local", model=None, attended=True):
    """A conversation on the `CALC` project, carried as far as it goes without a person."""
    folder = folder or write_files(home.path.parent / "calc", CALC)
    brief = Brief(repository=find_repository(str(folder)), goal="Make half exact", recording=recording(answers))
    settings = Settings(model=model or ModelSettings(kind="recorded"), checks=CheckSettings(sandbox=sandbox))
    return carry_on(actions.start_conversation(home, brief, settings, rules, attended=attended))


def carry_on(conversation):
    """Do what the worker would."""
    work_off_jobs(conversation.home, conversation.id)
    return conversation.reloaded()


def results(conversation):
    return [step for step in conversation.transcript.steps if isinstance(step, CommandResult)]


def outcomes(conversation):
    return [(result.call.name, result.outcome) for result in results(conversation)]


def calling(*calls, text=None):
    """A server's answer with tool calls, each a name and its arguments."""
    sent = [
        {
            "id": f"id{place}",
            "function": {"name": name, "arguments": given if isinstance(given, str) else json.dumps(given)},
        }
        for place, (name, given) in enumerate(calls)
    ]
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    return 200, {"choices": [{"message": {"content": text, "tool_calls": sent}}], "usage": usage}


def in_turn(*responses):
    remaining = iter(responses)
    return lambda request: next(remaining)
