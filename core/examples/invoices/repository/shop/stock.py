"""What is on the shelves."""

from collections import Counter

from shop.text import key


class Stock:
    def __init__(self):
        self._counts = Counter()

    def receive(self, title, copies):
        self._counts[key(title)] += copies

    def has(self, title):
        return self._counts[key(title)] > 0
