"""Rendering a prompt, and cutting it down until it fits."""

import bisect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import jinja2

from core.llm.model import PromptTooLong, estimate_tokens


@dataclass(frozen=True)
class Prompt:
    """A template and its material, of which the end matters least and is cut first."""

    template: str
    """Its path under `core`."""
    issue: str
    material: Callable[[int], str]
    """The text of the first so many units."""
    units: int
    unit_name: str
    values: Mapping[str, object]

    def fit(self, tokens: int) -> tuple[str, list[str]]:
        """The text, and a note for each cut that it took."""
        whole = self._render(self.issue, self.units)
        if estimate_tokens(whole) <= tokens:
            return whole, []
        issue, notes = self.issue, []
        room = max(tokens // 3, tokens - estimate_tokens(whole) + estimate_tokens(issue) - 20)
        if (length := estimate_tokens(issue)) > room:
            half = len(issue) * room // length // 2
            issue = f"{issue[:half]}\n[part of the report is left out]\n{issue[len(issue) - half :]}"
            notes.append(f"To fit the model's context, the middle {1 - room / length:.0%} of the issue was cut.")
        units = range(1, self.units + 1)
        kept = bisect.bisect_right(units, tokens, key=lambda kept: estimate_tokens(self._render(issue, kept)))
        if kept == 0:
            raise PromptTooLong(f"No useful prompt fits in {tokens:,} tokens. Use a model with a larger context.")
        if kept < self.units:
            notes.append(f"To fit the model's context, the prompt shows {kept:,} of {self.units:,} {self.unit_name}.")
        return self._render(issue, kept), notes

    def _render(self, issue: str, units: int) -> str:
        return render(self.template, issue=issue, material=self.material(units), **self.values)


def render(template: str, /, **values: object) -> str:
    return _templates().get_template(template).render(**values)


def prompt_over_lines(template: str, issue: str, lines: list[str], **values: object) -> Prompt:
    return Prompt(template, issue, lambda kept: "\n".join(lines[:kept]), len(lines), "lines of code", values)


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).parents[1])
    return jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, trim_blocks=True)
