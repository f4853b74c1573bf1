"""The discount rules. Amounts are in cents."""

LARGE_ORDER = 20000
LARGE_ORDER_DISCOUNT = 5


def discount_for(amount, customer_discount):
    """The customer's discount, or that for a large order, whichever is more."""
    for_size = LARGE_ORDER_DISCOUNT if amount > LARGE_ORDER else 0
    return amount * max(customer_discount, for_size) // 100
