"""Versions such as 1.4 or 2.0.1."""


def is_version(text):
    return all(part.isdigit() for part in text.split("."))


def order(version):
    """A value by which versions sort from old to new."""
    return version.split(".")
