import pytest

from tests.support.forges import LoopbackForge
from tests.support.repos import CALC, commit


@pytest.fixture
def calc(tmp_path):
    commit(tmp_path / "calc", CALC)
    return tmp_path / "calc"


@pytest.fixture
def forge(tmp_path, monkeypatch):
    for name in ("GH_HOST", "GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_HOST", "GITLAB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    with LoopbackForge(tmp_path / "forge") as server:
        yield server
