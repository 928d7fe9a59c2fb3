"""Whether `add` takes a page for a text, a list or a product, and its scores on real pages."""

from collections import Counter
from urllib.parse import urljoin

import pytest
from support.designs import GOODS, cards, each, product_page
from support.guessing import URL, guessed
from support.labelled_pages import added, faults, pages_in

from scrapewatch.reading.urls import Same, is_same_address
from scrapewatch.tracker.rules.discovery import in_category

SENTENCES = "The hirer brings the boat back clean and dry, by the hour that was agreed at the quay. " * 3
CONTENTS = (
    "<ul>" + each(range(13), lambda n: f'<li><a href="#part{n}">Part {n} of the terms</a></li>') + "</ul>"
)
PARTS = each(range(13), lambda n: f'<section id="part{n}"><h2>Part {n}</h2><p>{n}. {SENTENCES}</p></section>')
QUESTIONS = each(
    range(8), lambda n: f"<details><summary>Is day {n} free?</summary><p>{n}. {SENTENCES}</p></details>"
)
FURTHER = each(
    GOODS[:4], lambda g: f'<div><h3><a href="{g.link}">On the {g.name}</a></h3><p>{g.sku} min</p></div>'
)
SIZES = "<table>" + each(range(12), lambda n: f"<tr><th>Measure {n}<td>{n * 7} mm") + "</table>"


def tiles(goods):
    return cards(goods, lambda _: "")


@pytest.mark.parametrize(
    ("content", "form"),
    [
        (f"<h1>Terms</h1>{CONTENTS}{PARTS}", "text"),
        (f"<h1>Terms</h1>{PARTS}{QUESTIONS}", "text"),
        (f"<h1>Terms</h1>{PARTS}{FURTHER}", "text"),
        (f"<h1>Kettles</h1>{tiles(GOODS[:3])}<p>{SENTENCES}</p>", None),
        (f"<h1>Kettles</h1>{tiles(GOODS[:6])}{QUESTIONS}", None),
        ("<h1>Hours</h1><p>Open daily</p><p>Call us on 555</p>", "text"),
        ("<h1>Closed</h1><p>We are closed on Monday.</p>", "text"),
        (product_page(GOODS[0]), "product"),
        (f"<h1>Kettle</h1><p class=price>€20.00</p><button>Add to basket</button>{SIZES}", "product"),
    ],
)
def test_kinds(content, form):
    found = guessed(content)
    assert (found.said.get("format"), found.doubts) == (form, [])
    assert form or "price" in found.said["fields"]


def test_a_page_that_looks_like_a_list_and_shows_none_is_a_doubt():
    frame = '<h1>Boots</h1><div class="filters"></div><select name="sort_by"></select><script></script>'
    (doubt,) = guessed(
        frame + '<a rel="next" href="?page=2">Next</a>', f"{URL}collections/boots"
    ).guess.unsure
    assert "`--as listing`" in doubt.remedy
    assert [answer.hints for answer in doubt.answers] == [{"kind": "listing"}]


@pytest.fixture(scope="module")
def modern_pages(corpus):
    return list(pages_in(corpus / "modern-pages.tar.xz"))


def scores(pages):
    """The shares of the pages that are right and that are silently wrong, and the faults."""
    counts, wrong = Counter(), {}
    for page in pages:
        form, parsed, doubts = added(page)
        if found := faults(page, form, parsed):
            wrong[page.name] = found
        counts.update({"right": not found, "silent": bool(found and not doubts)})
    return counts["right"] / len(pages), counts["silent"] / len(pages), wrong


@pytest.mark.corpus
@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize(
    ("kind", "least", "most"), [("product", 0.95, 0.025), ("category", 0.94, 0.03), ("text", 0.95, 0.02)]
)
def test_recent_pages_keep_their_scores(modern_pages, kind, least, most):
    right, silent, wrong = scores([page for page in modern_pages if page.label["kind"] == kind])
    assert right >= least, wrong
    assert silent <= most, wrong


@pytest.mark.corpus
@pytest.mark.slow
def test_older_lists_keep_their_rows_and_their_next_pages(corpus):
    pages = list(pages_in(corpus / "listing-pages.tar.xz"))
    assert scores(pages)[2] == {}
    for page in pages:
        onward = [urljoin(page.url, link) for link in page.label["onward"]]
        found = in_category(page.response).further
        assert not onward or any(is_same_address(url, each, Same.PAGE) for url in found for each in onward), (
            page.name
        )
