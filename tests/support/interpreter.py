"""The interpreter in which the tests' own projects are tested."""

import atexit
import shutil
import tempfile
import venv
from functools import cache
from importlib.metadata import distribution
from pathlib import Path


@cache
def plain_python():
    """It has pytest alone. With the plugins that Patchbay's packages bring, each run takes almost twice as long."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder)
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    for package in map(distribution, ("pytest", "pluggy", "iniconfig", "packaging", "pygments")):
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            source = package.locate_file(name)
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, packages / name)
    return str(folder / "bin" / "python")
