import re

import pytest
from support.push_service import PushBrowser
from support.tracker import ADA, Session, link_in

from scrapewatch.tracker.actions import accounts
from scrapewatch.tracker.rules.spans import DAY, MINUTE
from scrapewatch.tracker.storage.schema import metadata
from scrapewatch.tracker.web.app import ROUTERS

pytestmark = pytest.mark.slow


def everything_stored(service):
    return str([service.sql(f"SELECT * FROM {table}") for table in metadata.tables])


def test_an_emailed_link_signs_in_once_and_only_by_its_button(service):
    client = service.client()
    client.post("/sign-in", data={"email": " Ada@Example.org "}, headers={"Host": "elsewhere.test"})
    service.run_jobs()
    link = link_in(service.mailbox.messages[0], "sign-in")
    assert link.startswith(service.web.public_url)
    assert f"Sign in as {ADA}" in client.get(link).text
    assert client.get("/account").url.path == "/sign-in"
    cookie = client.post(link, follow_redirects=False).headers["Set-Cookie"]
    assert "HttpOnly" in cookie
    assert ADA in client.get("/account").text
    assert service.client().post(link).status_code == 404


def test_links_and_sessions_expire_and_signing_out_ends_one(service):
    link, kept, ended = accounts.new_link(service.tracker, ADA), service.session(), service.session()
    cookies = dict(ended.client.cookies)
    ended.submit("/sign-out")
    ended.client.cookies.update(cookies)
    service.clock.sleep(31 * MINUTE)
    assert service.client().post(link).status_code == 404
    assert [each.get("/v1/watches").status_code for each in (kept, ended)] == [200, 401]
    service.clock.sleep(30 * DAY)
    assert kept.get("/v1/watches").status_code == 401


def test_a_mailbox_cannot_be_flooded_with_links(service):
    client = service.client()
    assert [client.post("/sign-in", data={"email": ADA}).status_code for _ in range(6)] == [200] * 5 + [429]


def test_tokens_are_stored_as_hashes_and_can_be_revoked(service):
    link, spare = (accounts.new_link(service.tracker, ADA) for _ in range(2))
    session = Session(service.client(), link)
    token = re.search(r"sw_[\w-]+", session.submit("/account/tokens").text)[0]
    stored = everything_stored(service)
    assert not any(secret in stored for secret in (token, spare[-43:], *session.client.cookies.values()))
    bearer = {"Authorization": f"Bearer {token}"}
    assert service.client().get("/v1/watches", headers=bearer).status_code == 200
    session.submit("/account/tokens/revoke")
    assert service.client().get("/v1/watches", headers=bearer).status_code == 401


def test_every_write_by_session_needs_its_csrf_token(service):
    session, someone_elses = service.session("operator@example.org"), service.session().csrf
    writes = [
        (method, re.sub(r"{.*?}", "1", route.path))
        for router in ROUTERS
        for route in router.routes
        for method in route.methods - {"GET"}
        if not route.path.startswith(("/sign-in", "/unsubscribe"))
    ]
    assert len(writes) > 15
    for method, path in writes:
        forged = {"data": {"csrf": someone_elses}, "headers": {"X-CSRF-Token": someone_elses}}
        assert session.client.request(method, path, **forged).status_code == 403, path
    new = {"listing_id": service.track(), "target_price_cents": 1}
    assert (
        session.client.post("/v1/watches", json=new, headers={"X-CSRF-Token": session.csrf}).status_code
        == 201
    )


def test_another_site_cannot_sign_a_visitor_in_or_make_them_track(service):
    session, link = service.session(), accounts.new_link(service.tracker, ADA)
    for headers in ({"Sec-Fetch-Site": "cross-site"}, {"Origin": "http://elsewhere.test"}):
        assert service.client().post(link, headers=headers).status_code == 403
        assert session.get("/v1/products/lookup?url=a.test/kettle", headers=headers).status_code == 403


def test_targets_are_read_as_people_type_them(service):
    session, path = service.session(), f"/listings/{service.track()}/watch"
    for typed in ("59.90", " 59,9 ", "€59.90", "59,90 EUR"):
        assert "For €59.90 or less" in session.submit(path, target=typed, channels="email").text
    for typed, cause in (("cheap", "not a clear price"), ("£5", "should be in EUR"), ("0", "above zero")):
        assert cause in session.submit(path, target=typed, channels="email").text
    assert "Choose email, push or both" in session.submit(path, target="5").text


def test_deleting_the_account_leaves_nothing_of_it_but_keeps_the_prices(service):
    listing, session = service.track(), service.session()
    service.api.post("/v1/push/subscriptions", json=PushBrowser(service.site).subscription)
    service.watch(listing, channels=["email", "push"])
    service.observe(listing, 8000, 8000)
    assert session.submit("/account/delete", email="bob@example.org").status_code == 422
    session.submit("/account/delete", email=ADA)
    assert ADA not in everything_stored(service)
    for table in ("tokens", "watches", "targets", "alerts", "receipts", "push_subscriptions"):
        assert service.sql(f"SELECT * FROM {table}") == []
    assert service.charted(listing) == [10000, 8000]
