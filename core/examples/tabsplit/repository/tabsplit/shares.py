"""Dividing a bill among people."""

# More than this is surely a typing mistake.
MAX_WEIGHT = 1000


def check_weights(weights):
    if not any(weights):
        raise ValueError("somebody has to pay")
    if not all(0 <= weight <= MAX_WEIGHT for weight in weights):
        raise ValueError(f"weights run from 0 to {MAX_WEIGHT}")


def split(total, weights):
    """Each person's share of the total, in cents. A weight of 0 is a guest, who pays nothing."""
    check_weights(weights)
    whole = sum(weights)
    shares = [total * weight // whole for weight in weights]
    return shares


def with_tip(total, percent):
    """The total with a tip, which is rounded up to a cent."""
    return total - (-total * percent // 100)
