from shop.customers import Customers
from shop.invoice import total
from shop.stock import Stock


def test_a_name_may_come_in_capitals():
    customers = Customers()
    customers.add("Corner Books", discount=10)
    assert total(customers, "CORNER  BOOKS", [600, 400]) == 900


def test_only_an_order_above_the_limit_is_large():
    assert [total(Customers(), "Anyone", [price]) for price in (20000, 30000)] == [20000, 28500]


def test_a_title_is_found_in_any_case():
    stock = Stock()
    stock.receive("Middlemarch", 2)
    assert stock.has("middlemarch")
