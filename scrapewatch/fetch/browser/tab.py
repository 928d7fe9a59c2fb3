"""One tab: opening a page, acting on it, and waiting until it is at rest."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

from playwright.sync_api import Error as BrowserError
from playwright.sync_api import Frame, Locator, Page
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from scrapewatch.fetch.browser import timers
from scrapewatch.fetch.browser.relay import Relay
from scrapewatch.fetch.browser.snapshot import Snapshots
from scrapewatch.fetch.session import Session, Verify
from scrapewatch.formats.documents import has_match
from scrapewatch.model.errors import DriftError, InfraError, TimedOutError
from scrapewatch.model.web import Response
from scrapewatch.sources.steps import Step, text_in
from scrapewatch.sources.types import split_selector, xpath_in

MAX_REQUESTS_PER_PAGE = 500
_TICK = 0.05
_QUIET_TICKS = 4
_MOST_SKIPS = 3
_LONGEST_SILENCE = 10
_SCROLL = """([selector, far]) => {
    const bottom = row => row.getBoundingClientRect().bottom;
    const rows = [];
    const roots = CSS.supports(`selector(:not(${selector}))`) ? [document] : [];
    for (const root of roots) {
        rows.push(...root.querySelectorAll(selector));
        for (const element of root.querySelectorAll("*")) if (element.shadowRoot) roots.push(element.shadowRoot);
    }
    // Recycled rows are not in order in the document, so the last one is the lowest.
    const last = rows.reduce((lowest, row) => bottom(row) > bottom(lowest) ? row : lowest, rows[0]);
    last?.scrollIntoView({block: "center", behavior: "instant"});
    if (far) {
        // And back again, or a list that recycles its rows would skip those in between.
        const top = scrollY;
        scrollTo({top: document.documentElement.scrollHeight, behavior: "instant"});
        setTimeout(() => scrollTo({top, behavior: "instant"}), 400);
    }
    return true;
}"""
_IS_SWITCHED_OFF = """button => getComputedStyle(button).pointerEvents === "none"
    || [button, button.parentElement].some(
        each => each?.matches('[disabled], [aria-disabled=true], [class~=disabled], [class$="-disabled"]'))"""
_REPLACED = re.compile(r"context was destroyed|detached|find context|adopt element", re.IGNORECASE)
_CONTAINS = re.compile(r":lexbor-contains\((.*?)(?:\s+i)?\)")


class Tab:
    def __init__(self, page: Page, relay: Relay, session: Session) -> None:
        self._page = page
        self._relay = relay
        self._session = session
        self._timeout = session.policy.timeout
        self._patience = min(self._timeout, _LONGEST_SILENCE)
        self._snapshots = Snapshots(page.main_frame, session.policy.is_same_site, self._timeout)

    @property
    def refused(self) -> list[str]:
        """Why some of the current page's requests were not answered."""
        return self._relay.refused

    def open(self, url: str, awaited: str | None, verify: Verify | None = None) -> Response:
        """Returns the page as it stands even if `awaited` never comes: the caller knows what that means."""
        self._relay.begin(url, verify)
        with self._action(f"Open {url}"):
            if url.partition("#")[0] == self._page.url.partition("#")[0]:
                self._page.goto("about:blank")
            # The relay bounds each request; a time-out here would also count our polite pauses.
            self._page.goto(url, wait_until="commit", timeout=0)
            return self._final(awaited)

    def wait(self, seconds: float, awaited: str | None = None) -> Response:
        with self._action("Wait for the page"):
            self._pause(seconds)
            return self._final(awaited)

    def scroll(self, rows: str, far: bool, patience: float) -> Response:
        """To the last row, since the trigger may sit above a tall footer; or, if `far`, to the very end."""
        with self._action("Scroll to the end" if far else "Scroll to the last row"):
            for frame in self._snapshots.frames():
                self._snapshots.ask(frame, _SCROLL, [rows, far])
            self._pause(patience)
            return self._final()

    def shows(self, selector: str) -> bool:
        with self._action(f"Look for {selector}"):
            return self._find(selector) is not None

    def can_click(self, selector: str) -> bool:
        with self._action(f"Look for {selector}"):
            button = self._find(selector)
            return button is not None and not button.evaluate(_IS_SWITCHED_OFF)

    def click(self, selector: str) -> Response:
        with self._action(f"Click {selector}"):
            self._act(Step.model_construct(click=selector), "", f"the button `{selector}`")
            return self._final()

    def take(self, steps: Sequence[Step], fill: Callable[[str], str], start: int = 0) -> None:
        """From the step at `start`. `fill` puts the secrets into a value."""
        for number, step in enumerate(steps[start:], start + 1):
            name = f"step {number} ({step.described})"
            with self._action(name[0].upper() + name[1:]):
                self._act(step, fill(step.value or ""), name)
                self._settle()

    def submit(self, form: Mapping[str, str]) -> Response:
        with self._action("Log in"):
            inputs = {name: self._page.locator(f'[name="{name}"]').first for name in form}
            for name, field in inputs.items():
                if not field.count():
                    raise DriftError(f"{self._page.url} has no input named `{name}`", "check `login.form`")
                field.fill(form[name])
            field.press("Enter", no_wait_after=True)
            return self._settle()

    def _act(self, step: Step, value: str, name: str) -> None:
        if isinstance(step.wait, float):
            return self._pause(step.wait)
        if not (target := self._await(step)):
            if step.optional:
                return None
            raise DriftError(
                f"{name} finds nothing on {self._page.url}",
                "check its selector, or say `optional = true` if the site does not always show it",
            )
        limit = self._patience * 1000
        try:
            if step.fill:
                target.fill(value, timeout=limit)
            elif step.select:
                target.select_option(value, timeout=limit)
            elif step.click:
                target.click(timeout=limit, no_wait_after=True)
            elif step.press:
                target.press(value or step.press, timeout=limit, no_wait_after=True)
        except BrowserError as error:
            self._check_traffic()
            raise DriftError(f"{name} could not be used on {self._page.url}: {_why(step, error)}") from None
        return None

    def _await(self, step: Step) -> Locator | None:
        if not step.selector:
            focused = self._find(":focus")
            return focused or self._page.locator("html")
        seconds = self._timeout if step.wait else 1 if step.optional else self._patience
        for _ in range(round(seconds / _TICK) + 1):
            if found := self._find(step.selector):
                return found
            self._pause(_TICK)
        return None

    def _find(self, selector: str) -> Locator | None:
        """The first that is visible, in the page, its open shadow roots or its frames."""
        for frame in self._snapshots.frames():
            for locator in _locators(frame, selector):
                if (visible := locator.filter(visible=True)).count():
                    return visible.first
        return None

    def _pause(self, seconds: float) -> None:
        self._page.wait_for_timeout(min(seconds, self._session.seconds_left()) * 1000)
        self._check_traffic()

    def _final(self, awaited: str | None = None) -> Response:
        """The page as it will be in a few seconds. One that has no timer running costs no time."""
        page, left = self._settle(awaited), timers.LOOK_AHEAD
        for _ in range(_MOST_SKIPS):
            skipped = [left]  # Stands if a timer replaces the page.
            with _unless_navigating():
                skipped = [
                    self._snapshots.ask(frame, timers.SKIP, left) for frame in self._snapshots.frames()
                ]
            if any(skipped):
                page = self._settle(awaited)
            if not any(skipped) or (left := left - max(skipped)) <= 0:
                break
        return page

    def _settle(self, awaited: str | None = None) -> Response:
        """Time is counted in ticks, which leaves out our own pauses between the page's requests."""
        last, quiet, is_loaded = None, 0, False
        for _ in range(round(self._timeout / _TICK) + _QUIET_TICKS + 1):
            self._pause(_TICK)
            with _unless_navigating():
                is_loaded, size = self._snapshots.progress()
                state = (size, self._relay.requests)
                last, quiet = state, quiet + 1 if state == last else 0
                if is_loaded and quiet and quiet % _QUIET_TICKS == 0:
                    page = self._snapshot()
                    is_ready = quiet * _TICK >= self._patience or not awaited or has_match(page, awaited)
                    if is_ready and self._relay.requests == state[1]:
                        return page
        if not is_loaded:
            raise BrowserTimeoutError("the page kept loading")
        return self._snapshot()

    def _snapshot(self) -> Response:
        """With the headers that the page came with, which say how old it is."""
        page = Response.of_html(self._page.url, self._snapshots.html())
        self._check_traffic()
        return replace(page, headers={**self._relay.page_headers, **page.headers})

    def _check_traffic(self) -> None:
        if self._relay.failure:
            raise self._relay.failure
        if self._relay.requests > MAX_REQUESTS_PER_PAGE:
            raise DriftError(
                f"{self._page.url} made over {MAX_REQUESTS_PER_PAGE} requests",
                "add the needless ones to `block`",
            )

    @contextmanager
    def _action(self, name: str) -> Iterator[None]:
        """One line in a trace, and the place where Playwright's errors become ours."""
        self._relay.requests = 0
        try:
            self._page.context.tracing.group(name)
            yield
            self._page.context.tracing.group_end()
        except BrowserError as error:
            self._check_traffic()
            if isinstance(error, BrowserTimeoutError):
                raise TimedOutError(
                    f"{self._page.url} did not finish loading within {self._timeout:g} s", "raise `timeout`"
                ) from None
            raise InfraError(f"the browser failed on {self._page.url}: {first_line(error)}") from None


def _locators(frame: Frame, selector: str) -> list[Locator]:
    """The best first. A banner's prose often has its button's words too, and "Accept" is in "Do not accept"."""
    if expression := xpath_in(selector):
        return [frame.locator(f"xpath={expression.removesuffix('/@href')}")]
    if not (words := text_in(selector)):
        css = _CONTAINS.sub(r":has-text(\1)", split_selector(selector)[0])
        return [frame.locator(f"css={css}")]
    escaped = (re.escape(word).replace("/", r"\/") for word in words.split())
    whole = re.compile(r"^\s*" + r"\s+".join(escaped) + r"\s*$", re.IGNORECASE)
    return [
        frame.get_by_role("button", name=whole),
        frame.get_by_label(whole),
        frame.get_by_placeholder(whole),
        frame.get_by_text(whole),
        frame.get_by_role("button", name=words),
        frame.get_by_text(words),
    ]


@contextmanager
def _unless_navigating() -> Iterator[None]:
    """A page or frame may be replaced while we look at it."""
    try:
        yield
    except BrowserError as error:
        if not _REPLACED.search(error.message):
            raise


def _why(step: Step, error: BrowserError) -> str:
    if not isinstance(error, BrowserTimeoutError):
        return first_line(error).rpartition("Error: ")[2]
    return (
        "it has no such option" if step.select else "it is disabled, or something such as a banner covers it"
    )


def first_line(error: BrowserError) -> str:
    return error.message.strip().partition("\n")[0]
