"""This module serves the programming languages for which Patchbay has no grammar."""

import re

from core.repo.languages.text import Language


class OtherCode(Language):
    """A file of other code is edited as plain text is, but is ranked as source code, with its definitions."""

    # This matches `final class Cart`, `public static function total` and `func total`.
    definition = re.compile(
        rb"\n[ \t]*+(?:c?p?def|(?:[a-z]++ ){0,4}(?:class|interface|trait|struct|object|function|func|fun|fn|def|sub))"
        rb" +&?(\w+)"
    )
