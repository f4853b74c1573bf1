"""Reading lists and labelled lines as models and people write them: with Markdown, and with prose around them."""

import re
from collections.abc import Sequence

from core.errors import InputError
from core.sprints.records import Backlog, SprintPlan, Task
from core.wording import some

MAX_TASKS = 50
_MARKS = r"[ \t>#*_`-]*+"
_TASK = re.compile(
    r"(?P<indent>[ \t]*+)(?P<heading>[#*_ ]*+)(?P<word>(?:task|t) ?#?)?(?P<number>\d{1,3})[*_]*+(?:[.):]| [-–—])"
    r"[*_]*+\s++(?P<text>\S.*)",
    re.I,
)
_BULLET = re.compile(r"\s*+(?:[-*+•–]|\d[\d.]*+\)?|[a-z][.)])\s++(?:\[[ x]\] )?(?P<text>\S.*)", re.I)
_CRITERIA = re.compile(rf"{_MARKS}(?:acceptance(?: criteria)?|criteria)[*_]*+(?::[*_]*+\s*+(?P<text>.*)|\s*+)", re.I)
_TESTS = re.compile(rf"^{_MARKS}(?:task ?#?|t)?(\d{{1,3}})\b(?: ?\([^)\n]*+\))?[*_]*+ ?[:.]", re.I | re.M)
_NEXT = re.compile(r"[\W_]*+(?:(?:a|another|more|new|next|one|ready|start|the|to) )*+(deliver|sprint)")
_TARGET = re.compile(r"(?<![\w./-])[\w./-]+\.\w++(?:::\w++)*+")


def backlog(text: str) -> Backlog:
    """A task keeps its number, so that an edit leaves the others as they are."""
    found = list[tuple[int, str, list[str]]]()
    style, open_item = None, False
    for line in text.splitlines():
        task = _TASK.fullmatch(line)
        form = task and (len(task["indent"].expandtabs(4)) // 2, "#" in task["heading"], bool(task["word"]))
        if task and (style := style or form) == form:
            found.append((int(task["number"]), _bare(task["text"]), []))
            open_item = False
        elif found and (item := _CRITERIA.fullmatch(line) or _BULLET.fullmatch(line)):
            found[-1][2].extend([item["text"].strip()] if item["text"] else [])
            open_item = bool(item["text"])
        elif open_item and line[:1].isspace() and line.strip():
            found[-1][2][-1] += f"\n     {line.strip()}"
        else:
            open_item = open_item and not line.strip()
    numbers = [number for number, _, _ in found]
    if not 0 < len(found) <= MAX_TASKS:
        raise InputError(f"A backlog has 1 to {MAX_TASKS} tasks, each on a line such as “1. Title”.")
    if twice := [number for number in numbers if numbers.count(number) > 1]:
        raise InputError(f"Two tasks have the number {twice[0]}. Start each criterion with a dash.")
    if bare := [number for number, _, criteria in found if not criteria]:
        raise InputError(f"Task {some(bare)} has no acceptance criterion. Put each below its task, after a dash.")
    return Backlog(tasks=tuple(Task(number=number, title=title, criteria=tuple(said)) for number, title, said in found))


def sprint_plan(text: str, unfinished: Sequence[Task]) -> SprintPlan:
    listed = re.sub(r"\([^()]*\)", "", _labelled(text, "(?:chosen |selected |sprint )?tasks?"))
    spans = re.findall(r"\b(\d{1,3})(?: ?(?:[-–]|to) ?(\d{1,3}))?\b", listed)
    chosen = {number for first, last in spans for number in range(int(first), int(last or first) + 1)}
    known = {task.number: task for task in unfinished}
    if not chosen or not chosen <= known.keys():
        raise InputError(f"Give a line such as “Tasks: {min(known)}”, with numbers from: {some([*known], MAX_TASKS)}.")
    tasks = [number for number in known if number in chosen]
    goal = _bare(_labelled(text, "(?:sprint )?goal")) or known[tasks[0]].title
    return SprintPlan(goal=goal, tasks=tuple(tasks))


def tests_by_task(text: str, planned: Sequence[Task], tasks: Sequence[Task]) -> dict[int, tuple[str, ...]]:
    """A task's tests run from its label to the next one, or to an empty line. Only `tasks` count."""
    _, *parts = _TESTS.split(re.split(rf"(?im)^{_MARKS}start(?: command)?[*_]*:", text)[0])
    named: dict[int, tuple[str, ...]] = {}
    for number, said in zip(map(int, parts[::2]), parts[1::2], strict=True):
        targets = _TARGET.findall(said.strip().partition("\n\n")[0])
        named[number] = tuple(dict.fromkeys([*named.get(number, ()), *targets]))
    if lacking := [task.number for task in planned if not named.get(task.number)]:
        raise InputError(f"Name the tests of task {some(lacking)}, in a line such as “Task {lacking[0]}: FILE”.")
    return {task.number: named[task.number] for task in tasks if named.get(task.number)}


def start_command(text: str) -> str:
    command = _labelled(text, "start(?: command)?")
    if not command or "\0" in command:
        raise InputError("Give the command that starts the program, in a line “Start: COMMAND”.")
    return quoted[2].strip() if (quoted := re.match(r"(`+)(.+?)\1", command)) else command


def delivers(text: str) -> bool:
    if not (word := _NEXT.match(_labelled(text, "next").lower())):
        raise InputError("End with the line “Next: sprint”, or “Next: deliver”.")
    return word[1] == "deliver"


def manual(text: str) -> str:
    whole = re.fullmatch(r"(`{3,})(?:markdown|md)\n(.*)\n\1", text.strip(), re.S)
    if len(text.split()) < 10:
        raise InputError("The message must be the manual itself.")
    return f"{whole[2] if whole else text.strip()}\n"


def _labelled(text: str, label: str) -> str:
    """What follows the last “label:” that starts a line: on that line, or else on the next that holds anything."""
    found = re.findall(rf"(?im)^{_MARKS}{label}[*_]*+:(?:\*\*|__)?\s*+(?:```\w*+\s*+)?(.*)", text)
    return str(found[-1]).strip() if found else ""


def _bare(text: str) -> str:
    return text.replace("**", "").strip()
