"""What a path says about its file, and which file a loosely written path means."""

import re
from collections.abc import Collection

from core.errors import InputError
from core.home import expanded
from core.wording import some

_TEST = re.compile(
    r"""(^|/)(tests?|__tests__|testdata)/
      | (^|/)(test_[^/]*|[^/]*_tests?|conftest|tests)\.py$
      | (^|/)(test_[^/]*\.c|tests\.rs)$
      | (_test\.(go|c)|\wTests?\.java|\.(test|spec)\.[cm]?[jt]sx?)$""",
    re.X,
)
_VENDORED = re.compile(
    r"""(^|/)(_?vendor(ed)?|third[-_]?party|node_modules|bower_components|site-packages)/
      | (\.min\.(js|css)|[.-]bundle\.js|_pb2\.py|\.pb\.go)$""",
    re.X | re.I,
)
_DATA = re.compile(
    r"(\.(lock|sum|map|svg|png|jpe?g|gif|ico|pdf|woff2?|ttf|gz|zip|[mp]ot?|[ct]sv|dat|fits|ipynb)|-lock\.\w+)$", re.I
)
_ENV_FILE = re.compile(r"(^|/)(\.env(rc|\.(?!example$|sample$|template$)[^/]+)?|[^/]+\.env)$", re.I)
_KEY_FILE = re.compile(
    r"""\.(pem|key|p12|pfx|jks|keystore)$
      | (^|/)(id_(rsa|dsa|ecdsa|ed25519)|\.netrc|\.pypirc|\.npmrc|\.git-credentials)$
      | (^|/)(credentials|secrets?)(\.(json|toml|ya?ml|ini))?$""",
    re.X | re.I,
)


def is_test(path: str) -> bool:
    return _TEST.search(path) is not None


def is_vendored(path: str) -> bool:
    """Somebody else's code, or a tool's output."""
    return _VENDORED.search(path) is not None


def is_data(path: str) -> bool:
    """Media, tables, translations and lock files."""
    return _DATA.search(path) is not None


def is_env_file(path: str) -> bool:
    return _ENV_FILE.search(path) is not None


def is_secret(path: str) -> bool:
    return is_env_file(path) or _KEY_FILE.search(path) is not None


def resolve(written: str, paths: Collection[str]) -> str | None:
    """The one path that `written` means, though it may lack leading folders or have extra ones."""
    parts = [part for part in written.replace("\\", "/").split("/") if part not in ("", ".")]
    whole = "/".join(parts)
    if whole in paths:
        return whole
    longer = [path for path in paths if path.endswith("/" + whole)]
    if longer:
        return longer[0] if len(longer) == 1 else None
    return next((tail for at in range(1, len(parts)) if (tail := "/".join(parts[at:])) in paths), None)


def files_named(written: str, root: str, paths: Collection[str]) -> list[str]:
    """The file that a user means, or those of a folder; from the root, from the working folder, or by its end."""
    given = expanded(written).resolve()
    spellings = [written.replace("\\", "/").removeprefix("./").rstrip("/")]
    spellings += [given.relative_to(root).as_posix()] if given.is_relative_to(root) else []
    for name in spellings:
        if found := [path for path in paths if f"{path}/".startswith(f"{name}/")]:
            return found
    if found := [path for path in paths if path.endswith(f"/{spellings[0]}")]:
        if len(found) > 1:
            raise InputError(f"{written} can mean {some(found)}. Give its path from the root.")
        return found
    raise InputError(f"The repository has no file or folder {written}.")
