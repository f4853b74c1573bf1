"""The Dockerfile, built by a real engine, and the app inside it."""

import json
import re
import socket
import subprocess
import time
from pathlib import Path

import pytest
import requests
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from tests.support.components import working_sandbox
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[1]
FOR_BUBBLEWRAP = [f"--security-opt={name}=unconfined" for name in ("seccomp", "apparmor", "systempaths")]


def docker(*args):
    done = subprocess.run(["docker", *args], capture_output=True, text=True, cwd=ROOT)
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout


def test_the_container_needs_its_token_keeps_its_data_and_sandboxes_the_tests():
    base = working_sandbox("docker").image
    docker("build", "--network=host", f"--build-arg=BASE={base}", "--tag=patchbay-test", ".")
    volume = f"--volume=patchbay-test-{time.time_ns()}:/data"
    demo = json.loads(
        docker(
            "run",
            "--rm",
            "--network=none",
            volume,
            *FOR_BUBBLEWRAP,
            "patchbay-test",
            "demo",
            "--sandbox=bubblewrap",
            "--json",
        )
    )
    assert "by_remainder" in demo["patch"]

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    arguments = ("ui", "--no-browser", "--address=0.0.0.0", f"--port={port}")
    container = docker("run", "--detach", "--rm", "--network=host", volume, "patchbay-test", *arguments).strip()
    try:
        token = eventually(lambda: re.search(r"token=(\S+)", docker("logs", container)))[1]
        url, stream = f"http://127.0.0.1:{port}", f"ws://127.0.0.1:{port}/_stcore/stream"
        eventually(lambda: socket.socket().connect_ex(("127.0.0.1", port)) == 0)
        assert [requests.get(url + path).status_code for path in ("/", "/patches", "/?token=wrong")] == [401] * 3
        with pytest.raises(InvalidStatus), connect(stream):
            pass
        assert requests.Session().get(f"{url}/patches?token={token}").status_code == 200
        with connect(stream, additional_headers={"Cookie": f"patchbay_token={token}"}) as admitted:
            assert admitted.response.status_code == 101
        assert docker("exec", container, "id", "-u") == "1000\n"
        runs = "from core import Home; from core.runs.listing import list_runs; print(list_runs(Home.default())[0].id)"
        assert docker("exec", container, "python", "-c", runs).strip() == demo["run"]
    finally:
        docker("rm", "--force", container)
