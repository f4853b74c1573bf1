"""Everything that Patchbay does. The pages and the command line only call into it."""

from core.errors import InputError, PatchbayError
from core.home import Home

__all__ = ["Home", "InputError", "PatchbayError"]
