"""What needs the user's consent to be published, and what never is."""

import pytest
from support.leaks import leaks
from support.site import html

from scrapewatch.crawl.credentials import Credentials
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.secrets import holds_password
from scrapewatch.project.loading import parse_source
from scrapewatch.report import publish
from scrapewatch.triage.redaction import Redactor

ROWS = '\nrows = "li"\nkey = "id"\nfields.id = "@id"\n'
URL = 'url = "https://shop.example/"\n'
BROWSER = URL + 'door = "browser"\n'


@pytest.mark.parametrize(
    ("settings", "place"),
    [
        (URL + 'headers.X-Shop = "${KEY}"', "the header x-shop"),
        (URL + 'headers.X-Api-Key = "k3y-written-out"', "the header x-api-key"),
        ('url = "https://shop.example/${KEY}/list"', "in an address"),
        (
            'urls = ["https://shop.example/", "https://shop.example/?api_key=k3y-written-out"]',
            "in an address",
        ),
        ('url = "https://me:${PASS}@shop.example/"', "in an address"),
        (URL + 'body.account.pin = "${PIN}"', "in its body"),
        (URL + 'body.access_token = "k3y-written-out"', "in its body"),
        (BROWSER + 'steps = [{ fill = "#pin", value = "${PIN}" }]', "in its steps"),
        (BROWSER + 'steps = [{ fill = "#password", value = "k3y-written-out" }]', "in its steps"),
    ],
)
def test_rows_that_needed_a_secret_need_consent(settings, place):
    with pytest.raises(SettingsError, match=rf"need a secret \({place}\).*publish_private = true") as refusal:
        parse_source("shop", settings + ROWS)
    assert "k3y" not in str(refusal.value)
    assert parse_source("shop", f"{settings}\npublish_private = true{ROWS}").publish_private


@pytest.mark.parametrize(
    "settings",
    [
        URL + 'proxy = "http://me:${PASS}@proxy.example:8080"',
        URL + 'headers = { Accept-Language = "de-DE", X-Requested-With = "XMLHttpRequest" }',
        URL + 'headers.X-CSRF-Token = "undefined"',
        URL + 'body = { query = "password manager", page_token = "a1b2c3d4e5f6a7b8", key = "kettles" }',
        'url = "https://shop.example/?PHPSESSID=9f86d081884c7d65&session=9f86d081884c7d65"',
        'url = "https://shop.example/list;jsessionid=9F86D081884C7D65?sid=9f86d081884c7d65"',
        'url = "https://shop.example/?token=ETH&signature=chanel-no5&key=a-long-name-of-a-kettle"',
        'url = "https://shop.example/@larkspur?by=me@example.org"',
        'url = "https://shop.example:8443?by=me@example.org"',
        BROWSER + 'steps = [{ fill = "#postcode", value = "E1 6AN" }, { click = "#passengers" }]',
    ],
)
def test_public_rows_need_none(settings):
    assert not parse_source("shop", settings + ROWS).publish_private


@pytest.mark.parametrize(
    ("path", "filled"), [("/list?pin=${PIN}", "/list?pin=48213"), ("/lists/${PIN}.html", "/lists/48213.html")]
)
def test_a_short_secret_is_in_no_link_and_no_failure(scratch, site, path, filled):
    scratch.environ["PIN"] = "48213"
    link = 'fields.link = { select = "a@href", type = "url" }'
    scratch.source(f'url = "{site.url}{path}"\npublish_private = true\nretries = 0{ROWS}{link}')
    page = html(f'<li id="a"><a href="{filled}#a">Jug</a></li><li id="b"><a href="/b?pin=48213">Mug</a></li>')
    site.routes |= {filled: page, filled.partition("?")[0]: page}
    assert scratch.night().records == 2
    site.routes.clear()
    assert "***" in scratch.night().failure.cause
    publish(scratch.open())
    assert leaks(scratch.root, ["48213"]) == []


def test_a_short_secret_costs_the_rows_no_ordinary_value():
    credentials = Credentials({"PIN": "4821", "SHOP": "12"})
    credentials.fill_url("https://shop.example/stores/${SHOP}/list?pin=${PIN}")
    for text in ("4821", "Model 4821, 12 cups", "/p/4821?page=12", "?pin=48210", "/stores/120"):
        assert credentials.mask(text) == text
    assert credentials.safe("/stores/12/list: 4821 is wrong, on page 12") == (
        "/stores/***/list: *** is wrong, on page 12"
    )


def test_a_short_secret_is_in_no_message_of_a_test():
    assert Redactor({"PIN": "4821"}, ["PIN"])("assert '4821' == 14821") == "assert '***' == 14821"


@pytest.mark.parametrize(
    ("url", "holds_one"),
    [
        ("smtp://127.0.0.1:25?from=a@example.org", False),
        ("smtp://[::1]:25?starttls=no&from=a@example.org", False),
        ("smtp://me:${PASS}@mail.example:587?from=a@example.org", False),
        ("smtp://me@mail.example:587?from=a@example.org", False),
        ("smtp://me:hunter2@mail.example:587?from=a@example.org", True),
        ("smtp://me@example.org:hunter2@mail.example", True),
        ("smtp://me:1234@mail.example", True),
        ("smtp://me:12?ab@mail.example", True),
    ],
)
def test_a_port_and_a_sender_are_no_password(url, holds_one):
    assert holds_password(url) == holds_one


def test_add_asks_for_consent_before_it_sends_a_secret(scratch, site, monkeypatch):
    monkeypatch.setenv("PIN", "48213")
    rows = (f'<li><a href="/p/{n}">Jug number {n}</a> <b class="price">£{n}.50</b></li>' for n in range(1, 7))
    site.routes["/"] = site.routes["/?pin=48213"] = html(f"<ul>{''.join(rows)}</ul>")
    command = ("add", f"{site.url}/?pin=${{PIN}}", "--name", "shop")
    assert ("--publish-private" in scratch.cli(*command).stderr, site.asked) == (True, [])
    assert scratch.cli(*command, "--publish-private").returncode == 0
    assert (scratch.open().sources()[0].publish_private, leaks(scratch.root, ["48213"])) == (True, [])
