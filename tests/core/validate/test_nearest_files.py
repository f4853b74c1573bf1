from core.repo import find_repository
from core.repo.capture import capture
from core.validate.selection import nearest_files
from tests.support.repos import write_files


def test_a_file_that_imports_the_changed_module_is_nearer_than_one_that_shares_a_word(home, tmp_path):
    files = {
        "shop/__init__.py": "",
        "shop/feeds/__init__.py": "",
        "shop/feeds/views.py": "def render():\n    return 1\n",
        "tests/test_news.py": "from shop.feeds import views\n",
        **{f"tests/test_{name}_views.py": "views = 1\n" for name in ("admin", "cart", "user")},
    }
    snapshot = capture(home, find_repository(str(write_files(tmp_path / "shop", files)))).snapshot(home)
    patched = snapshot.with_files({"shop/feeds/views.py": b"def render():\n    return 2\n"})
    assert nearest_files(snapshot, patched)[0] == "tests/test_news.py"
