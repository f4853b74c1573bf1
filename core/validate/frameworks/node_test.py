"""This framework is Node.js's own test runner. Its reporter is `core/validate/probe/patchbay_node_test.cjs`."""

import re

from core.validate.frameworks.javascript import JavaScriptFramework


class NodeTest(JavaScriptFramework):
    program = re.compile(r"\b(node|tsx)\s([^;&|\n]*\s)?--test(?![\w-])|(?<![\w./-])borp\b")
    how_to_write_a_test = "Write a test file that takes `test` from `node:test`, and uses `node:assert`."
