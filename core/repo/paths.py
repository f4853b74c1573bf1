"""What a path says about its file, and which file a loosely written path means."""

import re
from collections.abc import Collection

_TEST = re.compile(
    r"""(^|/)(tests?|__tests__)/
      | (^|/)(test_[^/]*|[^/]*_tests?|conftest|tests)\.py$
      | (_test\.go|\.(test|spec)\.[cm]?[jt]sx?)$""",
    re.X,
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
