"""Finding out whether there is an update."""

from updates.versions import is_version, order


def update_for(installed, releases):
    """The newest release, if it is newer than the installed one."""
    newest = max(filter(is_version, releases), key=order, default=installed)
    return newest if order(newest) > order(installed) else None
