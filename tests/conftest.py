import os
from functools import partial
from pathlib import Path

import pytest
from hypothesis import settings
from support.files import Watched
from support.network_guard import guarded_network
from support.projects import ScratchProject
from support.shop import Shop
from support.site import serving_site
from support.terminal import run_command

from scrapewatch.fetch.installed import installed_browser

_OF_THE_JOB = ("GITHUB_", "PYTEST_ADDOPTS", "SCRAPEWATCH_SAVE_PAGES", "SCRAPEWATCH_SMTP_URL")

# `--quick` leaves these out: they need a browser or PostgreSQL, start many processes, or play many nights.
_SLOW_INTEGRATION = """
    add_doubts add_shop commands copies details durability editor_routes gate_faults gate_pages import_watches_the_same
    long_files nothing_older_replaces_newer packaging repair report_of_a_day report_reuse restore retention
    shop_statuses sitemap_sources testing triage_command workflow_*
"""
_SLOW_FILES = (
    "browser/*",
    "releases/*",
    *(f"integration/test_{name}.py" for name in _SLOW_INTEGRATION.split()),
    *(f"tracker/test_{name}.py" for name in ("commands", "crashes", "extension*", "fleet", "openapi")),
)
_SLOW_PARTS = {"playwright", "postgresql"}

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="leave out the slow tests")


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("quick") and any(map(collection_path.match, _SLOW_FILES))) or None


def pytest_collection_modifyitems(items, config):
    if config.getoption("quick"):
        config.hook.pytest_deselected(items=list(filter(_is_slow, items)))
        items[:] = [item for item in items if not _is_slow(item)]


def _is_slow(item):
    parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
    parts = {*item.fixturenames, *(each for each in parameters if isinstance(each, str))}
    return bool(parts & _SLOW_PARTS or item.get_closest_marker("slow"))


@pytest.fixture(autouse=True)
def outside_attempts(request):
    """Fails any test but a live check that reaches past loopback, even if the code under test hides the error."""
    if request.node.get_closest_marker("live"):
        yield []
        return
    with guarded_network() as attempts:
        yield attempts
    assert not attempts, f"the test tried to reach {attempts}"


@pytest.fixture(autouse=True)
def outside_a_job(request, monkeypatch):
    """The suite also runs inside the nightly job, whose token and mail server are not for tests."""
    if not request.node.get_closest_marker("live"):
        for name in [name for name in os.environ if name.startswith(_OF_THE_JOB)]:
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    return browser_type_launch_args | {
        "executable_path": os.environ.get("SCRAPEWATCH_BROWSER") or installed_browser(),
        "args": ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
    }


@pytest.fixture(scope="session")
def corpus():
    if not os.environ.get("SCRAPEWATCH_CORPUS"):
        pytest.skip("SCRAPEWATCH_CORPUS does not name a folder of saved pages")
    return Path(os.environ["SCRAPEWATCH_CORPUS"])


@pytest.fixture
def site():
    with serving_site() as site:
        yield site


@pytest.fixture
def scratch(tmp_path):
    return ScratchProject(tmp_path / "project")


@pytest.fixture
def watched(site, scratch, capsys):
    return Watched(site, scratch, partial(run_command, scratch, capsys, "add", "--name", "shop"))


@pytest.fixture
def shop(site, scratch):
    return Shop(site, scratch)
