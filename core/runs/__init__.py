"""Runs: the stages in order, their revisions, the store and the jobs. Start with `pipeline`."""

from core.runs.execute import run_unattended
from core.runs.outcome import candidate_outcomes
from core.runs.run import open_run
from core.runs.settings import Sampling, Settings, Setup
from core.runs.stages import Stage

__all__ = ["Sampling", "Settings", "Setup", "Stage", "candidate_outcomes", "open_run", "run_unattended"]
