"""`scrapewatch.testing` in a user's project, run by a real pytest and read back as triage reads it."""

import os
import subprocess
import sys

from support import designs
from support.designs import GOODS, serve
from support.terminal import run_command

from scrapewatch.triage import findings_in, parse_junit

LISTING = """
url  = "{url}"
rows = "li.product"
key  = ["sku"]
retries = 0
fields.sku   = "@data-sku"
fields.url   = {{ select = "h2 a", type = "url" }}
fields.price = {{ select = ".price", type = "price" }}
pages.next   = "a.next"
"""
PYTHON = """
SETTINGS = {{"url": "{url}"}}

def parse(page):
    yield page.follow(page.soup.select_one("li.product a")["href"], product)

def product(page):
    yield {{"name": page.soup.h1.text}}
"""


def run_pytest(scratch, *options, **environ):
    scratch.write("pytest.ini", "[pytest]\nmarkers = live")
    scratch.write("test_sources.py", "from scrapewatch.testing import *")
    subprocess.run(
        [sys.executable, "-m", "pytest", "--junitxml=junit.xml", *options],
        cwd=scratch.root,
        env=os.environ | environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        check=False,
    )
    cases = parse_junit((scratch.root / "junit.xml").read_bytes(), "junit.xml")
    return {case.test.partition("[")[2].rstrip("]"): case for case in cases}


def test_each_field_of_each_fixture_is_a_test_that_names_it(site, scratch, capsys):
    serve(site, designs.cards)
    site.routes |= {good.link: designs.product_page(good) for good in GOODS}
    listing = LISTING.format(url=site.url) + 'detail = { link = "url", fields = { ean = ".ean" } }'
    scratch.source(listing)
    scratch.source(f'url = "{site.url}{GOODS[0].link}"\nformat = "product"', "one")
    scratch.write("scrapers/coded.py", PYTHON.format(url=site.url))
    run_command(scratch, capsys, "try", "--save", "--now", "2026-03-04")
    scratch.source(listing.replace('".price"', '".cost"'))
    scratch.write("fixtures/one/damaged/rows.json", "{")
    site.asked.clear()

    cases = run_pytest(scratch, "-m", "not live")
    assert {name: str(case.raised[0]) for name, case in cases.items() if case.outcome != "passed"} == {
        "shop-2026-03-04-price": "AssertionError: fixtures/shop/2026-03-04: "
        "`price` in row 1 of page-1.html is null, not 14.95 (and 17 more)",
        "one-damaged-(rows)": "SettingsError: fixtures/one/damaged/rows.json: Input data was truncated",
    }
    subjects = ("shop-%s-(rows)", "shop-%s-(next)", "shop-%s-ean", "one-%s-price", "coded-%s-name")
    assert {subject % "2026-03-04" for subject in subjects} <= cases.keys()
    assert not site.asked


def test_live_checks_read_one_page_and_carry_their_class(site, scratch, capsys, tmp_path):
    serve(site, designs.cards)
    page = site.routes["/"]
    today = {"well": page, "moved": page.replace('"price"', '"cost"'), "empty": page.replace("product", "x")}
    today |= {"away": 503, "slow": 504}
    for name in today:
        site.routes[f"/{name}"] = page
        scratch.source(LISTING.format(url=f"{site.url}/{name}"), name)
    run_command(scratch, capsys, "try", "--save")
    scratch.source(LISTING.format(url="http://demo-store.localhost/"), "demo")
    site.routes |= {f"/{name}": answer for name, answer in today.items()}
    site.asked.clear()

    cases = run_pytest(scratch, SCRAPEWATCH_SAVE_PAGES=str(tmp_path / "saved"))
    classes = {each.test: each.failure_class for each in findings_in(list(cases.values()))}
    assert {
        name: (classes.get(case.test), case.properties.get("rows"), case.properties.get("fields"))
        for name, case in cases.items()
        if case.layer == "live"
    } == {
        "well": (None, "9", ""),
        "moved": ("drift", "9", "price"),
        "empty": ("drift", "0", ""),
        "away": ("infra", None, None),
        "slow": ("timeout", None, None),
    }
    assert "/?page=2" not in site.targets
    assert sorted(file.parts[-3] for file in tmp_path.glob("saved/*/*/page-1.html")) == [
        "empty",
        "moved",
        "well",
    ]
