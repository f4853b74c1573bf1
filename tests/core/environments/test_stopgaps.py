"""A mend that only gets round a passing fault is not kept for good."""

import os
import time

from core.environments.build import prepare_environment
from core.environments.ecosystems import ecosystem_named
from core.environments.ecosystems.base import Mend
from core.environments.java.build_tool import USE_SYSTEM_REPOSITORY
from core.environments.mending import STOPGAP_SECONDS
from core.environments.plan import Plan
from core.environments.toolchains import Toolchain
from core.repo import find_repository
from core.repo.capture import capture
from tests.support.components import working_sandbox
from tests.support.repos import write_files


def test_only_the_systems_libraries_are_a_stopgap_for_java():
    plans = [Plan(kind="build", install=lines) for lines in ([USE_SYSTEM_REPOSITORY, "mvn test"], ["mvn test"])]
    assert [ecosystem_named("Java").is_stopgap(plan) for plan in plans] == [True, False]


def test_the_projects_own_plan_is_tried_again_once_a_stopgap_is_old(home, tmp_path, monkeypatch):
    network = tmp_path / "network"
    plan = Plan(kind="build", language="C", install=[f"test -e {network}"], command="true", may_mend=True)
    ecosystem = ecosystem_named("C")
    monkeypatch.setattr(ecosystem, "find_toolchain", lambda *_: Toolchain())
    monkeypatch.setattr(ecosystem, "mend", lambda *_: Mend(plan.but(install=["true"]), "Offline."))
    monkeypatch.setattr(ecosystem, "is_stopgap", lambda mended: True)
    origin = capture(home, find_repository(str(write_files(tmp_path / "calc", {"calc.c": ""}))))

    def mends():
        return prepare_environment(plan, origin, origin.snapshot(home), working_sandbox("local")).mends

    assert mends() == ("Offline.",)
    network.touch()
    assert mends() == ("Offline.",)
    [note] = home.folder("environments").glob("*.mended")
    long_ago = time.time() - STOPGAP_SECONDS - 1
    os.utime(note, (long_ago, long_ago))
    assert (mends(), note.exists()) == ((), False)
