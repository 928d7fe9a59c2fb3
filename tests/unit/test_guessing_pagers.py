"""The way onward that `add` finds on one page must lead through all the others, and then end."""

import pytest
from support.designs import GOODS, cards
from support.guessing import URL, guessed

from scrapewatch.model.web import Response
from scrapewatch.tracker.rules.discovery import in_category

ROWS = cards(GOODS, lambda _: "")
LAST = 4
ADDRESSES = {
    "query": lambda n: f"list?page={n}",
    "from zero": lambda n: f"list?page={n - 1}",
    "offset": lambda n: f"list?start={20 * (n - 1)}",
    "path": lambda n: f"list/page/{n}/",
    "suffix": lambda n: f"list-{n}.html",
    "opaque": lambda n: f"list?board=18.{20 * (n - 1)}",
}


def numbers(current, item="{}", link='<a href="/{}">{}</a>', between=" "):
    def pager(n, address):
        shown = (
            current.format(n, address(n)) if m == n else item.format(link.format(address(m), m))
            for m in range(1, LAST + 1)
        )
        return f'<div class="box">{between.join(shown)} <a href="/all">All</a></div>'

    return pager


def arrows(back, onward):
    def pager(n, address):
        before = f'<a href="/{address(n - 1)}">{back}</a>' * (n > 1)
        return (
            f'<div class="box">{before} '
            + f'<a href="/{address(n + 1)}">{onward}</a>' * (n < LAST)
            + "</div>"
        )

    return pager


def walk(pager, address):
    found, url, visited = guessed(ROWS + pager(1, address), f"{URL}list"), f"{URL}list", []
    for n in range(1, LAST + 1):
        url = found.read(ROWS + pager(n, address), url).next
        visited.append(url)
    return visited, found.doubts


def onward(address):
    return [*(URL + address(n) for n in range(2, LAST + 1)), None], []


@pytest.mark.parametrize("address", ADDRESSES)
@pytest.mark.parametrize(
    "pager",
    [
        numbers("<b>{}</b>"),
        numbers('<span class="current">{}</span>', between="<i>|</i>"),
        numbers('<li class="active"><a href="/{1}">{0}</a></li>', "<li>{}</li>"),
        numbers("<li><span>{}</span></li>", "<li>{}</li>"),
        numbers('<a aria-current="page" href="#">{}</a>'),
    ],
)
def test_numbers_alone(pager, address):
    assert walk(pager, ADDRESSES[address]) == onward(ADDRESSES[address])


@pytest.mark.parametrize("address", ["query", "from zero", "offset", "path"])
@pytest.mark.parametrize(
    ("back", "forth"),
    [
        ("Önceki", "Sonraki"),
        ("前へ", "次へ"),
        ("Newer posts", "Older posts"),
        ("&lt;", "&gt;"),
        ("<img src=/l.gif alt=Back>", "<img src=/r.gif alt=Next>"),
        ('<i class="fa fa-angle-left"></i>', '<i class="fa fa-angle-right"></i>'),
    ],
)
def test_a_link_in_any_language(back, forth, address):
    assert walk(arrows(back, forth), ADDRESSES[address])[0] == onward(ADDRESSES[address])[0]


@pytest.mark.parametrize("address", ["query", "offset", "path"])
def test_an_unknown_word_is_understood_by_its_address(address):
    assert walk(arrows("Nyuma", "Mbele"), ADDRESSES[address]) == onward(ADDRESSES[address])


def test_the_address_outweighs_words_that_point_the_other_way():
    pager = '<a class="previous" href="/page/4">« Previous entries</a><a class="next" href="/page/2">Next entries »</a>'
    found = guessed(ROWS + pager, f"{URL}page/3")
    assert (found.read().next, found.guess.extent.starts_later) == (f"{URL}page/4", True)


def test_a_link_in_the_head():
    found = guessed(f'<html><head><link rel="next" href="/x7"></head><body>{ROWS}</body></html>')
    assert (found.read().next, found.doubts) == (f"{URL}x7", [])


def test_a_current_number_without_an_element_gives_a_parameter():
    found = guessed(ROWS + '<p>1 <a href="?from=20">2</a> <a href="?from=40">3</a></p>')
    assert found.said["pages"] == {"number": {"param": "from", "start": 0, "step": 20}}


@pytest.mark.parametrize(
    "lookalike",
    [
        '<p>Show <b>12</b> <a href="?n=24">24</a> <a href="?n=48">48</a></p>',
        "<p>Stars " + "".join(f'<a href="?stars={n}">{n}</a>' for n in range(1, 6)) + "</p>",
        '<table id="calendar"><tr><td>1<td><a href="/day/2">2</a><td><a href="/day/3">3</a></table>',
        '<div class="slider"><a href="#" class="next">Next</a></div>',
        '<a href="/next-day-delivery">Next day delivery</a>',
        '<a href="/about">Read more</a>',
    ],
)
def test_what_only_looks_like_a_pager(lookalike):
    found = guessed(ROWS + lookalike)
    assert (found.said.get("pages"), found.guess.extent.sign_of_more, found.doubts) == (None, "", [])


@pytest.mark.parametrize(
    ("control", "pages"),
    [
        ("<button>Mehr laden</button>", {"more": "button:lexbor-contains('Mehr laden')"}),
        ('<div class="pager"><a class="next" href="javascript:go(2)">Next</a></div>', {"next": "a.next"}),
    ],
)
def test_what_only_a_script_follows_is_tried_in_a_browser(control, pages):
    extent = guessed(ROWS + control).guess.extent
    assert (extent.pagings, bool(extent.sign_of_more)) == ([{"door": "browser", "pages": pages}], True)


@pytest.mark.parametrize(
    ("language", "statement"),
    [
        ("en", "1,240 results"),
        ("en", "Showing 1–20 of 1,240 products"),
        ("de", "1 bis 20 von 1.240"),
        ("ru", "Найдено 1 240 товаров"),
    ],
)
def test_stated_totals(language, statement):
    found = guessed(f"<html lang={language}><body><p class=count>{statement}</p>{ROWS}</body></html>")
    ((said, total),) = found.guess.extent.totals
    found.guess.settings["expect"] = said
    assert (total, found.read().total) == (1240, 1240)


@pytest.mark.parametrize(
    "pager", [numbers("<b>{}</b>"), arrows("Önceki", "Sonraki"), arrows("Geri", "İleri")]
)
def test_the_tracker_finds_the_same_next_page(pager):
    page = Response.of_html(f"{URL}list", ROWS + pager(1, ADDRESSES["opaque"]))
    assert in_category(page).further == [f"{URL}list?board=18.20"]


def test_a_button_in_a_pager_s_box_counts_and_one_in_a_side_bar_does_not():
    control = '<div class="pagination"><div><button>Load more</button></div></div>'
    assert guessed(ROWS + control).guess.extent.pagings
    assert not guessed(f"{ROWS}<aside>{control}</aside>").guess.extent.pagings
