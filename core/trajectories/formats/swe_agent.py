"""SWE-agent's `.traj`, in which each action is one command line: the shell's, or one of the agent's own tools."""

from typing import Any

from core.trajectories.formats.values import as_object, at, text
from core.trajectories.shell import commands_in
from core.trajectories.trajectory import Step, Trajectory


def read(data: Any) -> Trajectory | None:
    if not isinstance(at(data, "trajectory"), list) or not ("info" in data or "history" in data):
        return None
    config, steps, open_file = as_object(data.get("replay_config")), [], ""
    for step in data["trajectory"]:
        if action := text(step["action"]).strip():
            tool, arguments = _call(action, open_file)
            open_file = arguments["path"] if tool in ("open", "create") else open_file
            steps.append(Step(tool, arguments, text(step.get("observation")), text(step.get("thought"))))
    asked = (each for each in data.get("history") or () if each.get("role") == "user" and not each.get("is_demo"))
    return Trajectory(
        tuple(steps),
        task=text(at(config, "problem_statement", "id")),
        model=text(at(config, "agent", "model", "name")),
        request=text(at(config, "problem_statement", "text") or at(next(asked, None), "content")),
    )


def _call(action: str, open_file: str) -> tuple[str, dict[str, Any]]:
    """The older tools work on the file that is open."""
    name, words = action.split(maxsplit=1)[0], next((each.words for each in commands_in(action)), ())
    if name == "str_replace_editor" and len(words) > 2:
        options = {
            word[2:]: words[place + 1 : place + 3]
            for place, word in enumerate(words[:-1])
            if word.startswith("--") and word[2:].isidentifier()
        }
        return name, {key: [*given] if key == "view_range" else given[0] for key, given in options.items()} | {
            "command": words[1],
            "path": words[2],
        }
    if name in ("open", "create") and len(words) > 1:
        return name, {"path": words[1], "command": action}
    if name in ("edit", "insert", "append"):
        return "edit", {"path": open_file, "new_str": action.removeprefix(name).strip()}
    if name in ("goto", "scroll_up", "scroll_down"):
        return "scroll", {"path": open_file, "command": action}
    if name in ("find_file", "search_dir", "search_file") and len(words) > 1:
        return name, {"query": words[1], "path": words[2] if len(words) > 2 else open_file * (name == "search_file")}
    return "bash", {"command": action}
