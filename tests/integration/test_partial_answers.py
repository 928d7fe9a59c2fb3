"""An API that answers with some rows and an error."""

import pytest
from support.shop import listing
from support.site import as_json

HITS = [{"id": number, "name": f"Item {number}"} for number in range(50)]
NAMELESS = [hit | {"name": None} if hit["id"] < 4 else hit for hit in HITS]


@pytest.fixture
def changes_after(site, scratch):
    fields = '[fields]\nid = "id"\nname = "name"'
    scratch.source(f'url = "{site.url}/"\nformat = "json"\nrows = "hits"\nkey = "id"\n{fields}')

    def night(**answer):
        site.routes["/"] = as_json(answer)
        check = scratch.night()
        assert check.status == "ok"
        return check.changes

    return night


@pytest.mark.parametrize(
    "answer", [{"hits": HITS[:42], "timed_out": True}, {"hits": NAMELESS, "errors": [{"message": "down"}]}]
)
def test_what_it_lacks_for_a_night_is_no_change(changes_after, answer):
    changes_after(hits=HITS)
    assert [changes_after(**answer), changes_after(hits=HITS)] == [0, 0]


def test_what_it_lacks_for_three_runs_is_believed(changes_after):
    changes_after(hits=HITS)
    assert [changes_after(hits=HITS[:48], errors=["deprecated"]) for _ in range(3)] == [0, 0, 2]


def test_an_api_that_always_reports_an_error_is_not_doubted(changes_after):
    changes_after(hits=HITS, errors=["deprecated"])
    assert changes_after(hits=HITS[:48], errors=["deprecated"]) == 2


def test_a_list_that_ends_in_a_fatal_error_removes_nothing(shop, scratch):
    scratch.night()
    shop.answer(5, listing(shop.rows(5)[:7], extra="<b>Fatal error</b>: Allowed memory size exhausted"))
    assert (scratch.night().status, scratch.changes(), scratch.states()["050"]) == ("ok", [], "unchecked")
