import json
from datetime import date, timedelta
from decimal import Decimal

import httpx
import pytest
from selectolax.lexbor import LexborHTMLParser

from scrapewatch.demo_store import PASSWORD, USERNAME, catalogue, reviews, serving, slots

DAY = date(2026, 3, 1)


@pytest.fixture
def store():
    with serving(DAY) as running:
        yield running


@pytest.fixture
def client(store):
    with httpx.Client(base_url=store.url, follow_redirects=True, trust_env=False) as opened:
        yield opened


def walk(client, path, rows):
    found = []
    while path:
        page = LexborHTMLParser(client.get(path).text)
        found += page.css(rows)
        path = (link := page.css_first("a.next")) and link.attributes["href"]
    return found


def test_the_pages_show_the_rule(store, client):
    shown = [
        (row.attributes["data-sku"], row.css_first(".price").text()) for row in walk(client, "/", ".product")
    ]
    assert shown == [(product.sku, f"£{product.price}") for product in catalogue(DAY)]
    assert len(store.requests) == 4
    assert client.get("/?page=5").status_code == 404


def test_a_page_is_not_sent_again_until_it_changes(store, client):
    known = {"If-None-Match": client.get("/").headers["ETag"]}
    assert client.get("/", headers=known).status_code == 304
    store.set_price("LL-1001", "5")
    assert "£5.00" in client.get("/", headers=known).text


def test_the_day_can_change_while_it_runs(store, client):
    store.day += timedelta(1)
    products = client.get("/api/products").json(parse_float=Decimal)["products"]
    assert [product["price"] for product in products] == [product.price for product in catalogue(store.day)]


def test_a_variant_has_its_own_offer_under_the_host_asked_for(client):
    product = next(product for product in catalogue(DAY) if product.variants)
    variant = product.variants[1]
    path = f"{product.path}?variant={variant.sku}"
    page = LexborHTMLParser(client.get(path, headers={"Host": "shop.localhost"}).text)
    offer = json.loads(page.css_first("script[type='application/ld+json']").text())["offers"][1]
    assert (offer["url"], offer["price"]) == (f"http://shop.localhost{path}", str(variant.price))
    assert page.css_first(".price").text() == f"£{variant.price}"


def test_members_must_sign_in_and_sessions_lapse(store, client):
    token = LexborHTMLParser(client.get("/members").text).css_first("[name=token]").attributes["value"]
    form = {"username": USERNAME, "token": token}
    assert client.post("/login", data=form | {"password": "wrong"}).url.path == "/login"
    assert "member-price" in client.post("/login", data=form | {"password": PASSWORD}).text
    store.expire_sessions()
    assert client.get("/members").url.path == "/login"


def test_reviews_are_shuffled_unless_sorted(client):
    newest = [review.product for review in reviews(DAY)]
    assert [row.text() for row in walk(client, "/reviews?sort=newest", ".review h2")] == newest
    assert [row.text() for row in walk(client, "/reviews", ".review h2")] != newest


def test_the_parts_api_is_silently_capped(client):
    first = client.get("/api/parts").json()["items"]
    assert len(first) == 1000
    assert client.get("/api/parts?page=2").json() == {"items": []}
    by_query = client.get("/api/parts", params={"min_price": first[-1]["price"]}).json()
    assert first[-1] in by_query["items"]
    assert client.post("/api/parts", json={"min_price": first[-1]["price"]}).json() == by_query


def test_slots_follow_the_rule(client):
    for party in range(1, 9):
        free = client.get(f"/api/slots?venue=harbour&date=2026-03-04&party={party}").json()["slots"]
        assert [slot["time"] for slot in free] == [
            s.time for s in slots(DAY, "harbour", date(2026, 3, 4), party)
        ]


@pytest.mark.parametrize("path", ["/?page=x", "/api/parts?min_price=nan", "/api/slots?venue=harbour"])
def test_a_wrong_parameter_is_refused(client, path):
    assert client.get(path).status_code == 400


def test_nothing_answers_after_shutdown():
    with httpx.Client(trust_env=False) as client:
        with serving(DAY) as store:
            assert "Disallow: /basket" in client.get(f"{store.url}/robots.txt").text
        with pytest.raises(httpx.TransportError):
            client.get(store.url)
