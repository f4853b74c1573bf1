"""A container for each work folder, kept warm between commands."""

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sandbox.protocol import Command, Ending, Output, Result, SandboxError

DEFAULT_IMAGE = "python:3.12-slim"
LABEL = "patchbay.work"
_ONE_STREAM = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sandbox")  # Docker does not keep the order between two.


@dataclass
class _Container:
    id: str
    shape: object
    """Its mounts and limits. A command that needs others gets a new container."""
    lifeline: Any
    """Its standard input. When this closes, as it does if Patchbay dies, the container ends and is removed."""


class Docker:
    name = "docker"
    isolated = True

    def __init__(self, image: str | None = None) -> None:
        self.image: str | None = image or os.environ.get("PATCHBAY_IMAGE") or DEFAULT_IMAGE
        self._containers: dict[Path, _Container] = {}

    @cached_property
    def _api(self) -> Any:
        import docker

        return docker.from_env(timeout=120).api

    def problem(self) -> str | None:
        try:
            with _explained():
                self._api.ping()
        except SandboxError:
            return "no Docker engine answers"
        return None

    def has_image(self) -> bool:
        """False also without an engine."""
        with suppress(SandboxError), _explained():
            return bool(self._api.inspect_image(self.image))
        return False

    def inspect(self) -> tuple[str, Path]:
        """The image's id and its working folder. It is pulled if it is not here."""
        import docker.errors

        with _explained():
            try:
                image = self._api.inspect_image(self.image)
            except docker.errors.ImageNotFound:
                self._api.pull(self.image)
                image = self._api.inspect_image(self.image)
        return image["Id"], Path(image["Config"].get("WorkingDir") or "/")

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        with _explained():
            container, started, output = self._container_for(command), time.monotonic(), Output()
            execution = self._api.exec_create(
                container.id, [*_ONE_STREAM, *command.argv], environment=command.environment(), workdir=str(command.cwd)
            )
            reader = threading.Thread(target=self._read, args=[execution, output], daemon=True)
            reader.start()
            ended = self._wait(execution, reader, started + command.limits.seconds, cancelled)
            exit_code = self._api.exec_inspect(execution)["ExitCode"] if ended == "exit" else -9
            killed_for_memory = exit_code == 137  # SIGKILL. Not every engine reports OOMKilled for an exec.
            # Beside the init and the process that holds the lifeline, anything is a leftover.
            if ended != "exit" or killed_for_memory or len(self._api.top(container.id)["Processes"]) > 2:
                self.release(command.work)
            reader.join(5)
        return Result("memory" if killed_for_memory else ended, exit_code, bytes(output), time.monotonic() - started)

    def release(self, work: Path) -> None:
        if container := self._containers.pop(work, None):
            with suppress(SandboxError), _explained():
                self._api.remove_container(container.id, force=True)
            container.lifeline.close()

    def _read(self, execution: Any, output: Output) -> None:
        with suppress(SandboxError), _explained():
            for chunk in self._api.exec_start(execution, stream=True):
                output.add(chunk)

    def _wait(self, execution: Any, reader: threading.Thread, deadline: float, cancelled: Callable[[], bool]) -> Ending:
        """The SDK's exec has no time limit, and its stream outlasts the command if a child holds it open."""
        while True:
            reader.join(0.2)
            state = self._api.exec_inspect(execution)
            if not state["Running"] and state["ExitCode"] is not None:
                return "exit"
            if cancelled() or time.monotonic() > deadline:
                return "cancelled" if cancelled() else "timeout"
            if not reader.is_alive():
                time.sleep(0.02)

    def _container_for(self, command: Command) -> _Container:
        from docker.types import Mount

        limits, mounts = command.limits, command.mounts()
        shape = mounts, limits.memory_mb, limits.processes, limits.network
        if (warm := self._containers.get(command.work)) and warm.shape == shape:
            return warm
        self.release(command.work)
        host = self._api.create_host_config(
            mounts=[Mount(str(target), str(source), "bind", not writable) for source, target, writable in mounts],
            tmpfs={"/tmp": "exec,mode=1777"},
            read_only=True,
            network_mode="host" if limits.network else "none",
            mem_limit=limits.memory_mb << 20,
            memswap_limit=limits.memory_mb << 20,
            pids_limit=limits.processes,
            cap_drop=["ALL"],
            security_opt=["no-new-privileges"],
            init=True,
            auto_remove=True,
        )
        created = self._api.create_container(
            self.inspect()[0],
            entrypoint=["cat"],
            command=[],
            stdin_open=True,
            user=f"{os.getuid()}:{os.getgid()}",
            labels={LABEL: str(command.work)},
            host_config=host,
            use_config_proxy=False,
        )
        lifeline = self._api.attach_socket(created, {"stdin": 1, "stream": 1})
        self._containers[command.work] = container = _Container(created["Id"], shape, lifeline)
        self._api.start(created)
        return container


@contextmanager
def _explained() -> Iterator[None]:
    from docker.errors import DockerException

    try:
        yield
    except (DockerException, OSError) as error:  # The errors of `requests` are OSErrors.
        raise SandboxError(f"Docker failed: {getattr(error, 'explanation', None) or error}") from error
