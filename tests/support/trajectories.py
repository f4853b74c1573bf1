"""Agents' runs, made up for the tests."""

import json

from core.trajectories.reference import LabelledRun
from core.trajectories.trajectory import Step, Trajectory

SEARCH, READ, TEST = "grep -rn half calc", "cat calc/ops.py", "python -m pytest tests/test_ops.py"
EDIT = "sed -i 's|//|/|' calc/ops.py"
SOUND = [SEARCH, READ, EDIT, TEST]


def run_of(commands, outputs=None, **about):
    steps = [Step("bash", {"command": each}, (outputs or {}).get(each, ""), "", 100, 10) for each in commands]
    return LabelledRun(Trajectory(tuple(steps), **{"task": "acme__calc-1"} | about))


def as_mini(commands, model="some-model", **more):
    messages = [{"role": "user", "content": "half(3) gives 1"}]
    for command in commands:
        messages += [
            {"role": "assistant", "content": f"THOUGHT: Next.\n\n```bash\n{command}\n```"},
            {"role": "user", "content": f"<returncode>0</returncode>\n<output>\nsaid by {model}\n</output>"},
        ]
    info = {"config": {"model": {"model_name": model, "api_key": "sk-secret"}}}
    about = {"info": info, "trajectory_format": "mini-swe-agent-1", "instance_id": "acme__calc-1"}
    return json.dumps({"messages": messages} | about | more)
