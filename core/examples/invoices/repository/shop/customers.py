"""The customers, and the discount that each has."""

from shop.text import key


class Customers:
    def __init__(self):
        self._discounts = {}

    def add(self, name, discount=0):
        """The discount is in percent."""
        self._discounts[key(name)] = discount

    def discount_of(self, name):
        """A new customer has none."""
        return self._discounts.get(key(name), 0)
