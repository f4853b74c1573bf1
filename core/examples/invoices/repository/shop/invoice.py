"""The invoice for an order."""

from shop.discounts import discount_for


def total(customers, name, prices):
    """What the customer pays for an order, in cents."""
    amount = sum(prices)
    return amount - discount_for(amount, customers.discount_of(name))
