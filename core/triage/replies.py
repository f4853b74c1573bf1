"""Drafts a reply to an issue from its sweep's result, in Markdown. A person copies it; Patchbay posts nothing.

All text from an issue, an example or a commit stands in code, so it cannot mention anyone or add a link.
"""

import re

from core.home import Home
from core.triage.inbox import InboxEntry
from core.triage.sweeps.results import SweepResult, stored_outcome
from core.validate.example_outcome import ExampleOutcome

MAX_BLOCK_CHARACTERS = 6000
_BACKTICKS = re.compile("`+")
_ASK_FOR_EXAMPLE = (
    "Could you post a short, complete example that runs on its own, with the output that you get and the output "
    "that you expect?"
)


def draft_reply(home: Home, entry: InboxEntry) -> str:
    """Returns an empty string for an issue whose example has not been looked for."""
    outcome = stored_outcome(home, entry.id)
    if entry.result is None or outcome is None:
        return ""
    paragraphs = [*_answer(entry.result, outcome), *_what_was_run(outcome)]
    return "\n\n".join(paragraphs) + "\n"


def _answer(result: SweepResult, outcome: ExampleOutcome) -> list[str]:
    at = f"at {result.seen_at}"
    search = result.fix_search
    if result.result == "reproduces":
        return [f"This still reproduces {at}."]
    if search and search.commit:
        fixed = f"This was fixed by {search.commit} ({_inline_code(search.subject)})."
        if search.release:
            fixed += f" The first release that has the fix is {_inline_code(search.release)}."
        return [fixed, f"The example shows the bug before that commit, and does not {at}."]
    if result.result == "not_reproduced":
        return [
            f"I could not reproduce this {at}: the example runs, and does not give what you reported.",
            "Does it still happen for you with the latest version? If so, which versions and which system do you use?",
        ]
    if outcome.example is None:
        return [f"To look into this, I need a runnable example. {_ASK_FOR_EXAMPLE}"]
    if outcome.ran_properly:
        return [
            f"I ran the example {at}, but cannot tell whether it shows the bug.",
            "Is the output below what you get? And what do you expect instead?",
        ]
    return [
        f"To look into this, I need a runnable example. The code in this issue did not run for me {at}:",
        _code_block(outcome.reason),
        _ASK_FOR_EXAMPLE,
    ]


def _what_was_run(outcome: ExampleOutcome) -> list[str]:
    example = outcome.example
    if example is None:
        return []
    paragraphs = ["<details><summary>The script and its output</summary>"]
    for path, content in example.files.items():
        paragraphs += [f"{_inline_code(path)}:", _code_block(content)]
    paragraphs.append(_code_block(example.script, example.language))
    if outcome.output:
        paragraphs.append(_code_block(outcome.output))
    return [*paragraphs, "</details>"]


def _code_block(text: str, language: str = "") -> str:
    if len(text) > MAX_BLOCK_CHARACTERS:
        half = MAX_BLOCK_CHARACTERS // 2
        text = f"{text[:half]}\n…\n{text[-half:]}"
    fence = _fence(text, 3)
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def _inline_code(text: str) -> str:
    fence = _fence(text, 1)
    padding = " " if "`" in text else ""
    return f"{fence}{padding}{' '.join(text.split())}{padding}{fence}"


def _fence(text: str, shortest: int) -> str:
    """Returns more backticks than the text has in a row."""
    return "`" * max([shortest, *(len(row) + 1 for row in _BACKTICKS.findall(text))])
