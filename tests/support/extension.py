"""Chromium with the extension loaded, and a user's ways with it."""

import json
from contextlib import contextmanager

PATIENCE = 90_000
_ONLY_LOOPBACK = "--host-resolver-rules=MAP *.localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium_with(extension, browser_type, executable, profile):
    arguments = [f"--disable-extensions-except={extension}", f"--load-extension={extension}", _ONLY_LOOPBACK]
    with browser_type.launch_persistent_context(
        profile, executable_path=executable, args=arguments
    ) as context:
        context.set_default_timeout(PATIENCE)
        yield Shopper(context)


class Shopper:
    def __init__(self, context):
        self.context = context
        self.sent = []
        """Every request that the extension has made to a server."""
        self.errors = []
        context.on("request", self._note)
        context.on("weberror", lambda error: self.errors.append(error.error))
        self.worker = next(iter(context.service_workers), None) or context.wait_for_event("serviceworker")
        self.id = self.worker.url.split("/")[2]

    def _note(self, request):
        if request.service_worker and request.url.startswith("http"):
            self.sent.append(request)

    def until(self, check):
        """Playwright delivers events only while it is being asked something."""
        for _ in range(PATIENCE // 50):
            if answer := check():
                return answer
            self.context.pages[0].wait_for_timeout(50)
        raise AssertionError("it never happened")

    def open(self, url):
        page = self.context.new_page()
        page.goto(url)
        return page

    def reports(self, about):
        """The requests that report a price at that URL, or at one of its variants."""
        sent = [each for each in self.sent if each.url.endswith("/v1/observations")]
        return [each for each in sent if each.post_data_json["listing_url"].partition("?")[0] == about]

    def menu(self, over=None):
        """The toolbar's menu, as a tab. A test cannot press the toolbar, so it names the tab underneath."""
        page = self.context.new_page()
        if over:
            over.bring_to_front()
            tab = self.worker.evaluate("chrome.tabs.query({active: true}).then(([tab]) => tab.id)")
            tabs = json.dumps([{"id": tab, "url": over.url}])
            page.add_init_script(f"chrome.tabs.query = async () => {tabs}")
            page.bring_to_front()
        page.goto(f"chrome-extension://{self.id}/popup/popup.html")
        return page

    def allow(self, page):
        """Nor can it answer the browser's prompt, so it gives that answer beforehand, in the settings."""
        host = f"http://{page.evaluate('location.hostname')}/*"
        with self.menu(over=page) as menu:
            button = menu.get_by_role("button", name="Allow on this store")
            button.wait_for()
            with self.open("chrome://extensions") as settings:
                settings.evaluate(
                    "([id, host]) => chrome.developerPrivate.addHostPermission(id, host)", [self.id, host]
                )
            button.click()
            menu.get_by_role("button", name=f"Remove {host[7:-2]}").wait_for()
        self.until(lambda: self.worker.evaluate("chrome.scripting.getRegisteredContentScripts()"))
        page.bring_to_front()


def panel_in(page, text="Last checked"):
    """The panel, once it shows that text. Its shadow root is closed to pages, but not to the debugger."""
    debugger = page.context.new_cdp_session(page)
    for _ in range(PATIENCE // 100):
        found = debugger.send(
            "Runtime.evaluate", {"expression": "document.querySelector('scrapewatch-panel')"}
        )
        if host := found["result"].get("objectId"):
            [root] = debugger.send("DOM.describeNode", {"objectId": host, "pierce": True})["node"][
                "shadowRoots"
            ]
            handle = debugger.send("DOM.resolveNode", {"backendNodeId": root["backendNodeId"]})["object"]
            keep = "function () { window.panelUnderTest = this.firstChild }"
            debugger.send(
                "Runtime.callFunctionOn", {"objectId": handle["objectId"], "functionDeclaration": keep}
            )
            panel = page.evaluate_handle("panelUnderTest").as_element()
            if text in panel.text_content():
                debugger.detach()
                return panel
        page.wait_for_timeout(100)
    raise AssertionError(f"no panel showed {text!r}")
