"""Linux namespaces through bubblewrap: no network, and of the machine only its programs, read-only."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from sandbox.process import run_process
from sandbox.protocol import Command, Result

_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Not all of /etc, which also holds passwords and the credentials of package indexes.
_CONFIGURATION = (
    *("alternatives", "fonts", "group", "hosts", "java*", "ld.so.*", "localtime", "mime.types", "nsswitch.conf"),
    *(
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
    ),
)


class Bubblewrap:
    name = "bubblewrap"
    isolated = True
    image: str | None = None

    def problem(self) -> str | None:
        if shutil.which("bwrap") is None:
            return "bubblewrap is not installed"
        with tempfile.TemporaryDirectory() as folder:
            result = self.run(Command(("true",), Path(folder), Path(folder)))
        said = " ".join(result.output.decode(errors="replace").split())
        return f"bubblewrap does not start ({said})" if result.exit_code else None

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        argv = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        argv += ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev"]
        # On the disk and not in memory, where it would escape the limit.
        (command.work / "root-tmp").mkdir(exist_ok=True)
        argv += ["--bind", str(command.work / "root-tmp"), "/tmp"]
        argv += (
            ["--share-net", "--ro-bind-try", "/etc/resolv.conf", "/etc/resolv.conf"] if command.limits.network else []
        )
        for path in [*_PROGRAMS, *(str(path) for pattern in _CONFIGURATION for path in Path("/etc").glob(pattern))]:
            argv += ["--ro-bind-try", path, path]
        for source, target, writable in command.mounts():
            argv += ["--bind" if writable else "--ro-bind", str(source), str(target)]
        argv += ["--remount-ro", "/", "--chdir", str(command.cwd), "--"]
        # A fork bomb outruns any watcher. This counts threads too, hence the margin.
        argv += ["prlimit", f"--nproc={command.limits.processes * 8}"] if Path("/usr/bin/prlimit").exists() else []
        return run_process([*argv, *command.argv], command, cancelled)

    def release(self, work: Path) -> None:
        pass
