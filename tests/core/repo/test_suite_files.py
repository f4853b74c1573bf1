import pytest

from core.repo.suite_files import belongs_to_tests

CASE = "import unittest\n\nclass CartCase(unittest.TestCase):\n    def test_total(self):\n        pass\n"
LIBRARY = {
    "shop/__init__.py": "",
    "shop/command.py": "def run():\n    from shop.test import Client\n",
    "shop/test/__init__.py": "from .client import Client\n",
    "shop/test/client.py": "class Client: ...\n",
    "shop/test/runner.py": "class Runner: ...\n",
    "tests/test_cart.py": "from shop.test import Client\n",
}


def suite_of(snapshot):
    return {path for path in snapshot.files if belongs_to_tests(snapshot, path)}


def test_a_package_for_testing_that_the_source_imports_is_source_as_a_whole(snapshot_of):
    snapshot = snapshot_of(LIBRARY)
    assert suite_of(snapshot) == {"tests/test_cart.py"}
    assert belongs_to_tests(snapshot, "shop/test/added_by_a_patch.py")


def test_a_module_with_the_name_of_a_test_is_source_if_the_source_imports_it(snapshot_of):
    files = {"shop/__init__.py": "from . import ab_test\n", "shop/ab_test.py": "", "shop/cart_test.py": ""}
    assert suite_of(snapshot_of(files | {"shop/c++(_test.py": ""})) == {"shop/cart_test.py", "shop/c++(_test.py"}


def test_helpers_that_only_tests_import_belong_to_the_tests(snapshot_of):
    files = LIBRARY | {
        "shop/command.py": "# from shop.test import Client\n",
        "shop/testcart.py": f"import shop.test\n{CASE}",
    }
    assert suite_of(snapshot_of(files)) == set(files) - {"shop/__init__.py", "shop/command.py"}


@pytest.mark.parametrize(("name", "code"), [("test_cart.py", ""), ("cart.py", CASE)])
def test_in_a_package_that_holds_tests_only_what_the_source_imports_is_source(snapshot_of, name, code):
    snapshot = snapshot_of(LIBRARY | {f"shop/test/{name}": code})
    assert suite_of(snapshot) == {"tests/test_cart.py", "shop/test/runner.py", f"shop/test/{name}"}


def test_a_file_that_defines_tests_is_a_test_even_if_the_source_imports_it(snapshot_of):
    assert belongs_to_tests(snapshot_of(LIBRARY | {"shop/test/client.py": CASE}), "shop/test/client.py")


def test_a_name_that_only_starts_with_test_is_a_test_by_its_content(snapshot_of):
    files = {
        "testcart.py": CASE,
        "shop/testtax.py": "def test_rate(cart):\n    cart.fill()\n\n    assert cart.rate\n",
        "shop/testing.py": "def test_client(app):\n    return app\n\ndef check(x):\n    assert x\n",
    }
    assert suite_of(snapshot_of(files)) == {"testcart.py", "shop/testtax.py"}


def test_other_languages_follow_the_same_rule(snapshot_of):
    files = {
        "lib/shop.rb": 'require "shop/test/driver"\n',
        "lib/shop/test/driver.rb": "",
        "lib/shop/test/unused.rb": "",
        "spec/cart_spec.rb": "",
        "src/index.js": 'import "./cart.test.js"\n',
        "src/cart.test.js": "",
        "src/CartTest.php": "",
    }
    assert set(files) - suite_of(snapshot_of(files)) == {"lib/shop.rb", "lib/shop/test/driver.rb", "src/index.js"}
