"""The report leads to where each thing is done."""

import pytest
from selectolax.lexbor import LexborHTMLParser
from support.owner import SOURCE
from support.site import html

from scrapewatch.project.workflow import WORKFLOW
from scrapewatch.report import publish

REPOSITORY = "https://git.example/larkspur/prices"
ON_GITHUB = {
    "GITHUB_ACTIONS": "true",
    "GITHUB_SERVER_URL": "https://git.example",
    "GITHUB_REPOSITORY": "larkspur/prices",
    "GITHUB_REF_NAME": "trunk",
    "GITHUB_WORKFLOW_REF": "larkspur/prices/.github/workflows/watch.yml@refs/heads/trunk",
}


@pytest.fixture
def held(scratch, site):
    scratch.source(SOURCE.format(url=site.url) + "expect.min_rows = 10")
    for count in (20, 2):
        site.routes["/"] = html(
            "".join(f'<li id="{sku}"><b class="price">£5</b></li>' for sku in range(count))
        )
        check = scratch.night()
    assert check.status == "held"
    return scratch


def front_page(scratch):
    return LexborHTMLParser(publish(scratch.open()).read_text("utf-8"))


def test_on_github_it_links_to_the_workflow_and_the_file_and_gives_the_value(held):
    held.environ = ON_GITHUB
    page = front_page(held)
    buttons = {link.text(): link.attributes["href"] for link in page.css(".action a")}
    assert buttons.keys() >= {"Accept", "Run now", "Add a site"}
    assert set(buttons.values()) == {f"{REPOSITORY}/actions/workflows/watch.yml"}
    assert page.css_first(".trouble .copyable code").text() == "shop"
    assert page.css_first(f'.sources a[href="{REPOSITORY}/blob/trunk/scrapers/shop.toml"]')
    assert ("scrapewatch accept" in page.text(), "scrapewatch edit" in page.text()) == (False, False)


def test_it_offers_no_input_that_the_workflow_lacks(held):
    held.environ = ON_GITHUB | {"GITHUB_WORKFLOW_REF": ""}
    held.write(WORKFLOW, "${{ inputs.accept }} ${{ inputs.sources }}")
    page = front_page(held)
    assert {link.text() for link in page.css(".action .button")} == {"Accept", "Run now"}
    assert "This needs a newer workflow" in page.text()


def test_on_ones_own_computer_it_names_the_editor_and_the_command(held):
    page = front_page(held)
    assert {code.text() for code in page.css(".trouble .copyable code")} >= {
        "scrapewatch accept shop",
        "scrapewatch edit",
    }
    assert "Run workflow" not in page.text()
