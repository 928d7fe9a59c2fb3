"""The browser door: pages as Chromium renders them."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from playwright.sync_api import Browser, Page, Playwright, sync_playwright
from playwright.sync_api import Error as BrowserError

from scrapewatch.fetch.browser import timers
from scrapewatch.fetch.browser.recording import VIEWPORT, recorded, save_screenshot
from scrapewatch.fetch.browser.relay import Relay
from scrapewatch.fetch.browser.tab import Tab, first_line
from scrapewatch.fetch.installed import installed_browsers
from scrapewatch.fetch.session import Session
from scrapewatch.model.errors import FailureError, InfraError

_AT_ONCE = threading.BoundedSemaphore(4)
_SECONDS_TO_LOOK_AT_A_FAILURE = 30
# Whatever the relay does not answer (WebSockets, WebRTC, prefetch, the browser's own calls) goes nowhere.
_NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


@dataclass(frozen=True)
class BrowserOptions:
    executable: str | None
    is_blocked: Callable[[str], bool]
    warn: Callable[[str], None]
    recording: Path | None = None
    """The folder for a trace and a video."""
    screenshot: Path | None = None
    """The folder for a picture of the page, should the source fail."""
    is_shown: bool = False


@contextmanager
def open_tab(session: Session, options: BrowserOptions) -> Iterator[Tab]:
    """Playwright ties a browser to the thread that started it, so each source has its own."""
    with _AT_ONCE, sync_playwright() as playwright, ExitStack() as stack:
        browser = _launch(playwright, options)
        stack.callback(browser.close)
        relay = Relay(session, options.is_blocked, bool(options.recording), options.is_shown)
        relay.attach(browser.new_browser_cdp_session())
        context = browser.new_context(
            user_agent=session.hosts.user_agent,
            viewport=VIEWPORT,
            service_workers="block",
            accept_downloads=False,
        )
        context.set_default_timeout(session.policy.timeout * 1000)
        context.add_init_script(timers.TRACK)
        page = context.new_page()
        relay.main_frame = context.new_cdp_session(page).send("Page.getFrameTree")["frameTree"]["frame"]["id"]
        if options.recording:
            stack.enter_context(recorded(page, options.recording, relay.tokens, options.warn))
        try:
            yield Tab(page, relay, session)
        except FailureError:
            _show_failure(page, options)
            raise


def _show_failure(page: Page, options: BrowserOptions) -> None:
    if options.screenshot and page.url.startswith("http"):
        save_screenshot(page, options.screenshot)
    if options.is_shown:
        with suppress(BrowserError):
            page.wait_for_event("close", timeout=_SECONDS_TO_LOOK_AT_A_FAILURE * 1000)


def _launch(playwright: Playwright, options: BrowserOptions) -> Browser:
    """In the sandbox, if any browser here can have one. On Ubuntu, Chrome can and Chromium cannot."""
    paths = _browsers(playwright, options.executable)
    launch = partial(playwright.chromium.launch, args=_NO_NETWORK, headless=not options.is_shown)
    for path in () if _is_root() else paths:
        # Containers and some distributions forbid the namespaces that the sandbox needs.
        with suppress(BrowserError):
            return launch(executable_path=path, chromium_sandbox=True)
    reason = "cannot run as root" if _is_root() else "would not start on this machine"
    if _requires_sandbox():
        raise InfraError(
            f"the browser was not started, since its sandbox {reason}",
            "use Google Chrome as an ordinary user or, where no secret is at stake, set SCRAPEWATCH_SANDBOX=optional",
        )
    try:
        browser = launch(executable_path=paths[0], chromium_sandbox=False)
    except BrowserError as error:
        raise InfraError(
            f"the browser did not start ({first_line(error)})", "install Chromium, Chrome or Edge"
        ) from None
    options.warn(f"Chromium ran sites' scripts without its sandbox, which {reason}")
    return browser


def _browsers(playwright: Playwright, named: str | None) -> list[str | None]:
    """The paths to try. None stands for the browser that Playwright has downloaded."""
    if named and (path := shutil.which(named)):
        return [path]
    paths: list[str | None] = [] if named else [*installed_browsers()]
    if not named and Path(playwright.chromium.executable_path).exists():
        paths.append(None)
    if not paths:
        raise InfraError(
            f"no browser was found{f' at {named}' if named else ''}",
            "install Chromium, Chrome or Edge, run `playwright install chromium`, "
            "or name one in `browser` or SCRAPEWATCH_BROWSER",
        )
    return paths


def _requires_sandbox() -> bool:
    """A job on GitHub holds the project's secrets, and its runners have a browser that can be sandboxed."""
    if said := os.environ.get("SCRAPEWATCH_SANDBOX"):
        return said.lower() != "optional"
    return bool(os.environ.get("GITHUB_ACTIONS")) and not _is_root()


def _is_root() -> bool:
    return hasattr(os, "geteuid") and os.geteuid() == 0
