"""This framework is Jasmine. Its reporter is `core/validate/probe/patchbay_jasmine.cjs`."""

from core.validate.frameworks.javascript import JavaScriptFramework, runner_pattern


class Jasmine(JavaScriptFramework):
    """All files always run. Only those that were asked for are reported."""

    program = runner_pattern("jasmine")
    how_to_write_a_test = "Write a spec file for Jasmine, with `describe`, `it` and `expect`."
