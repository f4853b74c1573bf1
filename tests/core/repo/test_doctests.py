import pytest

from core.repo.doctests import doctests_in

SOURCE = '''\
#!/usr/bin/env python
"""Money.

>>> RATE
2
"""
class Cart[T]:
    "It has no example."

    @property
    def total(self):
        # A comment comes first.
        r"""Adds up.

        >>> for price in (1, 2):
        ...     print(price)  # doctest: +ELLIPSIS
        1
        2

        Nothing is printed here:

        >>> text = "\\n"
        """
        ">>> not_a_docstring()"
'''


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_examples_are_read_by_name_without_the_prose(line_ending):
    assert doctests_in(SOURCE.replace("\n", line_ending).encode()) == {
        "": ">>> RATE\n2",
        "Cart.total": '>>> for price in (1, 2):\n...     print(price)  # doctest: +ELLIPSIS\n1\n2\n\n>>> text = "\\n"',
    }


@pytest.mark.parametrize(
    ("source", "examples"),
    [
        (b"# coding: latin-1\n\">>> '\xe9'\"\n", {"": ">>> 'é'"}),
        (b'"""\n>>>f()\n\n1\n"""\n', {"": ">>>f()\n1"}),
        (b'def f():\n    ">>> 1"\ndef f():\n    ">>> 2"\n', {"f": ">>> 1\n\n>>> 2"}),
        (b'f">>> {x}"\n', {}),
        (b"# coding: rot13\n\xff\0 def >>> (", {}),
    ],
    ids=["latin-1", "malformed", "one name twice", "f-string", "not Python"],
)
def test_odd_files_are_read_without_an_error(source, examples):
    assert doctests_in(source) == examples
