"""Logging in through either door, and keeping its secrets."""

import os
from urllib.parse import parse_qsl

import pytest
from support.leaks import leaks
from support.manual import DEMO_LOGIN, recipe
from support.shop import listing
from support.site import Reply, html, redirect

from scrapewatch import demo_store

pytestmark = pytest.mark.parametrize("door", ["http", "browser"])

PASSWORD, API_KEY, SESSION, LINK_TOKEN = "planted pass&word", "planted-key", "planted-session", "planted-link"
FORM = html(
    '<form method=post action="/login"><input type=hidden name=csrf value=abc>'
    "<input name=user><input type=password name=pass><button>Go</button></form>"
)


class Wall:
    """Puts the shop behind a login whose pages repeat every secret that they are given."""

    def __init__(self, shop, door):
        self.shop, self.logins, self.valid, self.lapses_at = shop, 0, None, []
        shop.remove(*range(21, 51))
        shop.site.routes |= {"/login": self.login, "/": self.page, "/welcome": html("Welcome")}
        shop.scratch.environ = {"PASS": PASSWORD, "KEY": API_KEY}
        shop.define(
            f'door = "{door}"\npublish_private = true\nheaders.x-key = "${{KEY}}"',
            fields='link = { select = "a", type = "url" }',
            tables=f'[login]\nurl = "{shop.site.url}/login"\nform = {{ user = "me", pass = "${{PASS}}" }}',
            path="/?page=1&api_key=${KEY}",
        )

    def login(self, asked):
        self.logins += bool(asked.body)
        if dict(parse_qsl(asked.body.decode())) != {"csrf": "abc", "user": "me", "pass": PASSWORD}:
            return FORM
        self.valid = f"sid={SESSION}{self.logins}"
        return Reply(status=303, headers={"Location": "/welcome", "Set-Cookie": f"{self.valid}; HttpOnly"})

    def for_guests(self, number):
        return redirect("/login")

    def page(self, asked):
        number = int(asked.query["page"])
        if self.lapses_at[:1] == [number]:
            self.valid = self.lapses_at.pop(0)
        if asked.headers.get("cookie") != self.valid:
            return self.for_guests(number)
        rows = [row | {"name": f"{self.valid} {API_KEY} {PASSWORD}"} for row in self.shop.rows(number)]
        page = listing(rows, f"/?page=2&token={LINK_TOKEN}" if number == 1 else None)
        return page.replace('">More', f'?token={LINK_TOKEN}">More')


def test_the_recipe_reads_the_members_prices(scratch, door):
    scratch.environ = DEMO_LOGIN
    scratch.source(f'door = "{door}"\n' + recipe("Logins and secrets", "logins.md"))
    scratch.night()
    prices = {sku: row["price"] for sku, row in scratch.items().items()}
    assert prices == {product.sku: product.member_price for product in demo_store.catalogue(scratch.today)}


@pytest.mark.parametrize(("lapses", "status"), [([2], "ok"), ([2, 2], "failed")])
def test_a_lapsed_session_gets_one_new_login(shop, scratch, door, lapses, status):
    wall = Wall(shop, door)
    wall.lapses_at = lapses.copy()
    assert (scratch.night().status, wall.logins) == (status, 2)


@pytest.mark.parametrize("sign", ["a link to the login", "a cookie taken back"])
def test_a_session_that_lapses_into_guest_prices_reports_none(shop, scratch, door, sign):
    def for_guests(number):
        rows = [row | {"price": "£12.00"} for row in shop.rows(number)]
        if sign == "a link to the login":
            return listing(rows, extra='<a href="/login">Sign in</a>')
        return Reply(listing(rows), headers={"Set-Cookie": "sid=; Max-Age=0"})

    wall = Wall(shop, door)
    wall.for_guests = for_guests
    scratch.night()
    wall.lapses_at = [2]
    assert (scratch.night().status, scratch.changes(), wall.logins) == ("ok", [], 3)
    assert set(scratch.states().values()) == {"seen"}


def test_a_refused_password_is_sent_once(shop, scratch, door):
    wall = Wall(shop, door)
    scratch.environ["PASS"] = "another password"
    failure = scratch.night().failure
    assert (failure.failure_class, "did not accept the login" in failure.message, wall.logins) == (
        "infra",
        True,
        1,
    )


def test_an_unset_variable_is_named_and_nothing_is_sent(shop, scratch, door):
    Wall(shop, door)
    del scratch.environ["KEY"]
    assert ("KEY is not set" in scratch.night().failure.message, shop.site.asked) == (True, [])


def test_no_secret_reaches_any_output(shop, scratch, door):
    Wall(shop, door)
    environment = os.environ | scratch.environ
    runs = [scratch.cli("try", "--save", env=environment), scratch.cli("scrape", env=environment)]
    shop.site.routes[f"/?page=2&token={LINK_TOKEN}"] = 404
    runs.append(scratch.cli("build", env=environment))
    assert [run.returncode for run in runs] == [0, 0, 1]
    scratch.write("log.txt", "".join(run.stdout + run.stderr for run in runs))
    assert leaks(scratch.root, ["planted"]) == []
