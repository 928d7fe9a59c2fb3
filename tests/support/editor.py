"""The editor of a scratch project, and a user's hands on it in Chromium."""

import threading
import tomllib
from contextlib import contextmanager
from datetime import timedelta

from playwright.sync_api import expect
from support.projects import FIRST_NIGHT

from scrapewatch.editor.server import EditorServer

_IS_SHOWN = """() => {
    const { src, contentDocument: page } = document.getElementById("frame");
    return page.URL === src && page.body?.hasAttribute("scrapewatch-ready");
}"""


@contextmanager
def serving_editor(scratch):
    """Its day is that of the project's next night."""
    server = EditorServer(
        scratch.root, 0, lambda: FIRST_NIGHT + timedelta(days=scratch.nights), scratch.environ
    )
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        yield server.editor
    finally:
        server.stop()
        thread.join()


class User:
    def __init__(self, page, editor, scratch):
        self.page, self.editor, self.scratch = page, editor, scratch
        self.site = page.frame_locator("#frame")
        self.errors = []
        page.set_default_timeout(60_000)
        expect.set_options(timeout=30_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        self.go()

    def go(self, path=""):
        self.page.goto(self.editor.address.url + path, wait_until="domcontentloaded")

    def add(self, url):
        self.go()
        self.page.get_by_label("What would you like to watch?").fill(url)
        self.press("Look at it")
        self.page.wait_for_selector("#sketch, .mistake")

    def press(self, name, within=None):
        (within or self.page).get_by_role("button", name=name, exact=True).click()
        self.wait()

    def wait(self):
        self.page.wait_for_function("() => !document.querySelector('[aria-busy]')")
        self.page.wait_for_load_state("domcontentloaded")

    def point(self, selector, meaning=None, nth=0):
        """Clicks something on the watched page, and then what it is in the menu."""
        self.page.wait_for_function(_IS_SHOWN)
        self.site.locator(selector).nth(nth).click()
        if meaning:
            self.press(meaning, self.page.locator("#menu"))
        self.wait()

    def column(self, name):
        names = [each.split()[0] for each in self.page.locator("#result thead th").all_inner_texts()]
        return self.page.locator(f"#result tbody td:nth-child({names.index(name) + 1})").all_inner_texts()

    def save(self, name):
        self.page.get_by_label("Name", exact=True).fill(name)
        self.page.get_by_role("button", name="Save", exact=True).click()
        self.page.wait_for_url(f"**/sources/{name}")

    def run(self, button="Run all"):
        """A day passes with each run."""
        self.press(button)
        self.page.get_by_role("heading", name="The last run").wait_for(timeout=120_000)
        self.scratch.nights += 1

    def text_of(self, name):
        return (self.scratch.root / f"scrapers/{name}.toml").read_text("utf-8")

    def settings_of(self, name):
        return tomllib.loads(self.text_of(name))
