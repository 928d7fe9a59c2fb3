import json
import re
import sqlite3
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from selectolax.lexbor import LexborHTMLParser
from support.made_history import MadeHistory, product

from scrapewatch.cli import main
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.runs import Failure, Problem
from scrapewatch.report import publish

ATOM = "{http://www.w3.org/2005/Atom}"
MARKUP = "</script><img src=x>]]>&amp;\x0b"


@pytest.fixture
def made(tmp_path):
    return MadeHistory(tmp_path)


@pytest.fixture
def moved(made):
    """Three nights, the last with a change of each kind."""
    made.night(shop=[product("A", "20.00"), product("B", "5.00"), *map(product, "CDEF")])
    made.night(shop=[product("A", "21.00"), *map(product, "BCDE")])
    last = [product("A", "15.50"), product("B", "9.00"), product("C", "12.00", in_stock=False)]
    made.night(shop=[*last, product("D", name="Urn"), product("F"), product("G")])
    publish(made.project)
    return made


def page(made, path="index.html"):
    return LexborHTMLParser((made.project.public / path).read_text("utf-8"))


def texts(document, selector):
    return [" ".join(node.text().split()) for node in document.css(selector)]


def data(made, name):
    return json.loads((made.project.public / "data" / name).read_bytes(), parse_float=Decimal)


def entries(made, name="changes"):
    feed = ElementTree.parse(made.project.public / "feeds" / f"{name}.xml")
    return {
        entry.findtext(f"{ATOM}id"): entry.findtext(f"{ATOM}title") for entry in feed.iter(f"{ATOM}entry")
    }


def contents(folder):
    return {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def test_the_items_download_marks_kept_items(moved):
    items = {item["sku"]: item for item in data(moved, "shop.json")}
    assert items["A"] == product("A", "15.50")
    assert items["E"] == product("E") | {"_gone": True}
    assert sorted(items) == list("ABCDEFG")


def test_the_changes_download_has_lifecycle_first_then_the_largest(moved):
    changes = data(moved, "changes.json")
    assert [(change["key"]["sku"], change["kind"]) for change in changes] == [
        *[("C", "sold_out"), ("E", "removed"), ("F", "relisted"), ("G", "added")],
        *[("A", "changed"), ("C", "changed"), ("B", "changed"), ("D", "changed")],
    ]
    nothing = {"field": None, "before": None, "after": None}
    assert changes[1] == {"source": "shop", "key": {"sku": "E"}, "kind": "removed"} | nothing
    assert [changes[4][name] for name in nothing] == ["price", Decimal("21.00"), Decimal("15.50")]


def test_the_workbook_highlights_what_changed(moved):
    book = openpyxl.load_workbook(moved.project.public / "data" / "scrapewatch.xlsx")
    marked = {cell.coordinate for row in book["shop"]["A2:F5"] for cell in row if cell.fill.fill_type}
    assert marked == {"D2", "D3", "D4", "F4", "B5"}
    assert book["changes"].max_row == 9


def test_the_front_page_ranks_what_moved(moved):
    front = page(moved)
    assert texts(front, "#lifecycle .badge") == ["Sold out", "Removed", "Relisted", "New"]
    assert texts(front, "#drops li") == [
        "Kettle A shop All-time low £21.00 → £15.50 −26%",
        "Kettle B shop £10.00 → £9.00 −10%",
    ]
    assert len(front.css("#drops .spark")) == 2


def test_a_new_currency_is_not_a_drop(made):
    made.night(shop=[product("A", "100")])
    made.night(shop=[product("A", "9", price_currency="EUR")])
    publish(made.project)
    assert "£100.00 → €9.00" in texts(page(made), "#other .step")
    assert not page(made).css("#drops")


def test_a_failure_stays_in_view_until_its_source_runs_again(moved):
    moved.night(shop=Failure("drift", "no rows match `li`"))
    publish(moved.project)
    assert texts(page(moved), "h1") == ["Could not check shop."]
    assert data(moved, "run.json")["sources"][0]["failure"] == {
        "class": "drift",
        "message": "no rows match `li`",
    }
    assert (data(moved, "changes.json"), len(data(moved, "shop.json"))) == ([], 7)
    moved.night(other=[product("A")])
    publish(moved.project)
    assert texts(page(moved), ".notice.bad code")[:3] == [
        "li",
        "scrapewatch try shop",
        "scrapewatch repair shop",
    ]
    assert "1 failed" in (moved.project.public / "badge.svg").read_text("utf-8")
    (moved.root / "scrapers" / "shop.toml").unlink()
    publish(moved.project)
    assert not page(moved).css(".notice.bad")


def test_many_failures_are_all_named_but_do_not_bury_the_rest(made):
    made.night(**{f"shop{n}": Failure("infra", "refused") for n in range(6)})
    publish(made.project)
    assert len(page(made).css(".trouble")) == 4
    assert texts(page(made), "p.notice.bad a") == ["shop4", "shop5"]


def test_the_queries_on_the_front_page_give_rows(moved):
    queries = [node.text() for node in page(moved).css("code.sql")]
    with closing(sqlite3.connect(moved.project.public / "data" / "scrapewatch.sqlite3")) as db:
        assert [bool(db.execute(query).fetchall()) for query in queries] == [True] * 4


def test_the_same_history_gives_the_same_bytes(moved):
    first = contents(moved.project.public)
    publish(moved.project)
    assert contents(moved.project.public) == first


def test_feed_entries_keep_their_ids(moved):
    before = entries(moved)
    assert "Kettle A: price went from £21.00 to £15.50 (−26%)" in before.values()
    moved.night(shop=[product("A")], other=[product("Z")])
    publish(moved.project)
    assert before.items() < entries(moved).items()
    assert (entries(moved, "shop"), entries(moved, "other")) == (entries(moved), {})


def test_scraped_text_stays_text(made):
    made.night(shop=[product("A")])
    problem = Problem(json.dumps({"sku": MARKUP}), "javascript:void(0)", "price", f"`{MARKUP}`")
    made.night([problem], shop=[product("A", name=MARKUP)], other=Failure("infra", MARKUP))
    publish(made.project)
    for path in ("index.html", "runs/2.html", "sources/other/index.html"):
        assert not page(made, path).css("main img, main script, a[href^=javascript]")
        assert "<img src=x>" in page(made, path).text()
    assert "<img src=x>]]>&amp;" in entries(made).popitem()[1]
    assert data(made, "shop.json")[0]["name"] == MARKUP


@pytest.mark.slow
def test_a_night_of_many_changes_swells_no_page(made):
    made.night(shop=[product(f"{n}", name="x" * 500) for n in range(1500)])
    made.night(shop=[product(f"{n}", f"{n + 11}", name="y" * 500) for n in range(1500)])
    front = publish(made.project)
    assets = [
        front.parent / node.attributes[name]
        for name in ("src", "href")
        for node in page(made).css(f"script[{name}], img[{name}], link[{name}]:not([rel=alternate])")
    ]
    assert sum(file.stat().st_size for file in [front, *assets]) < 150_000
    assert texts(page(made), "#rises .more") == ["1,492 more"]
    assert "shop: 2,950 more changes" in entries(made).values()
    assert len(list((front.parent / "sources" / "shop").iterdir())) == 5
    made.night(shop=Failure("infra", "refused"))
    publish(made.project)
    assert len((front.parent / "runs" / "2.csv").read_bytes().splitlines()) == 3001


def test_a_run_whose_changes_were_pruned_does_not_claim_that_nothing_moved(made):
    put(made.root / "scrapewatch.toml", "retention.snapshots = 1")
    for price in "123":
        made.night(shop=[product("A", price)])
    publish(made.project)
    assert texts(page(made, "runs/2.html"), "h1") == ["1 value changed."]


def test_a_source_name_may_need_quoting(made):
    made.night(**{"thé.1": [product("A")]})
    publish(made.project)
    assert page(made).css("a[href='data/th%C3%A9.1.csv']")


def test_a_project_adds_pages_and_overrides_templates_as_the_manual_says(moved):
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text("utf-8")
    put(moved.root / "templates" / "base.html", re.search(r"```jinja\n(.*?)```", manual, re.DOTALL)[1])
    put(moved.root / "site" / "mine.css", "h1 { color: teal }")
    put(moved.root / "site" / "about.md", "\ufeff# About us\n\nSee [the doors](how-it-works.md#two-doors).")
    publish(moved.project)
    assert "About us" in texts(page(moved), ".masthead nav a")
    assert page(moved, "about.html").css("a[href='how-it-works.html#two-doors']")
    assert page(moved, "runs/1.html").css("link[href='../mine.css']")
    assert texts(page(moved, "how-it-works.html"), "tbody th") == ["shop"]


def test_a_page_saved_as_utf_16_reads_like_any_other_file_of_the_project(moved):
    (moved.root / "site").mkdir(exist_ok=True)
    (moved.root / "site" / "about.md").write_bytes("# Über uns\r\n\r\nHallo.".encode("utf-16"))
    publish(moved.project)
    assert texts(page(moved, "about.html"), "h1") == ["Über uns"]


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("site/about.md", "[gone](gone.md)", "about.html: the link gone.html leads to no file"),
        ("site/index.md", "# Home", "the report has its own index.html"),
        ("templates/tests.html", "\n{% if %}", r"tests\.html: line 2"),
        ("templates/tests.html", "{{ misspelt }}", r"tests\.html: line 1: 'misspelt' is undefined"),
    ],
)
def test_a_mistake_is_named_and_leaves_yesterdays_site(moved, file, text, message):
    before = contents(moved.project.public)
    put(moved.root / file, text)
    with pytest.raises(SettingsError, match=message):
        publish(moved.project)
    assert contents(moved.project.public) == before


JUNIT = """<testsuites><testsuite name="pytest">
<testcase classname="tests.unit.test_a" name="test_one" time="0.5"/>
<testcase classname="tests.unit.test_a" name="test_two"><failure message="assert 1 == 2"/></testcase>
<testcase classname="tests.browser.test_b" name="test_three"/>
<testcase classname="tests.live.test_sources" name="test_shop"/>
</testsuite></testsuites>"""


def test_render_shows_the_test_results_that_it_is_given(moved):
    assert texts(page(moved, "tests.html"), "h1") == ["There are no test results."]
    put(moved.root / "junit.xml", JUNIT)
    with pytest.raises(SystemExit, match="0"):
        main(["render", "-C", str(moved.root), "--junit", str(moved.root / "junit.xml")])
    tests = page(moved, "tests.html")
    assert texts(tests, "h1") == ["1 of 3 tests failed; 1 live check passed."]
    assert texts(tests, "#layers tbody th") == ["browser", "unit"]
    assert "assert 1 == 2" in texts(tests, "#defect pre")[0]
    assert "1 test failed" in texts(page(moved), ".eyebrow a")


@pytest.mark.parametrize(("command", "status"), [("render", "3"), ("preview", "2")])
def test_before_the_first_run_the_commands_say_what_to_do(tmp_path, capsys, command, status):
    with pytest.raises(SystemExit, match=status):
        main([command, "-C", str(tmp_path)])
    assert "run `scrapewatch build` first" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
