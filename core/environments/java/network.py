"""Java ignores the usual variables for a proxy, and Maven's mirrors are stated in a file that also holds passwords.

This module reads the addresses from both, and passes on only those that have no password.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from core.formats.poms import child_text, read_maven_xml


class Mirror(NamedTuple):
    url: str
    mirror_of: str


class Proxy(NamedTuple):
    host: str
    port: int
    exempt_hosts: str
    """These are written as Java wants them, as in `localhost|*.example.org`."""


def maven_mirrors() -> list[Mirror]:
    """Returns the mirrors in the user's settings.xml."""
    with suppress(OSError):
        settings = read_maven_xml((Path.home() / ".m2" / "settings.xml").read_bytes())
        stated = [] if settings is None else settings.findall("mirrors/mirror")
        mirrors = [Mirror(child_text(mirror, "url"), child_text(mirror, "mirrorOf")) for mirror in stated]
        return [mirror for mirror in mirrors if mirror.url and set("@?$").isdisjoint(mirror.url)]
    return []


def users_proxy() -> Proxy | None:
    address = os.environ.get("HTTPS_PROXY") or os.environ.get("https_proxy", "")
    exempt = os.environ.get("NO_PROXY") or os.environ.get("no_proxy", "")
    hosts = [f"*{host}" if host.startswith(".") else host for host in exempt.replace(",", " ").split()]
    with suppress(ValueError):
        parts = urlsplit(address if "//" in address else f"//{address}")
        if parts.hostname and "@" not in address:
            return Proxy(parts.hostname, parts.port or 80, "|".join(hosts))
    return None
