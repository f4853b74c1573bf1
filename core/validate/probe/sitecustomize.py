"""Python imports this at start-up, since its folder is first on PYTHONPATH. It then runs the module that it shadows."""

import os
import sys

_probe_folder = os.path.dirname(__file__)  # noqa: PTH120
_search_path = list(sys.path)
_python_path = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep)]  # noqa: PTH100

# While the probe is imported, the project's folders come last. No file of theirs can then take the place of one of
# the probe's modules, or of a standard module that it uses.
sys.path[:] = [_probe_folder, *sorted(_search_path, key=lambda path: path in _python_path)]
try:
    import importlib.machinery
    import runpy

    if "PATCHBAY_ORDER" in os.environ:
        import patchbay_marks

        _order = patchbay_marks.read_order()
        if _order["watched"] or _order["recorded"]:
            patchbay_marks.install(_order)
        if _order["recorded"]:
            import patchbay_calls

            patchbay_calls.install(_order)

        if "PATCHBAY_REPORT" in os.environ:
            # `python -m` and pytest take a module that is imported already, and do not search for its name.
            import patchbay_one_file  # noqa: F401
            import patchbay_probe  # noqa: F401
            import patchbay_unittest

            for _program in ("patchbay_example", "patchbay_example_shell"):
                if _program in _order["command"].split():
                    importlib.import_module(_program)

            patchbay_unittest.install()
            if _order["guarded"]:
                import patchbay_guard

                patchbay_guard.install(_order)
finally:
    sys.path[:] = _search_path

_other_folders = [path for path in sys.path if path != _probe_folder]
_shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize", _other_folders)
if _shadowed and _shadowed.origin:
    runpy.run_path(_shadowed.origin)
