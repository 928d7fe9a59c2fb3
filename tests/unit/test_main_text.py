"""The main text: asides are left out, the text never is, and the reading holds still."""

import json
import re
import statistics
import tarfile

import pytest
from selectolax.lexbor import LexborHTMLParser

from scrapewatch.reading.main_text import Body, Line, as_read_now, page_lines, steady_text

CLAUSES = [f"Clause {n}: the hirer brings the boat back clean and dry by the agreed hour." for n in range(8)]
TEXT = ["Terms of hire", *CLAUSES]
STORIES = [f"Harbour board weighs a new rule for berth {n}" for n in range(5)]
SAID = [
    f"We hired boat {n} last summer, and I must say that the oars had seen better days." for n in range(30)
]


def main_lines(page):
    return [line.text for line in page_lines(page) if line.aside is None]


def each(markup, texts):
    return "".join(map(markup.format, texts))


def page(after="", clauses=CLAUSES, frame="<main><article>{}</article>{}</main>"):
    return LexborHTMLParser(frame.format(f"<h1>Terms of hire</h1>{each('<p>{}</p>', clauses)}", after))


LINKS = f"<ol>{each('<li><a href=/a>{}</a></li>', STORIES)}</ol>"
TEASERS = each(
    "<div><h3><a href=/a>{}</a></h3><p>The board met on Tuesday and could not agree.</p></div>", STORIES
)
ASIDES = {
    "comments by id": f"<section id=comments><h2>Have your say</h2>{each('<p>{}</p>', SAID)}</section>",
    "comments by class": each("<div class=comment><b>Ann</b><p>{}</p></div>", SAID[:2]),
    "comments by count": f"<div><h3>3 comments</h3>{each('<article>{}</article>', SAID[:3])}</div>",
    "comments in German": f"<div class=k1><h3>Kommentare (3)</h3>{each('<p>{}</p>', SAID[:3])}</div>",
    "most read": f"<div class=css-7><h2>Most read</h2>{LINKS}</div>",
    "most read in French": f"<section><h2>Les plus lus</h2>{LINKS}</section>",
    "related by class": f"<div class=related-posts>{TEASERS}</div>",
    "related by title": f"<section><h2>You might also like</h2>{TEASERS}</section>",
    "an aside of links": f"<aside><h2>Elsewhere</h2>{LINKS}</aside>",
    "a form": "<form class=newsletter><h3>Join 4,012 readers</h3><input><button>Sign up</button></form>",
}
FRAMES = [
    "<main><article>{}</article>{}</main>",
    "<main>{}{}</main>",
    "<div><div class=post>{}</div>{}</div>",
]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("aside", ASIDES)
def test_an_aside_is_left_out(aside, frame):
    assert main_lines(page(ASIDES[aside], frame=frame)) == TEXT


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize(
    "part",
    [
        "<p>Open until 18:00</p>",
        "<div class=note>Open until 18:00</div>",
        "<p><a href=/hours>Open until 18:00</a></p>",
        "<table><tr><td><a href=/quay>Quay</a><td>Open until 18:00</table>",
        "<section><h2>Comments</h2><p>Open until 18:00</p></section>",
        "<section id=cookies><h2>Cookies</h2><p>Open until 18:00. See our <a href=/c>list</a>.</p></section>",
        "<section><h2>Contact</h2><p>Open until 18:00</p><a href=mailto:a@b.example>Write</a></section>",
        "<section><h2>Recent changes</h2><p>Open until 18:00, says the <a href=/b>board</a>.</p></section>",
    ],
    ids=range(8),
)
def test_the_end_of_a_text_is_kept_however_short_or_however_named(part, frame):
    assert "Open until 18:00" in " ".join(main_lines(page(part, frame=frame)))


def test_a_manuals_section_on_comments_is_text():
    section = (
        "<section id={0}><h2>{0}</h2><p>On {0}: " + CLAUSES[0] + " See <a href=/x>more</a>.</p></section>"
    )
    manual = LexborHTMLParser(f"<h1>Syntax</h1>{each(section, ['lines', 'comments', 'names', 'numbers'])}")
    assert len(main_lines(manual)) == 9


def test_a_page_of_links_alone_is_its_links():
    assert main_lines(page(LINKS, clauses=[]))[1:] == STORIES


def test_a_text_outside_the_part_that_is_marked_as_main_is_read():
    lines = page_lines(LexborHTMLParser(f"<main><h1>Terms</h1></main>{each('<p>{}</p>', SAID * 3)}"))
    assert [line.text for line in lines if line.aside is None] == ["Terms", *SAID * 3]
    assert as_read_now("Terms", lines) == "\n".join(["Terms", *SAID * 3])


def test_comments_that_come_do_not_sway_the_other_boxes():
    def signs(comments):
        body = Body(page(f"{ASIDES['most read']}<div id=comments>{each('<p>{}</p>', comments)}</div>"))
        return body.signs(body.doubtful[0])

    assert signs(SAID[:1]) == signs(SAID)


def lines(spelling):
    """A letter for a line; with a digit, of that aside; with a question mark, of a marginal box."""
    return [
        Line(word[0], int(word[1]) if word[1:].isdigit() else None, is_marginal=word.endswith("?"))
        for word in spelling.split()
    ]


@pytest.mark.parametrize(
    ("last", "page", "text"),
    [
        pytest.param("a b c d", "a b1 c1 x1 d y2", "a b c x d", id="a box that was text stays"),
        pytest.param("a b c", "b1 c1 a b c", "a b c", id="a table of contents stays out"),
        pytest.param("a b", "a x1", "a", id="a removal"),
        pytest.param("a b", "x? a y? z? b", "a b", id="marginal boxes that were out stay out"),
        pytest.param("a x b", "a y? b", "a y b", id="an edit of a marginal box"),
    ],
)
def test_the_reading_holds_still(last, page, text):
    assert steady_text(last.replace(" ", "\n"), lines(page)).split() == text.split()


@pytest.mark.parametrize(
    ("stored", "page", "before"),
    [
        ("a b H p q", "a b H1 p1 q1", "a b"),
        ("a b H p q", "a b H1 x1 y1", "a b"),
        ("a b p q", "a b x1 y1", "a b"),
        ("p q a b", "x1 y1 a b", "a b"),
        ("a b H p q F", "a b H1 F1", "a b"),
        ("a b p q", "a c x1 y1", "a b"),
        ("a b H p", "a H1 p1 q1", "a b"),
        ("a b p q", "a x1 y1", "a b"),
        ("a S b T c", "a S1 T2 c", "a b c"),
        ("a H p b", "a H1 x1", "a b"),
        ("a b", "a", "a b"),
        ("a H p", "a b H1 p1", "a"),
    ],
)
def test_what_an_earlier_version_stored_is_narrowed_and_keeps_the_lines_that_were_edited(
    stored, page, before
):
    assert as_read_now(stored.replace(" ", "\n"), lines(page)).split() == before.split()


def share_found(passages, lines):
    def squeezed(text):
        return re.sub(r"[\W_]+", "", text).casefold()

    text = squeezed(" ".join(lines))
    return statistics.mean(squeezed(passage) in text for passage in passages)


@pytest.mark.corpus
def test_real_pages_keep_their_passages_and_lose_their_boilerplate(corpus):
    with tarfile.open(corpus / "modern-pages.tar.xz") as archive:
        files = {member.name: archive.extractfile(member).read().decode() for member in archive}
    texts = [
        (label, main_lines(LexborHTMLParser(files[f"{name}.html"])))
        for name, label in json.loads(files["labels.json"]).items()
        if label["kind"] == "text"
    ]
    assert statistics.mean(share_found(label["with"], lines) for label, lines in texts) >= 0.98
    assert (
        statistics.mean(share_found(label["without"], lines) for label, lines in texts if label["without"])
        <= 0.1
    )
