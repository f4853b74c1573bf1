"""Which files a patch or a Python script changes, from its text."""

import re

from core.trajectories.effects import Effect

_PATCHED = re.compile(r"^(?:\+\+\+ (?:b/)?(?!/dev/null)|\*\*\* (?:Update|Add|Delete) File: )(\S+)", re.M)
_WRITES = re.compile(
    r"""\.write_(?:text|bytes)\(|\bopen\([^()\n]{0,200}['"](?:[wa]|r\+)[b+t]*['"]|inplace\s*=\s*(?:True|1)"""
)
_READS = re.compile(r"\.read(?:_text|_bytes|lines)?\(|inplace\s*=")
_FILE = re.compile(r"""['"]([\w./-]{1,300}\.[A-Za-z]\w{0,4})['"]""")


def patch_effects(patch: str) -> list[Effect]:
    _, *parts = _PATCHED.split(patch)
    return [
        Effect("edit", path, _signed(hunks, "+"), _signed(hunks, "-"))
        for path, hunks in zip(parts[::2], parts[1::2], strict=True)
    ]


def python_edits(code: str) -> list[Effect]:
    """The files that a script names, if it both reads and writes some. Not all of them need be the project's."""
    files = _FILE.findall(code) if _WRITES.search(code) and _READS.search(code) else []
    return [Effect("edit", path, code) for path in dict.fromkeys(files)]


def _signed(hunks: str, sign: str) -> str:
    return "\n".join(line[1:] for line in hunks.split("\n") if line.startswith(sign) and not line.startswith(sign * 3))
