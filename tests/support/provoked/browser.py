"""Failures of Playwright, which has one TimeoutError for a silent site and for a changed one."""

import pytest
from playwright.sync_api import expect

from scrapewatch.fetch.installed import installed_browser

drift, timeout, infra, defect = map(pytest.mark.expected, ["drift", "timeout", "infra", "defect"])
BRIEFLY = 300


@pytest.fixture(scope="session")
def browser_type_launch_args():
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    return {"executable_path": installed_browser(), "args": [rules]}


@pytest.fixture(scope="module")
def page(browser):
    return browser.new_page()


@pytest.fixture(scope="module")
def shared(browser, site):
    page = browser.new_page()
    page.goto(site)
    page.wait_for_selector("h1")
    return page


@pytest.fixture(scope="module")
def leaving(page, site):
    """A page that has followed a link to one that never comes."""
    page.goto(site)
    with page.expect_request("**/hang"):
        page.evaluate("setTimeout(() => document.querySelector('a').click())")
    return page


@timeout
def test_link(leaving):
    leaving.wait_for_selector("li.product", timeout=BRIEFLY)


@timeout
def test_expected_after_link(leaving):
    expect(leaving.locator("li.product")).to_be_visible(timeout=BRIEFLY)


@timeout
def test_selector(page, site):
    page.goto(f"{site}/hang", timeout=BRIEFLY)


@timeout
def test_no_rows(shared):
    shared.wait_for_url("**/elsewhere", timeout=BRIEFLY)


@infra
def test_timeout_refused(page, closed_port):
    page.goto(closed_port)


@infra
def test_timeout_name(browser):
    browser.new_page().goto("http://timeout.invalid/")


@infra
def test_timeout_api(page, closed_port):
    page.request.get(closed_port)


@infra
def test_timeout_launch(playwright, tmp_path):
    playwright.chromium.launch(executable_path=tmp_path / "none")


@drift
@pytest.mark.parametrize("selector", ["li.product", "text=navigating to Page.goto"])
class TestNavigationTimeout:
    def test_wait(self, shared, selector):
        shared.wait_for_selector(selector, timeout=BRIEFLY)

    def test_click(self, shared, selector):
        shared.locator(selector).click(timeout=BRIEFLY)


@drift
def test_refused_role(shared):
    shared.get_by_role("button").inner_text(timeout=BRIEFLY)


@drift
def test_refused_visible(shared):
    expect(shared.locator("li.product"), "the list").to_be_visible(timeout=1000)


@drift
def test_refused_count(shared):
    expect(shared.locator("li.product")).to_have_count(20, timeout=1000)


@drift
def test_refused_counted(shared):
    assert shared.locator("li.product").count() == 20


@drift
def test_refused_evaluated(shared):
    shared.eval_on_selector("li.product", "row => row.id")


@drift
def test_refused_strict(shared):
    shared.locator(".price").inner_text()


@defect
def test_text(shared):
    expect(shared.locator("h1")).to_have_text("Kettles", timeout=1000)


@defect
def test_script(shared):
    shared.evaluate("timeout.refused")
