import subprocess

CALC = {
    "calc/__init__.py": "",
    "pytest.ini": "[pytest]\nfilterwarnings = error\n",
    "calc/ops.py": "def add(a, b):\n    return a + b\n\n\ndef half(n):\n    return n // 2\n",
    "tests/test_ops.py": (
        "from calc.ops import add, half\n\n\n"
        "def test_add():\n    assert add(1, 2) == 3\n\n\n"
        "def test_half():\n    assert half(4) == 2\n"
    ),
}
CALC_ISSUE = "half(3) gives 1\n\nI expect `half(3)` to be 1.5."
SHOP = {
    "shop/cart.py": "class Cart:\n    def add(self, item):\n        self.items.append(item)\n\n"
    "    def total(self):\n        prices = self.items\n        return sum(prices)\n",
    "shop/tax.py": "RATE = 0.2\n\n\ndef total(net):\n    return net * RATE\n\n\ndef round_up(x):\n    return x\n",
    "shop/broken.py": "def oops(:\n",
    "tests/test_cart.py": "def test_cart_total():\n    Cart().total()\n",
    "secrets.toml": "key = 1",
}


def edit(path, search, replace):
    lines = [f"### {path}", "<<<<<<< SEARCH", search, "=======", replace, ">>>>>>> REPLACE"]
    return "```python\n" + "\n".join(filter(None, lines)) + "\n```\n"


RIGHT = edit("calc/ops.py", "    return n // 2", "    return n / 2")
WRONG = edit("calc/ops.py", "    return n // 2", "    return 1.5")


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def git(folder, *args, stdin=None):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    done = subprocess.run(["git", "-C", folder, *identity, *args], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode(errors="replace").strip()


def commit(folder, files, message="Change"):
    """Write files and commit them, in a new repository if there is none. Returns the commit."""
    write_files(folder, files)
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", message)
    return git(folder, "rev-parse", "HEAD")


def fingerprint(folder):
    """Every file under a folder, .git included, with its content and its time."""
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}
