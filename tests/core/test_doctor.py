"""`doctor` runs a test in each sandbox, and gives the remedy for each failure."""

import os

import pytest

from core import doctor
from core.environments.ecosystems import ECOSYSTEMS
from core.runs import Settings
from core.validate import CheckSettings, sandbox_check
from sandbox import Command, SandboxError
from sandbox.docker import Docker
from tests.support.components import working_sandbox


@pytest.fixture
def no_engine(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")


def pretend_engine(endpoint, monkeypatch, info, *, has_image=True):
    """Lets the endpoint answer as an engine that can do all but make a container."""

    def respond(request):
        if isinstance(request, dict):
            return 500, {"message": "invalid mount config: bind source path does not exist"}
        if "/images/" in request:
            return (200, {"Id": "image", "Config": {}}) if has_image else (404, {"message": "No such image"})
        return 200, {"ApiVersion": "1.41", **info}

    endpoint.respond = respond
    monkeypatch.setenv("DOCKER_HOST", f"tcp://{endpoint.address}")


def pretend_bubblewrap(folder, monkeypatch, script):
    program = folder / "bwrap"
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


@pytest.mark.slow
def test_each_sandbox_and_each_language_has_its_row(home, no_engine):
    working_sandbox("bubblewrap")
    checks = {check.name: check for check in doctor.run_checks(home, Settings())}
    assert (checks["sandbox"].status, checks["local"].status, checks["docker"].status) == ("ok", "ok", "warning")
    assert "A test passes in bubblewrap" in checks["sandbox"].detail
    assert "DOCKER_HOST" in checks["docker"].detail
    assert all(checks[ecosystem.language].detail for ecosystem in ECOSYSTEMS)


def test_a_test_passes_in_a_real_container(home):
    result = sandbox_check.try_sandbox(home, working_sandbox("docker"), CheckSettings())
    assert "A test passes in docker" in result.detail


@pytest.mark.parametrize(("switch", "remedy"), [("1\n", "apparmor_parser"), ("0\n", "max_user_namespaces")])
def test_bubblewrap_without_user_namespaces_gets_its_remedy(home, tmp_path, monkeypatch, switch, remedy):
    pretend_bubblewrap(tmp_path, monkeypatch, "echo 'bwrap: setting up uid map: Permission denied'; exit 1")
    (tmp_path / "switch").write_text(switch)
    monkeypatch.setattr(sandbox_check, "APPARMOR_SWITCH", tmp_path / "switch")
    check = doctor.check_sandbox(home, CheckSettings(sandbox="bubblewrap"))
    assert (check.status, remedy in check.detail) == ("problem", True)


def test_a_sandbox_that_exits_with_0_but_runs_no_test_does_not_work(home, tmp_path, monkeypatch):
    pretend_bubblewrap(tmp_path, monkeypatch, "exit 0")
    assert doctor.check_sandbox(home, CheckSettings(sandbox="bubblewrap")).status == "problem"


@pytest.mark.parametrize(
    ("has_image", "status", "remedy"), [(False, "warning", "docker pull"), (True, "problem", "Share that folder")]
)
def test_an_engine_without_the_image_or_the_folder_gets_its_remedy(
    home, endpoint, monkeypatch, has_image, status, remedy
):
    pretend_engine(endpoint, monkeypatch, {}, has_image=has_image)
    check = doctor.check_sandbox(home, CheckSettings(sandbox="docker"))
    assert (check.status, remedy in check.detail) == (status, True)


@pytest.mark.parametrize(("options", "user"), [(["name=rootless"], "0:0"), (["name=seccomp"], "1000:100")])
def test_in_a_rootless_engine_the_containers_root_is_the_user(endpoint, tmp_path, monkeypatch, options, user):
    pretend_engine(endpoint, monkeypatch, {"SecurityOptions": options})
    monkeypatch.setattr("sandbox.docker.os.getuid", lambda: 1000)
    monkeypatch.setattr("sandbox.docker.os.getgid", lambda: 100)
    with pytest.raises(SandboxError):
        Docker().run(Command(("true",), tmp_path, tmp_path))
    assert (endpoint.requests[-1]["User"], endpoint.requests[-1]["HostConfig"]["CapDrop"]) == (user, ["ALL"])
