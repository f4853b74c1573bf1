"""Python imports this at start-up, since its folder is on PYTHONPATH. It then hands on to the module it hides."""

import importlib.machinery
import os
import runpy
import sys

if "PATCHBAY_ORDER" in os.environ:
    import patchbay_marks

    if patchbay_marks.read_order()["watched"]:
        patchbay_marks.install(patchbay_marks.read_order())

if "PATCHBAY_REPORT" in os.environ:
    import patchbay_probe

    patchbay_probe.hook_unittest()

_here = os.path.dirname(__file__)  # noqa: PTH120
_hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != _here])
if _hidden and _hidden.origin:
    runpy.run_path(_hidden.origin)
