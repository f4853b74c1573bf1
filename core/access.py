"""Who may use the app: anyone on this machine, and from beyond it whoever has the access token."""

import secrets
from functools import cache

from core.home import Home

_FILE = "access-token"


def is_loopback(address: str | None) -> bool:
    return address in ("127.0.0.1", "::1", "localhost")


@cache
def access_token(home: Home) -> str:
    """It lasts until its file is deleted and the server is restarted."""
    with home.lock(_FILE):
        if not (home.path / _FILE).exists():
            home.write(_FILE, secrets.token_urlsafe(24))
        return (home.path / _FILE).read_text(encoding="utf-8").strip()
