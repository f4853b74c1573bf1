"""This back end isolates a command in Linux namespaces, through bubblewrap."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from sandbox.process import run_process
from sandbox.protocol import Command, Result

_PROGRAM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_READABLE_IN_ETC = (
    "alternatives",
    "fonts",
    "group",
    "hosts",
    "java*",
    "ld.so.*",
    "localtime",
    "mime.types",
    "nsswitch.conf",
    "os-release",
    "passwd",
    "protocols",
    "python3*",
    "services",
    "ssl/certs",
    "ssl/openssl.cnf",
    "timezone",
    "pki/tls/certs",
    "pki/ca-trust",
    "ca-certificates",
)
"""The rest of /etc stays hidden, because it holds passwords and the credentials of package indexes."""
_THREADS_PER_PROCESS = 8
"""The kernel's limit on processes also counts threads, so it is set this many times higher than the command's."""


class Bubblewrap:
    """A command sees this machine's programs read-only, and none of the user's files. By default it has no network."""

    name = "bubblewrap"
    isolated = True
    image: str | None = None

    def problem(self) -> str | None:
        if shutil.which("bwrap") is None:
            return "bubblewrap is not installed"
        with tempfile.TemporaryDirectory() as folder:
            result = self.run(Command(("true",), Path(folder), Path(folder)))
        if result.exit_code == 0:
            return None
        message = " ".join(result.output.decode(errors="replace").split())
        return f"bubblewrap does not start ({message})"

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        argv = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        argv += ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"]
        # These are folders on the disk. In a tmpfs, their files would take memory without counting towards a limit.
        for name, mount_point in (("root-tmp", "/tmp"), ("root-shm", "/dev/shm")):
            if (command.work / name).is_symlink():  # An earlier command made it, and the mount would follow it.
                (command.work / name).unlink()
            (command.work / name).mkdir(exist_ok=True)
            argv += ["--bind", str(command.work / name), mount_point]
        if command.limits.network:
            argv += ["--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"]
        configuration = [str(path) for pattern in _READABLE_IN_ETC for path in Path("/etc").glob(pattern)]
        for path in [*_PROGRAM_FOLDERS, *configuration]:
            argv += ["--ro-bind-try", path, path]
        for source, target, writable in command.mounts():
            argv += ["--bind" if writable else "--ro-bind", str(source), str(target)]
        argv += ["--remount-ro", "/", "--chdir", str(command.cwd), "--"]
        if Path("/usr/bin/prlimit").exists():  # A fork bomb is faster than the checks in `run_process`.
            argv += ["prlimit", f"--nproc={command.limits.processes * _THREADS_PER_PROCESS}"]
        return run_process([*argv, *command.argv], command, cancelled)

    def release(self, work: Path) -> None:
        pass
