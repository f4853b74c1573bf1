"""How long work reports on itself, and learns that it should stop."""

from core.errors import Cancelled
from core.records import Proposal


class Progress:
    """Nobody is watching. A job's subclass passes the reports on to the store."""

    def report(self, text: str, done: int = 0, total: int = 0, so_far: Proposal | None = None) -> None:
        """Say what is being done; `so_far` is the part of the proposal that can already be shown."""

    def cancelled(self) -> bool:
        return False

    def check(self) -> None:
        if self.cancelled():
            raise Cancelled("Cancelled.")


UNWATCHED = Progress()
