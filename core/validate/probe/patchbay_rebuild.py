"""This program runs in the tested project's interpreter. It compiles the project's extension modules anew, in place.

Its arguments are the extensions that were built from the unpatched code. It fails unless each is replaced, because
many a setup.py swallows the compiler's errors.
"""

import subprocess
import sys
from pathlib import Path


def main() -> int:
    extensions = [Path(argument) for argument in sys.argv[1:]]
    for extension in extensions:
        extension.unlink()
    setup = ["setup.py"] if Path("setup.py").exists() else ["-c", "import setuptools; setuptools.setup()"]
    exit_code = subprocess.call([sys.executable, *setup, "build_ext", "--inplace", "--force"])
    missing = [extension for extension in extensions if not extension.exists()]
    if missing and not exit_code:
        print("{} was not built.".format(missing[0].name))
        return 1
    return exit_code


if __name__ == "__main__":
    sys.exit(main())
