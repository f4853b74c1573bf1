from shop.customers import Customers
from shop.invoice import total


def test_the_discount_is_given():
    customers = Customers()
    customers.add("Großmann Books", discount=10)
    assert total(customers, "GROSSMANN BOOKS", [20000]) == 18000
