"""This program writes the bytecode of the files that its argument lists. It runs none of the project's code."""

import contextlib
import json
import py_compile
import sys
from pathlib import Path

for source in json.loads(Path(sys.argv[1]).read_text(encoding="ascii")):
    with contextlib.suppress(Exception):  # The import will report what is wrong with the file.
        py_compile.compile(source, doraise=True)
