"""The order in which build.py looks for a browser."""

import runpy
import sys

import pytest
from support.manual import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="apt-get is Linux's")


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """Returns the installers that were run, on a machine that has only the given programs."""
    provide_browser = runpy.run_path(str(ROOT / "build.py"))["provide_browser"]
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("SCRAPEWATCH_BROWSER", raising=False)

    def launch(programs, user, download_works):
        ran = []

        def run(*command):
            ran.append("playwright" if "playwright" in command else f"{command[0]} {command[1]}")
            return "playwright" in command and not download_works

        for program in programs:
            (tmp_path / program).touch(0o755)
        monkeypatch.setattr("os.geteuid", lambda: user)
        provide_browser.__globals__.update(VENV=tmp_path, run=run)
        provide_browser()
        return ran

    return launch


@pytest.mark.parametrize(
    ("programs", "user", "download_works", "installers"),
    [
        (["google-chrome", "apt-get"], 0, False, []),
        (["apt-get"], 0, True, ["playwright"]),
        (["apt-get"], 0, False, ["playwright", "apt-get update", "apt-get install"]),
        (["apt-get"], 1000, False, ["playwright"]),
        ([], 0, False, ["playwright"]),
    ],
)
def test_apt_is_the_last_resort_and_only_for_root(launcher, programs, user, download_works, installers):
    assert launcher(programs, user, download_works) == installers
