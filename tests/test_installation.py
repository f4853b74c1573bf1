import os
import subprocess
import sys
import zipfile
from pathlib import Path

from tests.support.browser import BIN

ROOT = Path(__file__).parents[1]


def test_the_wheel_has_everything_that_the_checkout_runs_on(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    wanted = [
        path for folder in ("cli", "core", "pages", "sandbox", ".streamlit") for path in (ROOT / folder).rglob("*.*")
    ]
    files = [
        path.relative_to(ROOT)
        for path in [ROOT / "app.py", *wanted]
        if path.is_file() and "cache" not in str(path.relative_to(ROOT).parent)
    ]
    assert [file for file in files if not (tmp_path / "installed" / file).exists()] == []
    env = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    assert subprocess.run([BIN / "patchbay", "demo"], cwd=tmp_path, env=env).returncode == 0
