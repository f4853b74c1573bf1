"""This module keeps the API keys. Each key belongs to one endpoint, and none enters the store."""

import json
import os

from core.home import Home

OPENAI = "https://api.openai.com/v1"
_FILE = "keys.json"


def default_endpoint() -> str:
    """Returns the endpoint to which `OPENAI_API_KEY` belongs."""
    return (os.environ.get("OPENAI_BASE_URL") or OPENAI).strip().rstrip("/")


def key_for(home: Home, endpoint: str) -> str | None:
    """Returns the key to send to an endpoint. The environment's key comes before a saved one."""
    return environment_key(endpoint) or _saved_keys(home).get(endpoint)


def environment_key(endpoint: str) -> str:
    """Returns `OPENAI_API_KEY` if it belongs to this endpoint, and otherwise an empty string."""
    if endpoint != default_endpoint():
        return ""
    return os.environ.get("OPENAI_API_KEY", "").strip()


def endpoints_with_saved_keys(home: Home) -> list[str]:
    return sorted(_saved_keys(home))


def save_key(home: Home, endpoint: str, key: str) -> None:
    """Saves the key of an endpoint, in place of any earlier one. An empty key removes the earlier one."""
    with home.lock("keys"):
        keys = _saved_keys(home)
        keys.pop(endpoint, None)
        if key.strip():
            keys[endpoint] = key.strip()
        home.write(_FILE, json.dumps(keys, indent=2))


def remove_key(home: Home, endpoint: str) -> None:
    save_key(home, endpoint, "")


def _saved_keys(home: Home) -> dict[str, str]:
    return home.read_table(_FILE, "enter the key again")
