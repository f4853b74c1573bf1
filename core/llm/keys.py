"""API keys. Each belongs to one endpoint, and none enters the store."""

import json
import os

from core.home import Home

OPENAI = "https://api.openai.com/v1"
_FILE = "keys.json"


def default_endpoint() -> str:
    """The endpoint to which `OPENAI_API_KEY` belongs."""
    return (os.environ.get("OPENAI_BASE_URL") or OPENAI).strip().rstrip("/")


def key_for(home: Home, endpoint: str) -> str | None:
    from_environment = os.environ.get("OPENAI_API_KEY", "").strip() if endpoint == default_endpoint() else ""
    return from_environment or _saved(home).get(endpoint)


def save_key(home: Home, endpoint: str, key: str) -> None:
    """An empty key forgets the endpoint's."""
    keys = _saved(home) | {endpoint: key.strip()}
    home.write(_FILE, json.dumps({address: key for address, key in keys.items() if key}, indent=2))


def _saved(home: Home) -> dict[str, str]:
    return home.read_table(_FILE, "enter the key again")
