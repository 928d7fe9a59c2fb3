import json
import os
import re

import openpyxl
import pytest
from support.rivals import KETTLE, Rivals

from scrapewatch.model.errors import SettingsError
from scrapewatch.nightly import managing

PAIRS = "compare/kitchen.txt"


@pytest.fixture
def shops(site, scratch):
    return Rivals(site, scratch)


def test_the_data_the_sheet_and_the_pages_agree(shops):
    shops.put("rival", "k", name="Alder kettle, 1.7L (Fernwick KT170)", price="£36")
    shops.night()
    folder = shops.publish()
    (match,) = json.loads((folder / "matches.json").read_bytes())
    assert match["matched_by"] == "model"
    assert match["offers"][0] == {
        "source": "shop", "key": {"id": "k"}, "name": KETTLE, "price": 40, "currency": "GBP",
        "in_stock": True, "url": "https://shop.example/k", "checked": True,
    }  # fmt: skip
    (line,) = shops.table()
    assert [line[name] for name in ("cheapest", "spread", "undercut_percent")] == ["rival", "4", "10.00"]
    heading, row = openpyxl.load_workbook(folder / "../../data/scrapewatch.xlsx")["compare kitchen"].values
    assert (list(heading), row[heading.index("rival.price")]) == (list(line), 36)
    assert shops.cells() == [
        "£40.00",
        "£36.00 (cheapest)",
        "£4.00",
        "£4.00 −10% rival, since 1 Mar 2026 or earlier",
    ]
    assert shops.shown(".comparison h3", "../../index.html") == [
        "shop is undercut on 1 of 1 product in stock"
    ]


def test_an_undercut_dates_from_when_it_last_began(shops):
    for offer in ({"price": "£38"}, {"in_stock": False}, {"in_stock": True}, {"price": "£35"}):
        shops.put("rival", "k", **offer)
        shops.night()
    assert shops.cells()[-1].endswith("rival, since 3 Mar 2026")


def test_an_undercut_dates_from_when_any_rival_began_it_even_one_that_has_left(site, scratch):
    shops = Rivals(site, scratch, names=("shop", "rival", "third"))
    shops.night()
    for shop, price in (("rival", "£38"), ("third", "£36")):
        shops.put(shop, "k", price=price)
        shops.night()
    assert shops.cells()[-1].endswith("third and 1 more, since 2 Mar 2026")
    del shops.shelves["rival"]["k"]
    shops.night()
    assert shops.cells()[-1].endswith("third, since 2 Mar 2026")


def test_a_tie_is_called_one(shops):
    shops.night()
    assert shops.cells()[:2] == ["£40.00 (cheapest) Tie"] * 2
    assert shops.shown(".stats dd")[1:3] == ["1 1 tied"] * 2


def test_the_seven_day_page_and_the_job_summary_show_undercuts(shops, scratch):
    shops.put("rival", "k", price="£36")
    shops.night()
    assert "£4.00 −10% rival" in shops.shown(".comparison .undercut", "../../changes/7-days.html")[0]
    assert f"- `{KETTLE}`: `rival asks 36 GBP" in scratch.cli("summary").stdout


def test_a_night_without_comparisons_or_digests_imports_none_of_their_code(shops, scratch):
    shops.night()
    scratch.write("scrapewatch.toml", "")
    done = scratch.cli("build", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    assert "scrapewatch.report.gather" in done.stderr
    assert not re.findall(r"scrapewatch\.(?:comparing|matching|digests|report\.compare)\b", done.stderr)


@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        ({"price": "€30"}, ["£40.00", "€30.00 No rate", "–", ""]),
        ({"price": "£30", "in_stock": False}, ["£40.00 (cheapest)", "£30.00 Sold out", "–", ""]),
    ],
)
def test_only_what_can_be_bought_in_one_currency_is_ranked(shops, offer, expected):
    shops.put("rival", "k", **offer)
    shops.night()
    assert shops.cells() == expected


def test_the_offers_of_a_failed_or_overdue_source_are_marked(shops):
    shops.night()
    shops.night(down=["rival"])
    assert shops.cells()[1].endswith("Not checked since 1 Mar 2026")
    shops.night()
    shops.night("shop")
    assert "Not checked" not in shops.cells()[1]
    shops.night("shop")
    assert shops.cells()[1].endswith("Not checked since 3 Mar 2026")


def test_a_match_outlasts_a_newcomer_and_an_absence(shops):
    shops.put("rival", "k", name=f"{KETTLE} red")
    shops.night()
    shops.put("rival", "a", name=f"{KETTLE} blue")
    shops.night()
    assert shops.pairs() == [["k", "k"]]
    mine = shops.shelves["shop"].pop("k")
    shops.night()
    assert shops.pairs() == []
    shops.shelves["shop"]["k"] = mine
    shops.night()
    assert shops.pairs() == [["k", "k"]]


@pytest.mark.parametrize(
    "text",
    [
        "shop: k != rival: k\nshop: own-1 = rival: own-2",
        "\ufeff# mine\r\n\r\n  RIVAL:K≠shop : k  # no\r\nshop: shopx == rival: https://rival.example/own-2\r\n",
    ],
)
def test_pairs_are_confirmed_and_forbidden_in_a_file(shops, scratch, text):
    shops.night()
    scratch.write(PAIRS, text)
    assert (shops.pairs(), shops.pairs("suggestions.json")) == ([["own-1", "own-2"]], [])
    assert shops.night().mistakes == []
    scratch.write(PAIRS, "")
    assert shops.pairs() == [["k", "k"]]


def test_a_suggestion_is_confirmed_by_the_line_that_the_page_gives(shops, scratch):
    shops.put("rival", "a = b", name="Nimbus Printer HL2350DW")
    shops.put("shop", "p", name="Nimbus Printer HL2350D")
    shops.night()
    assert shops.pairs("suggestions.json") == [["p", "a = b"]]
    scratch.write(PAIRS, "\n".join(shops.shown(".suggestions code")))
    assert shops.pairs() == [["p", "a = b"], ["k", "k"]]


def test_a_wrong_line_is_named_and_costs_only_itself(shops, scratch):
    scratch.write(PAIRS, "k is k\nshop: nothing = rival: k\nshop: k = rival: k\nshop: k != rival: k\n")
    night = shops.night()
    assert (night.exit_status, [check.status for check in night.checks]) == (2, ["ok", "ok"])
    assert [mistake.split(": ")[1] for mistake in night.mistakes] == ["line 1", "line 4"]
    assert f"{PAIRS}: line 2: shop lists no item nothing" in shops.shown(".notice")
    assert shops.pairs() == []


def test_a_source_that_is_unknown_or_has_no_price_is_named(shops, scratch):
    scratch.write("scrapewatch.toml", '[[compare]]\nname = "kitchen"\nsources = ["shop", "rivl", "rival"]')
    file = scratch.root / "scrapers/rival.toml"
    file.write_text(
        file.read_text()
        .replace('type = "price"', 'type = "text"')
        .replace("price =", "cost =")
        .replace('["price", ', "[")
    )
    first, second = shops.night().mistakes
    assert "no source `rivl`; did you mean `rival`?" in first
    assert "`rival` needs a field `price`" in second
    assert shops.shown("h1") == ["The prices of 1 matched product cannot be ranked"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ('name = "../x", sources = ["a", "b"]', "names a folder"),
        ('name = "x", sources = ["a", "a"]', "two or more sources"),
        ('name = "x", sources = ["a", "b"], mine = "c"', "one of `sources`"),
        ('name = "x", sources = ["a", "b"] }, { name = "X", sources = ["a", "b"]', "the same name"),
        ('name = "x", sources = ["a", "b"], rates = { EUR = 0.86 }', "needs `currency` or `mine`"),
        ('name = "x", sources = ["a", "b"], mine = "a", rates = { EUR = "0,86" }', "EUR: should be a number"),
        ('name = "x", sources = ["a", "b"], mine = "a", rates = { EUR = 0 }', "above 0"),
        ('name = "x", sources = ["a", "b"], currency = "£"', "three letters"),
        ('name = "x", sources = ["a", "b"], shipping = { c = 3 }', "`c` is not in `sources`"),
    ],
)
def test_wrong_settings_are_refused(scratch, table, message):
    scratch.write("scrapewatch.toml", f"compare = [{{ {table} }}]")
    with pytest.raises(SettingsError, match=message):
        scratch.open()


def test_a_comparison_follows_a_rename_and_a_removal(site, scratch):
    shops = Rivals(site, scratch, names=("shop", "rival", "third"), settings="shipping = { shop = 3 }")
    scratch.write(PAIRS, "shop: own-1 = rival: own-2\n")
    shops.night()
    managing.rename(scratch.open(), "shop", "ours")
    managing.remove(scratch.open(), "third", forget=True)
    assert scratch.open().settings.compare[0].mine == "ours"
    assert list(scratch.open().settings.compare[0].shipping) == ["ours"]
    assert shops.night().mistakes == []
    assert shops.pairs() == [["k", "k"], ["own-1", "own-2"]]
