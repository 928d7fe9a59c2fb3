"""The main text over several nights, and over the upgrade that narrowed it."""

import pytest
from support.site import html

from scrapewatch.reading import weights
from scrapewatch.reading.main_text import PLAINLY_ASIDE, Body
from scrapewatch.sources import shape

CLAUSES = [f"Clause {n}: the hirer brings the boat back clean and dry by the agreed hour." for n in range(8)]
HTML = "text/html"


def page(night, clauses=CLAUSES):
    stories = "".join(f"<li><a href=/a>Story {n} of the harbour on day {night}</a></li>" for n in range(5))
    said = "".join(
        f"<p>Reader {n} wrote {night} days ago that the oars are worn.</p>" for n in range(60 + night)
    )
    text = "".join(map("<p>{}</p>".format, clauses))
    return html(
        f"<main><article><h1>Terms</h1>{text}</article><div><h2>Most read</h2><ol>{stories}</ol></div>"
        f"<section id=comments><h2>{60 + night} comments</h2>{said}</section></main>"
    )


def text_of(clauses):
    return "\n".join(["Terms", *clauses])


@pytest.fixture(params=["this version", "a version that read the asides too"])
def first_night(request, watched, monkeypatch):
    watched.define("text")
    with monkeypatch.context() as patch:
        if request.param != "this version":
            patch.setattr(shape, "READER_VERSION", shape.READER_VERSION - 1)
            patch.setattr(Body, "_is_doubtful", lambda *_: False)
        watched.night(page(1), HTML)
    assert ("Most read" in watched.text) == (request.param != "this version")


@pytest.mark.usefixtures("first_night")
def test_new_comments_and_teasers_are_no_edit(watched):
    assert watched.changes(page(2), HTML) == []
    assert watched.text == text_of(CLAUSES)
    assert watched.changes(page(3), HTML) == []


@pytest.mark.usefixtures("first_night")
@pytest.mark.parametrize(
    "edited", [CLAUSES[:-1], [*CLAUSES[:-1], "Oars cost extra."], [*CLAUSES, "No dogs."]]
)
def test_an_edit_beside_them_is_reported_alone(watched, edited):
    assert watched.changes(page(2, edited), HTML) == [
        (watched.url, "changed", "text", text_of(CLAUSES), text_of(edited))
    ]


def test_a_box_whose_score_crosses_the_limit_neither_comes_nor_goes(watched, monkeypatch):
    def read_with(score, night):
        monkeypatch.setattr(weights, "score", lambda *_: PLAINLY_ASIDE + score)
        return html(f"{page(1)}<nav>{night}</nav>")

    watched.define("text")
    watched.night(read_with(0.1, night=1), HTML)
    assert watched.changes(read_with(-0.1, night=2), HTML) == []
    assert "Most read" not in watched.text
    assert len(watched.changes(read_with(-5, night=3), HTML)) == 1
    assert watched.changes(read_with(0.1, night=4), HTML) == []
    assert "Most read" in watched.text


def test_only_finds_its_lines_in_an_aside_too(watched):
    watched.define("text", "only = 'Story 3'")
    watched.night(page(1), HTML)
    assert watched.text == "Story 3 of the harbour on day 1"
