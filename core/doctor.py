"""This module checks the machine and the settings. A check that fails says what to do about it."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from core.environments.sandboxes import HOW_TO_CONSENT
from core.errors import PatchbayError
from core.home import Home
from core.llm import prices
from core.llm.endpoint import EndpointModel
from core.llm.keys import key_for
from core.llm.model import Request
from core.llm.settings import ModelSettings
from core.repo.git import Git
from core.runs.settings import Settings
from core.server.policy import check_environment
from core.store.database import damage_report, store_version
from core.validate.settings import CheckSettings
from core.validate.work_copies import work_folder
from core.wording import dollars
from sandbox import Command, SandboxError, choose_sandbox
from sandbox.interpreter import Interpreter
from sandbox.protocol import limits_in_force


@dataclass(frozen=True)
class DoctorCheck:
    """A DoctorCheck holds the result of one check."""

    name: str
    status: Literal["ok", "warning", "problem"]
    detail: str


def run_checks(home: Home, settings: Settings) -> list[DoctorCheck]:
    model = settings.model
    return [
        _check_git(home),
        _check_store(home),
        check_sandbox(home, settings.checks),
        check_model(home, model),
        check_budget(model),
    ]


def _check_git(home: Home) -> DoctorCheck:
    try:
        return DoctorCheck("git", "ok", Git(home.path).text("--version"))
    except PatchbayError as error:
        return DoctorCheck("git", "problem", str(error))


def _check_store(home: Home) -> DoctorCheck:
    try:
        damage = damage_report(home)
    except PatchbayError as error:
        damage = str(error)
    return DoctorCheck("store", "problem", damage) if damage else DoctorCheck("store", "ok", str(home.path))


def check_home(home: Home) -> None:
    """Raises an error if the home folder's store cannot be opened."""
    store_version(home)


def check_sandbox(home: Home, checks: CheckSettings) -> DoctorCheck:
    """Checks the sandbox by starting Python in it."""
    try:
        sandbox = choose_sandbox(checks.sandbox)
    except SandboxError as error:
        advice = f"{error} {HOW_TO_CONSENT}"
        return DoctorCheck("sandbox", "warning" if checks.sandbox == "auto" else "problem", advice)
    try:
        check_environment(isolated=sandbox.isolated, interpreter=checks.python)
        if sandbox.image:
            python = Interpreter(Path("python3"), ())
        else:
            python = Interpreter.find(checks.python or sys.executable)
        with work_folder(home) as work:
            command = Command((str(python.executable), "--version"), work, work, python.folders, limits=checks.limits)
            result = sandbox.run(command)
            sandbox.release(work)
    except (PatchbayError, SandboxError) as error:
        return DoctorCheck("sandbox", "problem", str(error))
    output = result.output.decode(errors="replace").strip()
    if result.exit_code:
        return DoctorCheck("sandbox", "problem", f"Python does not start in the {sandbox.name} sandbox: {output}")
    limits = ", ".join(limits_in_force(sandbox, checks.limits))
    detail = f"{output} runs in {sandbox.name}: {limits}."
    return DoctorCheck("sandbox", "ok" if sandbox.isolated else "warning", detail)


def check_model(home: Home, settings: ModelSettings, key: str = "") -> DoctorCheck:
    """Checks the model. An endpoint is asked for an answer of a few tokens, with this key or else the saved one."""
    if settings.kind == "none":
        return DoctorCheck(
            "model", "warning", "None is set. Localization works without one; sampling patches does not."
        )
    if settings.kind != "endpoint":
        return DoctorCheck("model", "ok", "It needs no key.")
    try:
        key_to_try = key.strip() or key_for(home, settings.endpoint)
        model = EndpointModel(settings.but(answer_tokens=16, timeout=60), key_to_try)
        [answer] = model.complete(Request(stage="check", model=model.name, prompt="Say yes."), [0])
    except PatchbayError as error:
        return DoctorCheck("model", "problem", str(error))
    if answer.error and not answer.cut_off:
        return DoctorCheck("model", "problem", answer.error)
    detail = f"{model.name} answers. Its context is taken to be {model.context_tokens:,} tokens."
    return DoctorCheck("model", "ok", " ".join([detail, *answer.notes]))


def check_budget(settings: ModelSettings) -> DoctorCheck:
    """Says at which caps a run stops, and warns if the model's price is unknown."""
    tokens = f"{settings.max_tokens:,} tokens"
    if settings.kind != "endpoint":
        return DoctorCheck("budget", "ok", "Nothing is paid for.")
    thousand_in = prices.price(settings, 1000, 0)
    thousand_out = prices.price(settings, 0, 1000)
    if thousand_in is None or thousand_out is None:
        return DoctorCheck(
            "budget", "warning", f"The price of {settings.name} is unknown, so only the cap of {tokens} holds."
        )
    rates = f"{dollars(thousand_in * 1000)} for a million tokens in, {dollars(thousand_out * 1000)} out"
    return DoctorCheck("budget", "ok", f"A run stops at {dollars(settings.max_cost)} or {tokens}. {rates}.")
