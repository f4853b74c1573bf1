"""Renders a prompt, and cuts it down until it fits the model's context."""

import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from core.llm.model import PromptTooLong, estimate_tokens

_CUT_MARK = "\n[part of the report is left out]\n"
_CUT_MARK_TOKENS = 20


@dataclass(frozen=True)
class Prompt:
    """A Prompt is a template with an issue and some material, such as lines of code.

    The material is a sequence of units. The last ones matter least, and are cut first.
    """

    template: str
    """This is the template's path under `core`."""
    issue: str
    material: Callable[[int], str]
    """Given a number n, this returns the text of the first n units."""
    units: int
    unit_name: str
    """This names the units for the user, as in "lines of code"."""
    values: Mapping[str, object]
    """These are the template's other variables."""

    def fit(self, tokens: int) -> tuple[str, list[str]]:
        """Returns the text within this many tokens, and a note for each cut that was needed."""
        whole = self._render(self.issue, self.units)
        excess_tokens = estimate_tokens(whole) - tokens
        if excess_tokens <= 0:
            return whole, []

        # The issue is cut first, but it may always take a third of the prompt.
        issue = self.issue
        notes = []
        issue_tokens = estimate_tokens(issue)
        allowed_tokens = max(tokens // 3, issue_tokens - excess_tokens - _CUT_MARK_TOKENS)
        if issue_tokens > allowed_tokens:
            issue = _cut_middle(issue, kept_characters=len(issue) * allowed_tokens // issue_tokens)
            cut_share = 1 - allowed_tokens / issue_tokens
            notes.append(f"To fit the model's context, the middle {cut_share:.0%} of the issue was cut.")

        kept = self._most_units_that_fit(issue, tokens)
        if kept == 0:
            raise PromptTooLong(f"No useful prompt fits in {tokens:,} tokens. Use a model with a larger context.")
        if kept < self.units:
            notes.append(f"To fit the model's context, the prompt shows {kept:,} of {self.units:,} {self.unit_name}.")
        return self._render(issue, kept), notes

    def _most_units_that_fit(self, issue: str, tokens: int) -> int:
        def tokens_with(units: int) -> int:
            return estimate_tokens(self._render(issue, units))

        return bisect.bisect_right(range(1, self.units + 1), tokens, key=tokens_with)

    def _render(self, issue: str, units: int) -> str:
        return render(self.template, issue=issue, material=self.material(units), **self.values)


def render(template: str, /, **values: object) -> str:
    """Renders the template at this path under `core`. A missing variable raises."""
    return _templates().get_template(template).render(**values)


def prompt_over_lines(template: str, issue: str, lines: list[str], **values: object) -> Prompt:
    """Returns a prompt whose material is lines of code."""
    return Prompt(template, issue, lambda kept: "\n".join(lines[:kept]), len(lines), "lines of code", values)


def _cut_middle(text: str, kept_characters: int) -> str:
    half = kept_characters // 2
    return text[:half] + _CUT_MARK + text[len(text) - half :]


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parents[1])
    return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
