"""This module tells a file's kind from its path, and finds the file that a loosely written path means."""

import re
from collections.abc import Collection
from functools import lru_cache

from core.errors import InputError
from core.home import expanded
from core.wording import list_first_few

_TEST = re.compile(
    r"""(^|/)(tests?|__tests__|testdata)/ | ^testing/                 # tests/data.json, but not shop/testing/
      | (^|/)(test_[^/]*|[^/]*_tests?|conftest|tests)\.py$            # test_cart.py, cart_test.py
      | ^test\.py$                                                    # Within a package, that name may be source.
      | (^|/)(test_[^/]*\.c|tests\.rs)$                               # test_cart.c
      | (_test\.(go|c)|\wTests?\.java|\.(test|spec)\.[cm]?[jt]sx?)$   # cart_test.go, CartTest.java, cart.spec.ts
      | (^|/)__(test|mocks|fixtures|snapshots)__/ | \.snap(shot)?$    # __snapshots__/cart.js.snap
      | ((^|/|[_-])test|_spec|\.test-d|(^|/)spec/.*)\.[cm]?[jt]sx?$   # test.js, cart-test.js, spec/cart.js
      | (^|/)(tests|test-[^/]*)\.[cm]?[jt]sx?$                        # test-cart.js
      | (^|/)(test[^/]*|(unit[-_]?tests?|Tests?)/.*)\.(c|cc|cpp|cxx|h|hpp)$   # tests.c, unittests/cart.cpp
      | ((?<!la)(?<!con)(?<!at)(?<!\bg)t|T)ests?\.(c|cc|cpp|cxx)$            # carttest.cpp, but not latest.c
      | ((^|/)(spec/.*|test_[^/]*)|_test|_spec)\.rb$                  # spec/cart.rb, cart_test.rb
      | ((^|/)Tests/.*|\wTests?)\.(php|cs|kt|scala|groovy|swift)$     # CartTest.php
    """,
    re.X,
)
_PYTHON_TEST_MODULE = re.compile(
    r"""(^|/)(test[^/]*|[^/]*_tests?)\.py$                            # What pytest and unittest collect by default
      | (^|/)tests?/(.*/)?(?!conftest\.py)(\w*(tests?|_spec)|(check|unittest)_\w*)\.py$   # tests/check_cart.py
    """,
    re.X,
)
_VENDORED = re.compile(
    r"""(^|/)(_?vendor(ed)?|third[-_]?party|node_modules|bower_components|site-packages)/
      | (\.min\.(js|css)|[.-]bundle\.js|_pb2\.py|\.pb\.go)$           # app.min.js, cart_pb2.py
    """,
    re.X | re.I,
)
_DATA = re.compile(
    r"(\.(lock|sum|map|svg|png|jpe?g|gif|ico|pdf|woff2?|ttf|gz|zip|[mp]ot?|[ct]sv|dat|fits|ipynb)|-lock\.\w+)$", re.I
)
# This matches `.env`, `.envrc`, `.env.local` and `prod.env`, but not `.env.example`.
_ENV_FILE = re.compile(r"(^|/)(\.env(rc|\.(?!example$|sample$|template$)[^/]+)?|[^/]+\.env)$", re.I)
_KEY_FILE = re.compile(
    r"""\.(pem|key|p12|pfx|jks|keystore)$
      | (^|/)(id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.pypirc|\.npmrc|\.git-credentials)$
      | (^|/)(credentials|secrets?)(\.(json|toml|ya?ml|ini))?$""",
    re.X | re.I,
)


@lru_cache(maxsize=2**16)
def is_test(path: str) -> bool:
    """Tells whether the path is that of a test, or of its helpers or data. `belongs_to_tests` knows the exceptions."""
    return _TEST.search(path) is not None


def is_python_test_module(path: str) -> bool:
    """Tells whether a test runner would look for tests in a Python file of this name."""
    return path.endswith(".py") and _PYTHON_TEST_MODULE.search(path) is not None


def is_vendored(path: str) -> bool:
    """Tells whether the file is third-party code, or is minified or generated."""
    return _VENDORED.search(path) is not None


def is_data(path: str) -> bool:
    """Tells whether the file is media, an archive, a table, a notebook, a translation or a lock file."""
    return _DATA.search(path) is not None


def is_env_file(path: str) -> bool:
    return _ENV_FILE.search(path) is not None


def is_secret(path: str) -> bool:
    """Tells whether the file is likely to hold keys or passwords."""
    return is_env_file(path) or _KEY_FILE.search(path) is not None


def resolve_path(written: str, paths: Collection[str]) -> str | None:
    """Returns the one path that `written` means, or None if it means none or several.

    It may lack leading folders or have extra ones: both `cart.py` and `/srv/app/shop/cart.py` can mean `shop/cart.py`.
    """
    parts = [part for part in written.replace("\\", "/").split("/") if part not in ("", ".")]
    whole = "/".join(parts)
    if whole in paths:
        return whole
    longer = [path for path in paths if path.endswith("/" + whole)]
    if longer:
        return longer[0] if len(longer) == 1 else None
    for first in range(1, len(parts)):
        shorter = "/".join(parts[first:])
        if shorter in paths:
            return shorter
    return None


def files_named(written: str, root: str, paths: Collection[str]) -> list[str]:
    """Returns the file that a user named, or all files of the folder that they named.

    The name is tried as a path from the repository's root, then from the working folder, and then as a path's end.
    """
    name = written.replace("\\", "/").removeprefix("./").rstrip("/")
    spellings = [name]
    absolute = expanded(written).resolve()
    if absolute.is_relative_to(root):
        spellings.append(absolute.relative_to(root).as_posix())
    for spelling in spellings:
        matching = [path for path in paths if path == spelling or path.startswith(f"{spelling}/")]
        if matching:
            return matching

    matching = [path for path in paths if path.endswith(f"/{name}")]
    if not matching:
        raise InputError(f"The repository has no file or folder {written}.")
    if len(matching) > 1:
        raise InputError(f"{written} can mean {list_first_few(matching)}. Give its path from the root.")
    return matching
