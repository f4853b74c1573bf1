import pytest
from hypothesis import HealthCheck, settings

from core.repo import find_repository
from core.repo.capture import capture
from tests.support.endpoint import Endpoint
from tests.support.homes import isolated_home
from tests.support.repos import write_files

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=80, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    """The long tests of the whole product start first, so that none is left to run alone at the end."""
    items.sort(key=lambda item: item.path.parent.name != "tests")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test has its own home folder, and none of the developer's keys or git configuration."""
    return isolated_home(monkeypatch, tmp_path)


@pytest.fixture
def snapshot_of(home, tmp_path_factory):
    def snapshot(files):
        folder = write_files(tmp_path_factory.mktemp("folder"), files)
        return capture(home, find_repository(str(folder))).snapshot(home)

    return snapshot


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server
