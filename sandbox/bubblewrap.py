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
    *("os-release", "passwd", "protocols", "python3*", "services", "ssl/certs", "ssl/openssl.cnf", "timezone"),
)


class Bubblewrap:
    name = "bubblewrap"
    isolated = True

    def problem(self) -> str | None:
        if shutil.which("bwrap") is None:
            return "bubblewrap is not installed"
        with tempfile.TemporaryDirectory() as folder:
            result = self.run(Command(("true",), Path(folder), Path(folder), timeout=20))
        said = " ".join(result.output.decode(errors="replace").split())
        return f"bubblewrap does not start ({said})" if result.exit_code else None

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        argv = [shutil.which("bwrap") or "bwrap", "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"]
        argv += ["--hostname", "localhost", "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
        configuration = (path for pattern in _CONFIGURATION for path in Path("/etc").glob(pattern))
        for path in map(str, dict.fromkeys([*map(Path, _PROGRAMS), *configuration, *command.readable])):
            argv += ["--ro-bind-try", path, path]
        argv += ["--bind", str(command.work), str(command.work), "--remount-ro", "/", "--chdir", str(command.cwd)]
        return run_process([*argv, "--", *command.argv], command, cancelled)
