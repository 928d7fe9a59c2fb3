import pytest
from selectolax.lexbor import LexborHTMLParser

from scrapewatch.formats.documents import parse_html
from scrapewatch.reading.page import hidden_parts, is_advertisement, is_hidden, is_menu, says_not_found
from scrapewatch.reading.urls import Same, is_same_address


def element(html):
    return LexborHTMLParser(html).css_first("body > *")


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ("hidden", True),
        ('style="color: red; DISPLAY : none"', True),
        ('style="visibility:hidden"', True),
        ('class="badge d-none"', True),
        ('hidden="until-found"', False),
        ('class="hidden md:block"', False),
        ('class="hidden group-open:flex"', False),
        ('class="d-none d-lg-inline"', False),
        ('class="overflow-hidden" style="border: none"', False),
    ],
)
def test_what_is_hidden(attributes, expected):
    assert is_hidden(element(f"<p {attributes}>Words</p>")) is expected


def test_what_a_click_shows_is_no_hidden_part():
    page = LexborHTMLParser(
        '<button aria-controls="answer">Why?</button><p id="answer" hidden>So.</p>'
        '<p role="tabpanel" hidden>Sizes</p><p class="hidden">Token</p>'
    )
    assert [node.text() for node in hidden_parts(page)] == ["Token"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<nav>Home</nav>", True),
        ('<ul id="mainNav"><li><a href="/">Home</a></ul>', True),
        ('<ul class="menu"><li>Soup of the day, £4</ul>', False),
        ('<div class="tag-menu"><a href="/post">A post</a></div>', False),
    ],
)
def test_what_is_a_menu(html, expected):
    assert is_menu(element(html)) is expected


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ('<li class="tile tile--sponsored">Kettle</li>', True),
        ("<li><b>Sponsored by Acme</b><p>Kettle</p></li>", True),
        ("<li><b>Реклама</b><p>Kettle</p></li>", True),
        ('<li class="classified-ad">Kettle</li>', False),
        ("<li>Advert poster of 1950</li>", False),
    ],
)
def test_what_is_an_advertisement(html, expected):
    assert is_advertisement(element(html)) is expected


@pytest.mark.parametrize("text", ["Error 404", "We couldn’t find that page", "Страница не найдена"])
def test_not_found(text):
    assert says_not_found(text)
    assert not says_not_found("Lost and found, 4040 items")


@pytest.mark.parametrize(
    ("other", "strictest"),
    [
        ("https://shop.example/tea/?a=1&b=2#top", Same.REQUEST),
        ("http://www.SHOP.example/t%65a?b=2&a=1&utm_source=x&PHPSESSID=abc", Same.PAGE),
        ("https://shop.example/tea/?a=2&b=2", Same.PATH),
        ("https://shop.example/Tea/?a=1&b=2", None),
        ("https://[broken/tea/?a=1", None),
    ],
)
def test_the_same_address(other, strictest):
    passed = (each for each in Same if is_same_address("https://shop.example/tea/?a=1&b=2", other, each))
    assert next(passed, None) is strictest


def test_a_frame_left_open_in_noscript_does_not_take_in_the_page():
    html = '<head><noscript><iframe src="/count" /></noscript></head><body><p>Terms</p></body>'
    assert parse_html(html, "https://shop.example/").css_first("p").text() == "Terms"
