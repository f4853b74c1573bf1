"""Python imports this at start-up, since its folder is on PYTHONPATH. It then runs the module that it shadows."""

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

_probe_folder = os.path.dirname(__file__)  # noqa: PTH120
_other_folders = [path for path in sys.path if path != _probe_folder]
_shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize", _other_folders)
if _shadowed and _shadowed.origin:
    runpy.run_path(_shadowed.origin)
