"""The website's forms and what its pages say, without a browser."""

import re

import pytest
from support.tracker import ADA, link_in

from scrapewatch.tracker.actions import accounts
from scrapewatch.tracker.errors import RefusedError
from scrapewatch.tracker.jobs.crawling import back_off
from scrapewatch.tracker.rules.spans import DAY, MINUTE
from scrapewatch.tracker.rules.targets import read_target

KETTLE = "http://a.test/kettle"


def fields(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text))


def sign_in_from(service, client, page):
    client.post("/sign-in", data=fields(page) | {"email": ADA})
    service.run_jobs()
    return client.post(link_in(service.mailbox.messages[-1], "sign-in"))


@pytest.mark.parametrize(
    ("typed", "currency", "amount"),
    [
        ("1,299", "USD", "1299"),
        ("1 299,50 kr", "SEK", "1299.50"),
        ("50 eur", "EUR", "50"),
        ("Rs. 1,00,000", "INR", "100000"),
        ("50,-", "EUR", "50"),
        ("1.299", "EUR", "1299"),
        ("12.500", "KWD", "12.500"),
        ("4500.000", "IQD", "4500.000"),
        (".99", "USD", "0.99"),
    ],
)
def test_a_target_is_read_as_people_write_it(typed, currency, amount):
    assert str(read_target(typed, currency).amount) == amount


@pytest.mark.parametrize(
    "typed", ["50k", "50 K", "₹50k", "1.5 lakh", "2m INR", "10%", "-5", "40-50", "1e3", "5.5555", ""]
)
def test_a_target_with_anything_else_in_it_is_refused(typed):
    with pytest.raises(RefusedError, match="not a clear price"):
        read_target(typed, "INR")


def test_a_refused_form_stays_on_its_page_with_what_was_typed(service):
    listing, session = service.track(), service.session()
    for path in (f"/listings/{listing}/watch", f"/watches/{service.watch(listing)}"):
        page = session.submit(path, target="50k", channels="push")
        assert page.status_code == 422
        assert all(
            part in page.text
            for part in ("Copper Kettle", 'value="50k"', 'value="push" checked', "not a clear")
        )


def test_signing_in_leads_to_where_the_user_was_going_but_to_no_other_site(service):
    for start, end in (
        ("/watches", "/watches"),
        ("/sign-in?next=//b.test", "/"),
        ("/sign-in?next=/%5Cb.test", "/"),
    ):
        client = service.client()
        assert str(sign_in_from(service, client, client.get(start)).url) == service.web.public_url + end


def test_an_address_pasted_before_signing_in_is_tracked_afterwards(service):
    client = service.client()
    assert 'name="url"' in client.get("/").text
    page = client.post("/track", data={"url": KETTLE})
    assert service.sql("SELECT url FROM listings") == []
    assert sign_in_from(service, client, page).url.path == "/listings/1"


def test_a_double_click_signs_in_but_nobody_else_can_use_the_link_again(service):
    link = accounts.new_link(service.tracker, ADA)
    ours, theirs = (fields(service.client().get(link)) for _ in range(2))
    assert [service.client().post(link, data=form).status_code for form in (ours, ours, theirs)] == [
        200,
        200,
        404,
    ]
    service.clock.sleep(2 * MINUTE)
    assert service.client().post(link, data=ours).status_code == 404


def test_a_double_click_shows_its_one_token_and_each_can_be_revoked(service):
    session, tokens = service.session(), []
    for _ in range(2):
        form = {"form_id": fields(session.get("/account"))["form_id"]}
        shown = [
            re.search(r"sw_[\w-]{43}", session.submit("/account/tokens", **form).text)[0] for _ in range(2)
        ]
        assert shown[0] == shown[1]
        tokens.append(shown[0])
        service.clock.sleep(1)
    first, _ = re.findall(r"/account/tokens/\w+/revoke", session.get("/account").text)
    service.session("bob@example.org").submit(first)
    assert accounts.user_for(service.tracker, tokens[0], "api")
    session.submit(first)
    assert [bool(accounts.user_for(service.tracker, token, "api")) for token in tokens] == [False, True]
    session.submit("/account/tokens/revoke")
    assert "sw_" not in session.submit("/account/tokens", **form).text
    assert not accounts.user_for(service.tracker, tokens[1], "api")


def test_no_job_holds_an_email_address(service):
    service.client().post("/sign-in", data={"email": ADA})
    service.sql("INSERT INTO checks VALUES (1e10, 'a.test', 'hot', 0, 9, 0)")
    service.perform("monitor")
    jobs = list(service.tracker.queues.unfinished().values())
    assert [job.name for job in jobs] == ["sign_in", "tell_operator"]
    assert "@" not in str(jobs)


def test_the_list_and_the_watchs_page_give_the_real_state(service):
    listing, session = service.track(), service.session()
    watch = service.watch(listing)

    def says(badge, reason):
        assert f">{badge}</span>" in session.get("/watches").text
        assert reason in session.get(f"/watches/{watch}").text

    says("Watching", "is above your target")
    service.observe(listing, 8000, 8000)
    says("Target met", "The next alert comes if")
    service.observe(listing, 10000, 8000, 8000)
    says("Target met", "so the next waits until")
    service.observe(listing, 8000, in_stock=False)
    says("Out of stock", "It is out of stock")
    service.site.routes["/kettle"] = 404
    service.work(after=DAY)
    says("No price now", "answered 404")
    assert "last €80.00" in session.get("/watches").text


@pytest.mark.parametrize(("answer", "targets"), [(1, [8500]), (0, [9000, 8500])])
def test_a_second_watch_on_a_page_offers_to_replace_the_first_and_one_drop_is_one_email(
    service, answer, targets
):
    listing, session = service.track(), service.session()
    path, second = f"/listings/{listing}/watch", {"target": "85", "channels": "email", "scope": "product"}
    session.submit(path, target="90", channels="email")
    assert "Replace the one for €90.00 at one store" in session.submit(path, **second).text
    for _ in range(2):
        session.submit(path, replacing=answer, **second)
    watches = service.api.get("/v1/watches").json()["watches"]
    assert ([each["target_price_cents"] for each in watches], watches[-1]["listing_id"]) == (targets, None)
    assert service.session("bob@example.org").submit(path, replacing=1, **second).status_code == 404
    service.observe(listing, 8000, 8000)
    assert len(service.mailbox.messages) == 1


def test_pages_say_when_no_alert_can_reach_the_user(service):
    listing, session = service.track(), service.session()
    assert "Push is on in none of your browsers" in session.get(f"/listings/{listing}").text
    page = session.submit(f"/listings/{listing}/watch", target="90", channels="push").text
    assert "No alert from this watch can reach you" in page
    assert "Cannot reach you" in session.get("/watches").text
    assert "can reach you" not in session.submit("/watches/1", target="90", channels="email").text
    session.submit("/account/email", on=False)
    assert "You have unsubscribed from email" in session.get(f"/listings/{listing}").text


def test_the_address_of_a_refused_form_leads_back_to_its_page(service):
    service.track()
    session, stranger = service.session(), service.client()
    for action, page in (
        ("/track", "/"),
        ("/listings/1/watch", "/listings/1"),
        ("/account/delete", "/account"),
    ):
        assert session.get(action).url.path == page
    assert session.get("/v1/observations").status_code == 405
    asked = stranger.post("/listings/1/watch", headers={"Referer": "http://127.0.0.1/listings/1/watch"})
    assert sign_in_from(service, stranger, asked).url.path == "/listings/1"


def test_a_used_link_offers_a_new_one(service):
    link, client = accounts.new_link(service.tracker, ADA), service.client()
    service.client().post(link)
    for page in (client.get(link), client.post(link)):
        assert all(part in page.text for part in ("has been used", "Email me a link"))


def test_shared_text_is_tracked_and_a_link_to_a_listing_opens_it(service):
    session = service.session()
    assert session.submit("/track", url=f"Look what I found: {KETTLE}!").url.path == "/listings/1"
    for client in (session.client, service.client()):
        pasted = {"csrf": session.csrf, "url": f"{service.web.public_url}/listings/1#corrections"}
        assert client.post("/track", data=pasted).url.path == "/listings/1"
    assert service.sql("SELECT url FROM listings") == [(KETTLE,)]


def test_the_drops_warn_of_a_store_that_is_not_answering_and_leave_out_what_rounds_to_nothing(service):
    service.observe(service.track("http://b.test/b", name="Birch Mug"), 9999, 9999)
    service.observe(service.track(), 8000, 8000)
    with service.tracker.database.write() as connection:
        back_off(service.tracker, connection, "a.test", "it answered 429")
    for path in ("/", "/drops"):
        page = service.client().get(path).text
        assert ("Not answering" in page, "Birch Mug" in page) == (True, False)
    [drop] = service.client().get("/v1/drops").json()["drops"]
    assert "refused us" in drop["problem"]
