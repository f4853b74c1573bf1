"""A framework is a test runner that Patchbay can drive. To add one, write its file and list it in `FRAMEWORKS`."""

from core.validate.frameworks.ava import Ava
from core.validate.frameworks.base import Framework
from core.validate.frameworks.cargo import CargoTest
from core.validate.frameworks.case_program import CaseProgram
from core.validate.frameworks.ctest import CTest
from core.validate.frameworks.django import Django
from core.validate.frameworks.exit_code import ExitCode
from core.validate.frameworks.go import GoTest
from core.validate.frameworks.gradle import Gradle
from core.validate.frameworks.jasmine import Jasmine
from core.validate.frameworks.jest import Jest
from core.validate.frameworks.junit import JUnitFile
from core.validate.frameworks.meson import Meson
from core.validate.frameworks.mocha import Mocha
from core.validate.frameworks.node_test import NodeTest
from core.validate.frameworks.package_script import PackageScript
from core.validate.frameworks.pytest import Pytest
from core.validate.frameworks.surefire import Surefire
from core.validate.frameworks.tap import Tap
from core.validate.frameworks.tape import Tape
from core.validate.frameworks.unittest import Unittest
from core.validate.frameworks.uvu import Uvu
from core.validate.frameworks.vitest import Vitest

FRAMEWORKS: tuple[Framework, ...] = (
    JUnitFile(),
    Pytest(),
    Unittest(),
    Django(),
    Vitest(),
    Jest(),
    Mocha(),
    Ava(),
    NodeTest(),
    Tap(),
    Tape(),
    Uvu(),
    Jasmine(),
    PackageScript(),
    Surefire(),
    Gradle(),
    CTest(),
    Meson(),
    CaseProgram(),
    GoTest(),
    CargoTest(),
    ExitCode(),
)
"""The first one that recognises a command runs it. The last one recognises every command."""


def framework_for(command: str) -> Framework:
    return next(framework for framework in FRAMEWORKS if framework.recognises(command))
