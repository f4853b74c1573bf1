"""Who may use a shared server: its operator, the people who were given a token, and in demo mode a class."""

import hashlib
import hmac
import json
import secrets
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from typing import Literal

from core.errors import InputError
from core.home import Home
from core.server.policy import Policy

OPERATOR = "operator"
_TOKEN, _PEOPLE = "access-token", "people.json"


@dataclass(frozen=True)
class Person:
    name: str
    """Empty on a person's own machine, where nobody signs in."""
    role: Literal["operator", "member", "student"]


LOCAL_USER = Person("", "operator")
"""The only user of a server that is not shared."""


def is_loopback(address: str | None) -> bool:
    return address in ("127.0.0.1", "::1", "localhost")


@cache
def access_token(home: Home) -> str:
    """The operator's. It lasts until its file is deleted and the server is restarted."""
    with home.lock(_TOKEN):
        if not (home.path / _TOKEN).exists():
            home.write(_TOKEN, secrets.token_urlsafe(24))
        return (home.path / _TOKEN).read_text(encoding="utf-8").strip()


def people(home: Home) -> dict[str, str]:
    """Each name, with the hash of its token."""
    return home.read_table(_PEOPLE, "add the people again")


def add_person(home: Home, name: str) -> str:
    """Returns their token, which is not kept. An earlier one of theirs ends."""
    name, token = " ".join(name.split()), secrets.token_urlsafe(24)
    if not 0 < len(name) <= 80 or not name.isprintable() or name.casefold() == OPERATOR:
        raise InputError(f"A name has 1 to 80 characters, and is not “{OPERATOR}”.")
    with home.lock(_PEOPLE):
        known = people(home)
        home.write(_PEOPLE, json.dumps(known | {_spelled(known, name) or name: _hashed(token)}, indent=2))
    return token


def remove_person(home: Home, name: str) -> None:
    with home.lock(_PEOPLE):
        known = people(home)
        if known.pop(_spelled(known, name), None) is None:
            raise InputError(f"There is no person “{name}”.")
        home.write(_PEOPLE, json.dumps(known, indent=2))


def class_token(home: Home) -> str:
    """One link for a whole class, which gives each browser a token of its own."""
    return _signature(home, "class")


def student_token(home: Home) -> str:
    key = secrets.token_hex(4)
    return f"{key}.{_signature(home, f'student {key}')}"


def person_with(home: Home, rules: Policy, token: str) -> Person | None:
    if same(token, access_token(home)):
        return Person(OPERATOR, "operator")
    key, _, signature = token.partition(".")
    if rules.demo and same(signature, _signature(home, f"student {key}")):
        return Person(f"Student {key}", "student")
    name = next((name for name, hashed in people(home).items() if same(hashed, _hashed(token))), None)
    return _user(rules, name) if name else None


def person_at(rules: Policy, email: str) -> Person | None:
    """Of an address that the OIDC provider vouches for."""
    allowed = any(fnmatchcase(email.lower(), pattern.lower()) for pattern in rules.oidc_users)
    return _user(rules, email.lower()) if allowed and "@" in email else None


def same(given: str, token: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), token.encode(errors="replace"))


def _user(rules: Policy, name: str) -> Person:
    return Person(name, "student" if rules.demo else "member")


def _spelled(known: dict[str, str], name: str) -> str:
    return next((each for each in known if each.casefold() == " ".join(name.split()).casefold()), "")


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _signature(home: Home, text: str) -> str:
    return hmac.new(access_token(home).encode(), text.encode(errors="replace"), "sha256").hexdigest()[:32]
