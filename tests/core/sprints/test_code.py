from core.sprints.context import fix_context
from core.sprints.records import Failure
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


def test_the_context_follows_the_names_that_a_failing_test_uses_and_keeps_to_a_fifth(snapshot_of):
    filler = "# " + "x" * 9000 + "\n"
    files = {f"app/m{number}.py": f"{filler}def f{number}():\n    return 1\n" for number in range(11)}
    files["app/m7.py"] = f"{filler}from app.m3 import f3\ndef f7():\n    return f3()\n"
    files["app/__init__.py"] = "".join(f"from app.m{number} import *\n" for number in range(11))
    snapshot = snapshot_of(files | {"tests/test_it.py": "import app\n\ndef test_it():\n    assert app.f7() == 2\n"})
    failure = Failure(test="test_it", file="tests/test_it.py", detail="tests/test_it.py:4: AssertionError")
    assert set(fix_context(snapshot, [failure], 10**6)) - {"app/__init__.py"} == {"app/m7.py", "app/m3.py"}
    assert fix_context(snapshot, [failure], 9500, ["app/m5.py"])[0] == "app/m5.py"
