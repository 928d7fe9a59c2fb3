import io
import json
import zipfile
from importlib.resources import files

import pytest
from fastapi.testclient import TestClient
from support.installs import Install
from support.tracker import ADA

from scrapewatch.tracker.rules.spans import HOUR, MINUTE
from scrapewatch.tracker.web.extension_pages import vocabulary_script

pytestmark = pytest.mark.slow


def refusal(answer):
    return answer.status_code, answer.json()["error"]["code"]


def test_a_signature_is_good_once_and_for_five_minutes(service):
    install = Install(service, ADA)
    used, kept = install.signed_report(100), install.signed_report(100)
    assert install.send(used).status_code == 202
    for wait in (0, 4 * MINUTE, 2 * MINUTE, HOUR):
        service.clock.sleep(wait)
        service.perform("tidy")
        assert refusal(install.send(used)) == (401, "stale_request")
    assert refusal(install.send(kept)) == (401, "stale_request")


def test_a_signature_covers_the_whole_request_and_names_its_install(service):
    install, other = Install(service, ADA), Install(service, "bob@example.org")
    report, reading = install.signed_report(100), install.signed("GET", "/v1/install")
    borrowed = {"Authorization": reading["headers"]["Authorization"].replace(install.key, other.key)}
    for altered in (
        report | {"content": report["content"].replace(": 100,", ": 1,")},
        reading | {"method": "DELETE"},
        reading | {"url": "/v1/watches"},
        reading | {"url": "/v1/install?more"},
        reading | {"headers": borrowed},
        reading | {"headers": {"Authorization": "Signed nonsense"}},
    ):
        assert refusal(install.send(altered)) == (401, "not_signed_in")
    assert install.send(reading).json() == {"email": ADA, "trusted": False}


def test_a_token_cannot_report(service):
    body = json.loads(Install(service, ADA).signed_report(100)["content"])
    assert refusal(service.api.post("/v1/observations", json=body)) == (403, "forbidden")


def test_an_install_acts_as_its_account_until_it_is_unpaired(service):
    listing, install = service.track(), Install(service, ADA)
    watch = service.watch(listing)
    service.watch(service.track("http://a.test/mug", name="Mug"))
    service.watch(listing, client=service.client("bob@example.org"))
    found = install.send(install.signed("GET", f"/v1/listings/{listing}/watches")).json()["watches"]
    assert [each["watch_id"] for each in found] == [watch]
    service.session("bob@example.org").submit("/extension/1/unpair")
    assert install.send(install.signed("DELETE", "/v1/install")).status_code == 204
    assert install.send(install.signed("GET", "/v1/watches")).status_code == 401


def test_a_key_pairs_with_one_account_and_goes_with_it(service):
    service.track()
    install, bob = Install(service, ADA), service.session("bob@example.org")
    install.report(9000)
    assert "paired with another account" in bob.submit("/extension/pair", key=install.key).text
    assert bob.submit("/extension/pair", key="").status_code == 422
    service.session().submit("/account/delete", email=ADA)
    assert service.sql("SELECT id FROM installs") == service.sql("SELECT install_id FROM reports") == []


def test_an_account_keeps_its_newest_ten_installs(service):
    keys = [Install(service, ADA).key for _ in range(11)]
    assert [key for (key,) in service.sql("SELECT public_key FROM installs ORDER BY id")] == keys[1:]


@pytest.mark.parametrize(
    ("whose", "emails"),
    [("install", [ADA]), ("account", [ADA] * 3), ("address", [ADA, "b@x.org", "c@x.org"])],
)
def test_reports_are_limited(service, whose, emails):
    service.configure({"limits": {f"{whose}_reports_per_hour": 2}})
    service.clock.sleep(HOUR - service.tracker.now() % HOUR)
    installs = ([Install(service, email) for email in emails] * 3)[:3]
    answers = [each.send(each.signed_report(100)) for each in installs]
    assert [answer.status_code for answer in answers] == [202, 202, 429]
    assert f"from one {whose}" in answers[2].text
    elsewhere = TestClient(service.app, client=("192.0.2.7", 1))
    assert Install(service, "far@example.org", client=elsewhere).report(100)
    service.clock.sleep(int(answers[2].headers["Retry-After"]))
    assert installs[2].report(100)


def test_a_malformed_report_is_refused_with_its_field(service):
    install = Install(service, ADA)
    for name, values in {
        "price_cents": [0, -1, 9.99, "999", True, 10**13, None],
        "currency": ["eur", "€", None],
        "in_stock": ["yes", 1],
        "observed_at": [0, "now", float("inf"), float("nan"), 10**400],
        "page_signature": ["de", {"market": "x" * 36}, {"shop": 1}],
        "listing_url": ["http://a.test/" + "x" * 2000, 7],
    }.items():
        for value in values:
            answer = install.send(install.signed_report(100, **{name: value}))
            assert (answer.status_code, name in answer.text) == (422, True), value
    for url in ("", "javascript:alert(1)", "http://a.test/\0", "http://[/", "http://a.test/\ud800"):
        assert install.send(install.signed_report(100, listing_url=url)).status_code == 422, url


def test_the_download_is_whole_and_names_its_own_tracker(service):
    service.tracker.announce("https://prices.example")
    archive = zipfile.ZipFile(io.BytesIO(service.client().get("/extension.zip").content))
    manifest = json.loads(archive.read("manifest.json"))
    assert manifest["host_permissions"] == ["https://prices.example/*"]
    assert b"127.0.0.1" not in b"".join(map(archive.read, archive.namelist()))
    assert b"scrapewatchChart" in archive.read("shared/chart.js")
    assert not [name for name in archive.namelist() if name.startswith("_")]


def test_the_checkouts_extension_has_the_services_tables():
    assert (files("scrapewatch.extension") / "shared/vocabulary.js").read_text("utf-8") == vocabulary_script()


@pytest.mark.parametrize(
    ("currency", "version", "is_refused"),
    [("HUF", None, True), ("HUF", "0.2.0", False), ("JPY", None, False)],
)
def test_the_first_extension_is_refused_only_what_it_would_misread(service, currency, version, is_refused):
    service.track(price=12990, currency=currency)
    install = Install(service, ADA)
    for request in (
        install.signed("GET", "/v1/products/lookup?url=http://a.test/kettle"),
        install.signed_report(12990, currency=currency),
    ):
        request["headers"] |= {"User-Agent": "Chrome/140"} | (
            {"X-Extension-Version": version} if version else {}
        )
        answer = install.send(request)
        assert (answer.is_success, "download it again" in answer.text) == (not is_refused, is_refused)
