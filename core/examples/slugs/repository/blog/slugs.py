"""Turns the title of a post into the last part of its address."""

import re


def slugify(title):
    text = title.strip().lower()
    text = re.sub(r"[^a-z0-9 -]", "", text)
    return text.replace(" ", "-")


def address(year, title):
    return f"/{year}/{slugify(title)}"
