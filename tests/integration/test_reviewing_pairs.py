import pytest
from support.projects import FIRST_NIGHT
from support.rivals import Rivals

from scrapewatch.comparing.review import decide, open_comparison, search_offers
from scrapewatch.model.errors import SettingsError


@pytest.fixture
def shops(site, scratch):
    shops = Rivals(site, scratch)
    shops.put("rival", "no #4", name="Paper Filters")
    shops.night()
    return shops


def test_a_decision_replaces_the_last_one_and_keeps_the_rest_of_the_file(shops, scratch):
    file, project = scratch.root / "compare/kitchen.txt", scratch.open()
    comparison = open_comparison(project, "kitchen", FIRST_NIGHT)
    (mine,), (theirs,) = (
        search_offers(comparison, "own-1", "shop"),
        search_offers(comparison, "FILTERS paper"),
    )
    decide(project, comparison, mine.id, theirs.id, "same")
    assert ["own-1", "no #4"] in shops.pairs()
    file.write_text("# Ours\nrival: paper filters = shop: own-1\nshop: k != rival: k")
    decide(project, comparison, mine.id, theirs.id, "different")
    assert file.read_text() == "# Ours\nshop: k != rival: k\nshop: own-1 != rival: no #4\n"
    decide(project, comparison, theirs.id, mine.id, None)
    assert file.read_text() == "# Ours\nshop: k != rival: k\n"


def test_two_offers_of_one_shop_are_no_pair(shops, scratch):
    comparison = open_comparison(scratch.open(), "kitchen", FIRST_NIGHT)
    one, other, *_ = search_offers(comparison, "", "shop")
    with pytest.raises(SettingsError, match="two shops"):
        decide(scratch.open(), comparison, one.id, other.id, "same")
