"""An empty list and a notice that is the news get through. An error page or a redesign never does."""

import pytest
from support.shop import card, item
from support.site import Reply, html, redirect

MENU = '<nav><a href="/">Home</a><a href="/help">Help</a></nav>'
TERMS = "".join(
    f"<p>Rule {n}: guests hand in the key of locker {n} before they leave.</p>" for n in range(12)
)
TODAY = "<p>The lifts run from nine until four, and all the blue slopes have fresh snow.</p>"


def page(content, heading="Openings", menu=MENU, title="Fell Lodge"):
    return html(f"{menu}<main><h1>{heading}</h1>{content}</main>", f"<title>{title}</title>")


def cards(numbers):
    return "".join(card(item(f"{n:03}", f"£{10 + n}.00")) for n in numbers)


@pytest.fixture
def show(shop, site, scratch):
    """Shows one page for some nights, and returns each night's status and count of changes."""

    def nights(answer, times=1):
        site.routes["/"] = answer
        return [(check.status, check.changes) for check in (scratch.night() for _ in range(times))]

    return nights


@pytest.fixture
def show_text(show, site, scratch):
    scratch.source(f'url = "{site.url}/"\nformat = "text"')
    return show


@pytest.mark.parametrize(("size", "words"), [(3, "All filled, thank you."), (12, "Zurzeit keine Stellen.")])
def test_an_empty_list_is_believed_in_its_third_run_and_at_once_the_next_time(show, size, words):
    show(page(cards(range(size))))
    assert show(page(f"<p>{words}</p>"), 4) == [("ok", 0), ("ok", 0), ("ok", size), ("ok", 0)]
    assert show(page(cards(range(20, 20 + size)))) == [("ok", size)]
    assert show(page(f"<p>{words}</p>")) == [("ok", size)]


NO_LISTS = {
    "another heading": page("<p>The hamsters are resting.</p>", heading="Whoops"),
    "another site": page("<p>It works!</p>", heading="Openings", menu="", title="Apache"),
    "a script brings the rows": page('<div id="app"></div><script src="/app.js"></script>'),
    "a wall": page('<form><input name="code"></form>'),
    "a fault within the page": page("<p>The list couldn't be loaded.</p>"),
    "other markup": page(cards(range(3)).replace('class="item"', 'class="tile"')),
}


@pytest.mark.parametrize("fault", NO_LISTS)
def test_a_page_that_is_no_empty_list_removes_nothing_however_long_it_stands(show, fault):
    show(page(cards(range(3))))
    assert set(show(NO_LISTS[fault], 4)) == {("failed" if fault == "other markup" else "held", 0)}


def test_a_long_list_that_empties_without_saying_so_waits_for_accept_once(show, scratch):
    full, empty = page(cards(range(12))), page("<p>Gone fishing.</p>")
    show(full)
    assert (show(empty, 3), scratch.accept().changes) == ([("held", 0)] * 3, 12)
    assert show(empty) + show(full) + show(empty) == [("ok", 0), ("ok", 12), ("ok", 12)]


def test_a_list_that_is_empty_does_not_hide_a_redesign(show):
    show(page(cards(range(2))))
    show(page("<p>All filled.</p>"), 3)
    assert show(page("<table><tr><td>Cook</td></tr></table>")) == [("held", 0)]


def test_a_redesign_of_half_the_rows_removes_nothing(show):
    show(page(cards(range(20))))
    redesigned = cards(range(10)) + cards(range(10, 20)).replace('class="item"', 'class="tile"')
    assert show(page(redesigned), 4) == [("held", 0)] * 4


def test_suggestions_under_a_notice_in_unknown_words(show):
    show(page(cards(range(20))))
    assert show(page(cards(range(50, 53)), heading="Hoppla"), 4) == [("held", 0)] * 4


def test_an_address_that_leads_to_each_days_page(show, site):
    told = []
    for day in range(6):
        site.routes[f"/issue-{day}"] = page(cards(range(20 * day, 20 * day + 12)))
        told += show(redirect(f"/issue-{day}"))
    assert told[1:] == [("ok", 0), ("ok", 0), ("ok", 24), ("ok", 24), ("ok", 24)]


def test_a_usual_fall_does_not_excuse_a_far_greater_one(show):
    show(page(cards(range(40))))
    assert show(page(cards(range(10, 40))), 3)[-1] == ("ok", 10)
    assert show(page(cards(range(19, 40)))) == [("ok", 9)]
    show(page(cards(range(19, 70))))
    assert show(page(cards(range(60, 70)))) == [("ok", 0)]


def test_a_habit_is_forgotten_after_four_months(show, scratch):
    show(page(cards(range(40))))
    show(page(cards(range(10, 40))), 3)
    for _ in range(5):
        scratch.nights += 25
        show(page(cards(range(10, 40))))
    assert show(page(cards(range(19, 40)))) == [("ok", 0)]


def test_a_short_text_is_replaced_at_once_unless_it_sounds_like_a_fault(show_text):
    show_text(page(TODAY))
    assert show_text(page("<p>High winds keep every chair on its hook.</p>")) == [("ok", 1)]
    assert show_text(page("<p>Closed for maintenance.</p>"), 3) == [("ok", 0), ("ok", 0), ("ok", 1)]
    assert show_text(page(TODAY)) + show_text(page("<p>Service unavailable.</p>")) == [("ok", 1)] * 2


@pytest.mark.parametrize("text", [TODAY, TERMS], ids=["short", "long"])
@pytest.mark.parametrize("fault", ["another heading", "another site"])
def test_an_error_page_is_no_edit_however_long_it_stands_but_accept_can_take_it(
    show_text, scratch, text, fault
):
    show_text(page(text))
    assert show_text(NO_LISTS[fault], 4) == [("held", 0)] * 4
    assert scratch.accept().changes == 1


def test_a_text_is_still_followed_through_a_redesign(show_text):
    show_text(page(TERMS))
    redesigned = page(f"{TERMS}<p>Dogs are welcome.</p>", heading="House rules", menu="", title="New Lodge")
    assert show_text(redesigned) == [("ok", 1)]


def test_a_chosen_status_line_may_speak_of_faults(show, site, scratch):
    scratch.source(f'url = "{site.url}/"\nformat = "text"\nselect = "p"')
    show(page("<p>All systems go</p>"))
    assert show(page("<p>Service unavailable</p>")) == [("ok", 1)]


def csv_of(size, padding=""):
    lines = "".join(f"{n},{padding},{100 + n}.50\n" for n in range(size))
    return f"id,notes,price\n{lines}"


@pytest.fixture(params=["", "fine " * 1500], ids=["short", "long"])
def show_file(request, show, site, scratch):
    fields = 'fields.id = "id"\nfields.price = { select = "price", type = "price" }'
    scratch.source(f'url = "{site.url}/"\nformat = "csv"\nkey = "id"\n{fields}')

    def nights(size, cut=None, times=1):
        return show(Reply(csv_of(size, request.param)[:cut], headers={"Content-Type": "text/csv"}), times)

    nights(200)
    return nights


def test_a_file_that_is_cut_in_its_last_cell_is_never_believed(show_file):
    assert show_file(200, cut=-5, times=3) == [("ok", 0), ("ok", 0), ("held", 0)]


def test_a_file_that_has_lost_its_last_rows_is_doubted(show_file):
    assert show_file(199) == [("ok", 1)]
    assert show_file(190, times=3) == [("ok", 0), ("ok", 0), ("ok", 9)]
