"""A comparison ranks what a customer pays, and says so where that cannot be known."""

from datetime import date
from decimal import Decimal

import pytest
from scrapewatch.demo_store.abroad import rates_file
from support.rivals import Rivals

from scrapewatch.comparing.columns import delivery_of
from scrapewatch.project.starter import bundled_sources

RULE = 'when = "undercut"'
PAIRS = "compare/kitchen.txt"


class Bank:
    """The bundled recipe, pointed at a file in the bank's form."""

    def __init__(self, site, scratch):
        self.site = site
        self.recipe = bundled_sources()["scrapers/_ecb-rates.toml"].replace(
            "https://www.ecb.europa.eu", site.url
        )
        scratch.source(self.recipe, "ecb")

    def sets(self, day, pounds):
        head = rates_file(date(2026, 3, 1)).partition("<Cube>")[0]
        cubes = f"<Cube currency='USD' rate='1.25'/><Cube currency='GBP' rate='{pounds}'/>"
        text = f"{head}<Cube><Cube time='{day}'>{cubes}</Cube></Cube></gesmes:Envelope>"
        self.site.routes["/stats/eurofxref/eurofxref-daily.xml"] = text


@pytest.fixture
def bank(site, scratch):
    bank = Bank(site, scratch)
    bank.sets("2026-02-27", "0.85")
    return bank


@pytest.fixture
def abroad(site, scratch, bank):
    return Rivals(site, scratch, RULE, settings='rates = "ecb"')


def test_the_page_the_alert_and_the_download_give_the_shelf_price_and_the_ranked_figure(site, scratch):
    settings = "rates = { eur = 0.86 }\nshipping = { rival = { cost = 5, free_from = 50 }, shop = 2 }"
    shops = Rivals(site, scratch, RULE, settings=settings)
    shops.put("rival", "k", price="€35")
    assert shops.night().warnings == []
    assert shops.alerts() == [
        "rival asks 34.40 GBP (35 EUR + 5 EUR delivery; 1 EUR = 0.86 GBP, fixed rate), "
        "which is 7.60 (18.1%) below your 42 GBP (40 GBP + 2 GBP delivery)"
    ]
    assert shops.cells()[:2] == [
        "£42.00 £40.00 + £2.00 delivery",
        "£34.40 (cheapest) €35.00 + €5.00 delivery",
    ]
    (line,) = shops.table()
    figures = [line[f"rival.{name}"] for name in ("price", "currency", "shipping", "rate", "ranked_price")]
    assert figures == ["35", "EUR", "5", "0.86", "34.40"]
    assert list(line.items())[-2:] == [("rival.key", "k"), ("rival.url", "https://rival.example/k")]


@pytest.mark.parametrize(("price", "ranked"), [("£49.99", "54.94"), ("£50", "50")])
def test_delivery_is_free_from_the_stated_price(site, scratch, price, ranked):
    shops = Rivals(site, scratch, settings="shipping = { rival = { cost = 4.95, free_from = 50 } }")
    shops.put("rival", "k", price=price)
    shops.night()
    assert shops.table()[0]["rival.ranked_price"] == ranked
    assert "Delivery of one item from shop : not known, so none is counted." in shops.shown(".notes li")


def test_an_items_own_delivery_goes_first_and_dates_the_undercut(site, scratch):
    shops = Rivals(site, scratch, RULE, settings="shipping = { rival = 1 }", fields='shipping = "shipping"')
    shops.put("rival", "k", price="£38", shipping="£4.95")
    shops.night()
    assert shops.alerts() == []
    shops.put("rival", "k", shipping="Free delivery")
    shops.night()
    assert shops.alerts() == ["rival asks 38 GBP, which is 2 (5%) below your 40 GBP (delivery unknown)"]
    assert shops.cells()[-1].endswith("since 2 Mar 2026")


@pytest.mark.parametrize(
    ("value", "amount"),
    [
        (0, 0), ("4.95", "4.95"), ("+ 3,90 € Versand", "3.90"), ("FREE", 0), ("Versandkostenfrei", 0),
        ("Free over £50", None), ("Free for members", None), ("from £3", None), ("2 days", None), (None, None),
    ],
)  # fmt: skip
def test_only_a_plain_cost_of_delivery_counts(value, amount):
    delivery = delivery_of({"shipping": value})
    assert (delivery and delivery.amount) == (amount and Decimal(amount))


def test_a_source_gives_cross_rates_with_their_day(abroad):
    abroad.put("rival", "k", price="US$50")
    abroad.night()
    assert "34.00 GBP (50 USD; 1 USD = 0.68 GBP, rate of 27 Feb 2026)" in abroad.alerts()[0]
    assert "1 USD = 0.68 GBP, rate of 27 Feb 2026, from ecb ." in abroad.shown(".notes li")


def test_a_move_of_the_rate_is_no_change_and_no_further_fall(abroad, bank, scratch):
    abroad.put("rival", "k", price="€44")
    abroad.night()
    bank.sets("2026-03-01", "0.70")
    abroad.night()
    assert (abroad.alerts(), scratch.changes(), abroad.table()[0]["rival.ranked_price"]) == ([], [], "30.80")
    abroad.put("rival", "k", price="€41")
    abroad.night()
    assert len(abroad.alerts()) == 1


def test_an_undercut_that_a_rate_begins_dates_from_that_rate(abroad, bank):
    abroad.put("rival", "k", price="€48")
    abroad.night()
    abroad.night()
    bank.sets("2026-03-02", "0.82")
    abroad.night("ecb")
    assert abroad.cells()[-1].endswith("rival, since 3 Mar 2026")


def test_a_rate_that_stands_still_has_its_latest_day_and_an_old_one_is_named(abroad, bank):
    abroad.put("rival", "k", price="€48")
    bank.sets("2026-02-10", "0.85")
    assert abroad.night().warnings == ["compare `kitchen`: The rate for EUR is 19 days old."]
    bank.sets("2026-03-01", "0.85")
    assert abroad.night().warnings == []


def test_a_missing_rate_is_named(abroad):
    abroad.put("rival", "k", price="CHF 20")
    (warning,) = abroad.night().warnings
    assert warning.endswith("1 offer of `rival` cannot be ranked: `ecb` has no rate for CHF.")
    assert (abroad.alerts(), abroad.table()[0]["rival.remark"]) == ([], "No rate")


def test_rates_that_do_not_say_which_way_they_run_are_refused(abroad, bank, scratch):
    scratch.source(bank.recipe.partition("base ")[0], "ecb")
    assert "`ecb` needs the fields `currency`, `rate` and `base`" in abroad.night().mistakes[0]


@pytest.mark.parametrize(("settings", "alerts"), [("", 0), ('currency = "GBP"', 1)])
def test_my_prices_without_a_sign_need_the_currency_to_be_said(site, scratch, settings, alerts):
    shops = Rivals(site, scratch, RULE, settings=settings)
    for key in shops.shelves["shop"]:
        shops.put("shop", key, price="45")
    warnings = shops.night().warnings
    assert len(shops.alerts()) == alerts
    assert ["`shop` name no currency" in warning for warning in warnings] == [True] * (1 - alerts)


def test_a_rivals_price_without_a_sign_is_never_taken_to_be_in_my_currency(site, scratch):
    shops = Rivals(site, scratch, RULE, settings='currency = "GBP"')
    shops.put("rival", "k", price="30")
    assert "names no currency" in shops.night().warnings[0]
    assert shops.alerts() == []


@pytest.fixture
def packs(site, scratch):
    shops = Rivals(site, scratch, RULE, ("shop", "rival", "third"))
    shops.put("shop", "k", name="Paper Filters (100 pack)", price="£6.50")
    shops.put("third", "k", name="Paper Filters, box of 100", price="£6.40")
    scratch.write(PAIRS, "shop: k = rival: k\n")
    return shops


def test_packs_of_two_sizes_are_ranked_by_the_piece(packs):
    packs.put("rival", "k", name="Paper Filters (40 pack)", price="£3.20")
    packs.night()
    assert packs.alerts() == [
        "third asks 0.064 GBP each (6.40 GBP for 100), "
        "which is 0.001 (1.5%) below your 0.065 GBP each (6.50 GBP for 100)"
    ]
    assert packs.cells()[1] == "£0.08 each £3.20 for 40"


def test_a_pack_of_unknown_size_is_not_ranked_until_the_user_states_it(packs, scratch):
    packs.put("rival", "k", name="Filters", price="£2")
    (warning,) = packs.night().warnings
    assert "`rival: k = 40 pieces`" in warning
    assert packs.cells()[1] == "£2.00 Pack size unknown"
    assert packs.shown("h1") == ["shop is undercut on 1 of 1 product in stock; 1 offer cannot be ranked"]
    scratch.write(PAIRS, "shop: k = rival: k\nrival: k = 40 pieces\n")
    assert packs.night().warnings == []
    assert packs.alerts()[0].startswith("rival asks 0.05 GBP each (2 GBP for 40)")
