from core.sprints.fix_context import fix_context
from core.sprints.records import FailedTest
from core.sprints.static import basic_faults

NEW = '''
from typing import Protocol
from app.lib import there, absent
from . import lib, nothing
from somebody import anything

class Shape(Protocol):
    """A protocol."""
    def area(self): ...

def later():
    """To do."""
    raise NotImplementedError

def bare():
    return json.dumps(1)
'''


def test_static_checks_find_new_faults_only(snapshot_of):
    before = snapshot_of({"app/__init__.py": "", "app/lib.py": "def there(): pass\n"})
    after = before.with_files(
        {"app/new.py": NEW.encode(), "app/lib.py": b"def there(): pass\nX = 1\n", "b.py": b"def ("}
    )
    assert basic_faults(before, after) == [
        "app/new.py: json is used, but neither defined nor imported",
        "app/new.py: it imports absent from app.lib, which has no such thing",
        "app/new.py: it imports nothing from ., which has no such thing",
        "app/new.py: later has an empty body",
        "app/new.py: bare has no docstring",
        "b.py: syntax error: invalid syntax (line 1)",
    ]


def test_the_context_starts_at_the_traceback_and_keeps_to_a_fifth(snapshot_of):
    files = {f"m{number}.py": f"import m{(number + 1) % 11}\n# {'x' * 9000}\n" for number in range(11)}
    snapshot = snapshot_of(files | {"tests/test_it.py": "import m0\n"})
    failure = FailedTest(test="test_it", file="", detail='File "/app/m7.py", line 1\nValueError')
    assert fix_context(snapshot, [failure], {}, 10**6) == ["m7.py", "m8.py"]
    assert fix_context(snapshot, [failure], {"m5.py": 0.9}, 9500) == ["m5.py"]
