"""What the users of a shared server may name. The server hands it to its workers through their environment."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

from core.errors import InputError
from core.home import Home, expanded
from core.records import Record

VARIABLE = "PATCHBAY_POLICY"
_ASK = "Its operator can allow that with"


class Policy(Record):
    """Whatever it does not list is refused. The endpoint of the server's own environment is always allowed."""

    folders: tuple[str, ...] = ()
    git_hosts: tuple[str, ...] = ()
    endpoints: tuple[str, ...] = ()
    interpreters: tuple[str, ...] = ()
    """Each is started outside the sandbox once, so a user's own could be any program."""
    images: tuple[str, ...] = ()
    oidc_users: tuple[str, ...] = ()
    """Patterns of e-mail addresses. With any, people sign in through OIDC."""
    demo: bool = False

    def enforce(self) -> None:
        """In this process, and in all that it starts."""
        os.environ[VARIABLE] = self.model_dump_json()


def policy() -> Policy | None:
    """None on a person's own machine, and for the operator's commands."""
    return _read(text) if (text := os.environ.get(VARIABLE)) else None


@cache
def _read(text: str) -> Policy:
    return Policy.model_validate_json(text)


def _lock_of_policy() -> str:
    return f"shared-{hashlib.sha256(os.environ.get(VARIABLE, '').encode()).hexdigest()[:12]}"


@contextmanager
def serving(home: Home) -> Iterator[None]:
    """While a shared server runs, only a worker under its policy takes the home folder's jobs."""
    if home.is_locked("shared"):
        raise InputError(f"Another shared server uses {home.path}.")
    with home.lock(_lock_of_policy()), home.lock("shared"):
        yield


def may_take_jobs(home: Home) -> bool:
    return not home.is_locked("shared") or home.is_locked(_lock_of_policy())


def worker_lock() -> str:
    return f"worker-{_lock_of_policy()}" if policy() else "worker"


def permitted_path(named: str | Path) -> Path:
    """With `~` expanded. Links are followed before it is judged, and Patchbay's own data is never within reach."""
    path = expanded(named)
    if rules := policy():
        real = path.resolve()
        if real.is_relative_to(Home.default().path) or not any(map(real.is_relative_to, rules.folders)):
            raise InputError(f"This server does not open {named}. {_ASK} --allow-folder.")
    return path


def check_host(url: str) -> None:
    """Of a git URL, in either of its forms, or of an issue."""
    if (rules := policy()) is None:
        return
    # git and Python need not agree on the host of a URL with escapes or backslashes.
    plain = not any(mark in url.partition("//")[2].partition("/")[0] for mark in "\\%#?[ ")
    host = urlsplit(url).netloc if "://" in url else url.partition(":")[0]
    host = host.rpartition("@")[2].lower()
    if not plain or url.lower().startswith("file:") or host.removeprefix("www.") not in rules.git_hosts:
        raise InputError(f"This server does not fetch from {host or url}. {_ASK} --allow-git-host.")


def check_endpoint(endpoint: str, own: str) -> None:
    if (rules := policy()) and endpoint not in (own, *rules.endpoints):
        raise InputError(f"This server does not send prompts to {endpoint}. {_ASK} --allow-endpoint.")


def check_environment(*, isolated: bool = True, interpreter: str = "", image: str = "") -> None:
    if (rules := policy()) is None:
        return
    if not isolated:
        raise InputError("A shared server runs no code without isolation. It needs bubblewrap or Docker.")
    if interpreter and interpreter not in rules.interpreters:
        raise InputError(f"This server does not start {interpreter}. {_ASK} --allow-python.")
    if image and not image.startswith(rules.images):
        raise InputError(f"This server does not run the image {image}. {_ASK} --allow-image.")


def refuse_if_shared(what: str) -> None:
    if policy():
        raise InputError(f"A shared server does not {what}.")
