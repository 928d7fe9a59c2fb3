"""What browsers accept, the client accepts."""

import gzip
import zlib

import pytest
from support.projects import InstantClock
from support.site import Raw, Reply, html
from support.tls import serve_tls

from scrapewatch.fetch import Client, Network, RequestPolicy, Session
from scrapewatch.model.errors import DriftError, InfraError
from scrapewatch.model.web import Request

PAGE = html("<p>Kettles</p>" * 200).encode()


@pytest.fixture
def session(site):
    site.routes["/new"] = "there"
    with Client(network=Network(resolve=lambda *_: ["127.0.0.1"]), clock=InstantClock()) as client:
        yield client.session(RequestPolicy(max_bytes=1_000_000))


@pytest.mark.parametrize(
    ("label", "body"),
    [
        ("gzip", gzip.compress(PAGE) + b"\n<!-- cached -->"),
        ("gzip", gzip.compress(PAGE) + b"\0"),
        ("gzip", gzip.compress(PAGE[:99]) + gzip.compress(PAGE[99:])),
        ("gzip, GZIP", gzip.compress(gzip.compress(PAGE))),
        ("deflate,gzip", gzip.compress(zlib.compress(PAGE))),
        ("gzip, gzip", gzip.compress(PAGE)),
        ("deflate", zlib.compress(PAGE, wbits=-15)),
        ("deflate", gzip.compress(PAGE)),
        ("gzip", zlib.compress(PAGE)),
        ("gzip", PAGE),
        ("deflate", PAGE),
        ("UTF-8", PAGE),
        ("identity, gzip", gzip.compress(PAGE)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_body_is_unpacked_whatever_its_label(session, site, label, body):
    site.routes["/"] = Reply(body, headers={"Content-Encoding": label})
    assert session.fetch(site.url).body == PAGE


def test_stacked_layers_do_not_get_round_the_size_limit(session, site):
    body = gzip.compress(gzip.compress(b"") * 100_000)
    site.routes["/"] = Reply(body, headers={"Content-Encoding": "gzip, gzip"})
    with pytest.raises(InfraError, match="larger than 1 MB"):
        session.fetch(site.url)


def refresh(content):
    return f'<meta content="{content}" HTTP-EQUIV=Refresh>'


@pytest.mark.parametrize(
    "answer",
    [
        html("Moved", refresh("0; url=/new")),
        html("Moved", refresh("3;URL='new'")),
        refresh("0.5, /new"),
        Reply("Moved", headers={"Refresh": "0; url=/new"}),
    ],
)
def test_a_refresh_is_a_redirect(session, site, answer):
    site.routes["/"] = answer
    response = session.fetch(site.url)
    assert (response.url, response.text) == (f"{site.url}/new", "there")


@pytest.mark.parametrize(
    "head",
    [
        refresh("900; url=/new"),
        refresh("5"),
        refresh("0; url=/"),
        refresh("5; url=/?t=1"),
        refresh("0; url=app://open"),
        f"<noscript>{refresh('0; url=/new')}</noscript>",
        f"<!-- {refresh('0; url=/new')} -->",
    ],
)
def test_other_refreshes_are_not(session, site, head):
    site.routes["/"] = html("Kettles", head)
    assert "Kettles" in session.fetch(f"{site.url}/").text
    assert site.targets == ["/robots.txt", "/"]


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_a_cookie_goes_back_as_the_bytes_that_came(session, site, encoding):
    cookie = "city=München".encode(encoding)
    site.routes["/"] = Raw(
        [b"HTTP/1.1 302 Found\r\nConnection: close\r\n", b"Location: /new\r\nSet-Cookie: %b\r\n\r\n" % cookie]
    )
    session.fetch(site.url)
    assert site.asked[-1].headers["cookie"].encode("latin-1") == cookie


def test_a_certificate_names_an_international_host_in_ascii(session, site, tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(serve_tls(site, "xn--bcher-kva.test", tmp_path)))
    assert session.fetch(f"https://bücher.test:{site.server_port}/new").text == "there"


def test_both_spellings_of_an_international_host_are_one_host(session, site):
    in_ascii = f"xn--bcher-kva.test:{site.server_port}"
    site.routes["/"] = Reply(status=301, headers={"Location": f"http://{in_ascii}/new", "Set-Cookie": "a=1"})
    session = Session(session.hosts, RequestPolicy(hosts=frozenset([in_ascii])))
    assert session.fetch(f"http://Bücher.test:{site.server_port}/").text == "there"
    assert site.targets == ["/robots.txt", "/", "/new"]
    assert (site.asked[-1].headers["host"], site.asked[-1].headers["cookie"]) == (in_ascii, "a=1")


@pytest.mark.parametrize(("status", "target"), [(301, "/api/"), (302, "/new"), (303, "/api/")])
def test_a_post_that_would_lose_its_body_fails(session, site, status, target):
    site.routes["/api"] = Reply(status=status, headers={"Location": target})
    with pytest.raises(DriftError, match="`body` would be lost"):
        session.fetch(Request(f"{site.url}/api", "POST", b"{}"))
    assert site.targets[-1] == "/api"


@pytest.mark.parametrize(("status", "body"), [(303, b""), (307, b"{}"), (308, b"{}")])
def test_a_post_follows_a_redirect_that_knows_of_its_body(session, site, status, body):
    site.routes["/api"] = Reply(status=status, headers={"Location": "/new"})
    assert session.fetch(Request(f"{site.url}/api", "POST", b"{}")).text == "there"
    assert site.asked[-1].body == body


def test_a_link_has_its_query_in_the_encoding_of_its_page(scratch, site):
    first = html('<p><a href="/чай?q=чай">1</a></p><a class=next href="/?q=чай&page=2">').replace(
        "utf-8", "cp1251"
    )
    site.routes |= {"/": Reply(first.encode("cp1251")), "/?q=%F7%E0%E9&page=2": html("<p><a href=/b>2</a>")}
    scratch.source(
        f'url = "{site.url}"\nrows = "p"\nkey = "url"\nfields.url = {{ select = "a", type = "url" }}\n'
        'pages.next = ".next"'
    )
    scratch.night()
    assert set(scratch.items()) == {f"{site.url}/чай?q=%F7%E0%E9", f"{site.url}/b"}


def test_a_login_in_the_address_is_sent_and_odd_characters_are_encoded(site):
    site.routes["/a%20%C3%BC%7B"] = "ok"
    with Client() as client:
        client.session().fetch(site.url.replace("://", "://ann:p%40ss@") + "/a ü{?q=<b> {%41}#part")
    assert site.targets[-1] == "/a%20%C3%BC%7B?q=%3Cb%3E%20{%41}"
    assert site.asked[-1].headers["authorization"] == "Basic YW5uOnBAc3M="
    assert "authorization" not in site.asked[0].headers
