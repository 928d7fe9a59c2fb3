import re
from pathlib import Path

import httpx
import pytest
from support.site import as_json
from support.tracker_processes import running

from scrapewatch.model.errors import SettingsError
from scrapewatch.tracker.settings import TrackerSettings

MANUAL = [Path(__file__).parents[2] / "docs" / name for name in ("operating.md", "api.md")]


def test_a_new_user_needs_no_other_server_and_no_settings(scratch, site):
    with running(scratch.root, "tracker", "serve", "--port", "0") as server:
        printed = scratch.cli("tracker", "token", "ada@example.org")
        assert (printed.stderr, bool(re.fullmatch(r"sw_\S+\n", printed.stdout))) == ("", True)
        headers = {"Authorization": f"Bearer {printed.stdout.strip()}"}
        with httpx.Client(base_url=server.url, headers=headers, timeout=60) as api:
            assert api.get("/v1/watches").json() == {"watches": [], "next_cursor": None}
            assert api.get("/v1/products/lookup", params={"url": site.url}).status_code == 422
            assert api.get("/health").json()["status"] == "ok"
        second = scratch.cli("tracker", "worker")
        assert (second.returncode, "SQLite allows one" in second.stderr) == (3, True)
    assert (scratch.root / "data" / "tracker.sqlite3").stat().st_mode & 0o077 == 0


def test_stopping_waits_for_no_sleeping_thread(scratch, environ, tmp_path):
    """The workflow engine warns of each thread that it gave up waiting for."""
    log = tmp_path / "log"
    with log.open("w") as stderr, running(scratch.root, "tracker", "worker", stderr=stderr, **environ):
        pass
    assert log.read_text() == ""


def test_a_taken_port_is_explained(scratch, site):
    done = scratch.cli("tracker", "serve", "--port", str(site.server_port))
    assert (done.returncode, "choose another with --port" in done.stderr) == (2, True)


def test_all_mistakes_in_the_settings_are_named(scratch):
    scratch.write("tracker.toml", 'operators = ["nobody"]\nrates = 2\n[stores."a.test"]\nrate = 0')
    with pytest.raises(SettingsError) as raised:
        TrackerSettings.of(scratch.open())
    for part in ("tracker.toml", "'nobody' is not an email", "rates", "a.test"):
        assert part in str(raised.value)


def test_a_wrong_mail_url_names_its_variable(scratch):
    scratch.environ["SCRAPEWATCH_SMTP_URL"] = "mail.example"
    with pytest.raises(SettingsError, match="SCRAPEWATCH_SMTP_URL"):
        TrackerSettings.of(scratch.open())


def test_the_manuals_settings_load_and_its_source_reads_the_drops(service, scratch, site):
    blocks = re.findall(r"```toml\n(.*?)```", "".join(page.read_text("utf-8") for page in MANUAL), re.DOTALL)
    for block in blocks:
        if block.startswith("# tracker.toml"):
            scratch.write("tracker.toml", block)
    settings = TrackerSettings.of(scratch.open())
    assert settings.options.operators

    service.observe(service.track(), 7550, 7550)
    site.routes["/v1/drops"] = as_json(service.client().get("/v1/drops").json())
    [source] = (block for block in blocks if "/v1/drops" in block)
    scratch.source(source.replace("https://prices.example", site.url))
    scratch.night()
    [item] = scratch.items().values()
    assert (item["title"], str(item["price"]), item["price_currency"]) == ("Copper Kettle", "75.50", "EUR")
