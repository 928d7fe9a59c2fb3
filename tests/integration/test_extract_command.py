import gzip
import json

import pytest
from click.testing import CliRunner
from support.product_pages import BUY, URL, json_ld, offer, page, product

from scrapewatch.cli.commands.extract import extract
from scrapewatch.model.errors import SettingsError

KETTLE = page('<p class="price">1 299 руб.</p>', '<meta charset="windows-1251">', name="Чайник", lang="ru")


def run(scratch, *args):
    return (
        CliRunner().invoke(extract, ["-C", str(scratch.root), *map(str, args)], catch_exceptions=False).stdout
    )


def test_json_has_every_value_with_its_exact_digits_and_null_where_unknown(scratch):
    scratch.write("kettle.html", page("<p>$51.70</p>"))
    done = scratch.cli(
        "extract", scratch.root / "kettle.html", "--url", "https://shop.example.ca/k", "--json"
    )
    known = {"name": "Copper Kettle", "price": "51.70", "currency": "CAD"}
    unknown = dict.fromkeys(["in_stock", "sku", "gtin", "brand", "model"])
    assert done.returncode == 0
    assert json.loads(done.stdout, parse_float=str) == known | unknown | {
        "origins": dict.fromkeys(known, "visible")
    }


@pytest.mark.parametrize(
    ("name", "saved"),
    [
        ("declared.html", KETTLE.encode("cp1251")),
        ("saved-by-a-browser.html", KETTLE.encode()),
        ("saved-by-powershell.html", KETTLE.encode("utf-16")),
        ("packed.html.gz", gzip.compress(KETTLE.encode(), mtime=0)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_page_gives_the_same_however_it_was_saved(scratch, name, saved):
    (scratch.root / name).write_bytes(saved)
    assert run(scratch, scratch.root / name).split()[:9:3] == ["name", "price", "currency"]
    found = json.loads(run(scratch, scratch.root / name, "--json"))
    assert (found["name"], found["price"], found["currency"]) == ("Чайник", 1299, "RUB")


@pytest.mark.parametrize(
    ("name", "saved", "message"),
    [
        ("missing.html", None, "give a saved page, or a URL"),
        ("empty.html", b"", "not an HTML page"),
        ("photo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR<", "not an HTML page"),
        ("cut.html.gz", gzip.compress(b"<p>" * 99, mtime=0)[:20], "ended before"),
        ("bomb.html.gz", gzip.compress(b"<p>" * 7_000_000, 1, mtime=0), "larger than the limit"),
    ],
    ids=["missing", "empty", "binary", "cut", "huge"],
)
def test_what_is_no_page_is_refused_by_name(scratch, name, saved, message):
    if saved is not None:
        (scratch.root / name).write_bytes(saved)
    with pytest.raises(SettingsError, match=f"{name}: .*{message}"):
        run(scratch, scratch.root / name)


def test_a_url_is_fetched_politely_and_its_fragment_picks_the_variant(scratch, site):
    site.routes["/kettle"] = page(BUY, json_ld(product([offer(60, sku="KT-S"), offer(80, sku="KT-L")])))
    assert json.loads(run(scratch, f"{site.url}/kettle#sku=KT-L", "--json"))["price"] == 80
    assert site.targets == ["/robots.txt", "/kettle"]


@pytest.mark.parametrize(("path", "message"), [("/gone", "404"), ("/private", "robots.txt")])
def test_a_url_that_cannot_be_read_fails_with_its_cause(scratch, site, path, message):
    site.routes["/robots.txt"] = "User-agent: *\nDisallow: /private"
    done = scratch.cli("extract", site.url + path, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_the_projects_recipe_is_used(scratch):
    scratch.write("scrapewatch.toml", '[[shops]]\ndomain = "shop.example"\nprice = "#trade"')
    scratch.write("kettle.html", page('<p class="price">$60</p><p id="trade">$54</p>'))
    assert "price     54  (recipe)" in run(scratch, scratch.root / "kettle.html", "--url", URL)


def test_a_name_cannot_steer_the_terminal(scratch):
    scratch.write("kettle.html", page("<p>$60</p>", name="Copper \x1b]0;title\x07 Kettle"))
    assert "Copper ?]0;title? Kettle" in run(scratch, scratch.root / "kettle.html")
