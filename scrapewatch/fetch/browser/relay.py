"""The browser has no network of its own: each request that it makes is answered by the polite client."""

import base64
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

from playwright.sync_api import CDPSession
from playwright.sync_api import Error as BrowserError

from scrapewatch.fetch import statuses
from scrapewatch.fetch.robots import ForbiddenByRobotsError
from scrapewatch.fetch.session import Session, Verify
from scrapewatch.model.errors import FailureError
from scrapewatch.model.tokens import SESSION_COOKIE
from scrapewatch.model.urls import is_loopback
from scrapewatch.model.web import Request, Response

_NEEDED = {"Document", "Script", "Stylesheet", "XHR", "Fetch"}
_DECORATION = {"Image", "Font"}
_STATIC = {"Script", "Stylesheet", *_DECORATION}
_CARRIES_DATA = {"Document", "Script", "XHR", "Fetch"}
_MAX_CACHED_BYTES = 50_000_000
# We hand over a whole, decompressed body, and a page's hints must not start requests ahead of need.
_DROPPED_HEADERS = {"content-encoding", "content-length", "transfer-encoding", "link", "speculation-rules"}


class Relay:
    def __init__(
        self, session: Session, is_blocked: Callable[[str], bool], recording: bool, is_shown: bool
    ) -> None:
        self._session = session
        self._recording = recording
        self._loads_decoration = recording or is_shown
        self._is_blocked = is_blocked
        self._cache: dict[str, Response] = {}
        self._cached_bytes = 0
        self._is_local = False
        self.main_frame = ""
        self.verify: Verify | None = None
        self.page_headers: Mapping[str, str] = {}
        self.tokens: set[str] = set()
        """For a recording: the session cookies that the site has set, which its pages may repeat."""
        self.requests = 0
        """Since the tab's latest action."""
        self.failure: FailureError | None = None
        """Since the page was opened, as is the one below."""
        self.refused: list[str] = []

    def attach(self, devtools: CDPSession) -> None:
        """`context.route` would miss the target of a redirect."""
        devtools.on("Fetch.requestPaused", lambda event: self._answer(devtools, event))
        devtools.send("Fetch.enable")

    def begin(self, url: str, verify: Verify | None) -> None:
        self._is_local, self.verify = is_loopback(url), verify
        self.requests, self.failure, self.refused = 0, None, []

    def _answer(self, devtools: CDPSession, event: dict[str, Any]) -> None:
        response = self._response_to(event)
        # The page may have dropped the request while we were fetching it.
        with suppress(BrowserError):
            if response:
                devtools.send(
                    "Fetch.fulfillRequest", {"requestId": event["requestId"], **self._reply(response)}
                )
            else:
                devtools.send(
                    "Fetch.failRequest", {"requestId": event["requestId"], "errorReason": "Aborted"}
                )

    def _response_to(self, event: dict[str, Any]) -> Response | None:
        request, kind = _request_of(event["request"]), _kind_of(event)
        is_page = kind == "Document" and event["frameId"] == self.main_frame
        if self.failure or not (is_page or self._is_wanted(request.url, kind)):
            return None
        self.requests += 1
        is_essential = is_page or (kind in _CARRIES_DATA and self._session.policy.is_own(request.url))
        try:
            return self._page(request) if is_page else self._resource(request, kind, is_essential)
        except FailureError as error:
            if is_page or (is_essential and not isinstance(error, ForbiddenByRobotsError)):
                self.failure = error
            self.refused.append(str(error))
            return None

    def _is_wanted(self, url: str, kind: str) -> bool:
        policy = self._session.policy
        # A page on this machine stays on it, and a page on the internet cannot reach into it.
        is_reachable = policy.is_own(url) or (
            is_loopback(url) == self._is_local and (kind != "Document" or policy.is_same_site(url))
        )
        is_useful = kind in _NEEDED or (self._loads_decoration and kind in _DECORATION)
        return is_reachable and is_useful and not self._is_blocked(url)

    def _page(self, request: Request) -> Response:
        response = self._session.page(request, self.verify, retry=request.method == "GET")
        self.page_headers = response.headers
        if response.status >= 400:
            # The browser still gets the page, so that a screenshot shows what the site said.
            self.failure = statuses.failure_for(response, self._session.clock.now())
        return response

    def _resource(self, request: Request, kind: str, is_essential: bool) -> Response:
        if cached := self._cache.get(request.url):
            return cached
        response = self._session.resource(request)
        if is_essential and (statuses.may_pass(response.status) or response.status == 403):
            failure = statuses.failure_for(response, self._session.clock.now())
            raise type(failure)(
                failure.cause, f"{failure.advice}; if the page does not need it, add it to `block`"
            )
        if kind in _STATIC and _may_be_reused(response) and self._cached_bytes < _MAX_CACHED_BYTES:
            self._cache[request.url] = response
            self._cached_bytes += len(response.body)
        return response

    def _reply(self, response: Response) -> dict[str, Any]:
        # A trace holds every header that the browser sees. The session's own jar still gets the cookies.
        dropped = _DROPPED_HEADERS | {"set-cookie"} if self._recording else _DROPPED_HEADERS
        if self._recording and "set-cookie" in response.headers:
            self.tokens |= {
                each.value or "" for each in self._session.cookies if SESSION_COOKIE.search(each.name)
            }
        headers = [
            {"name": name, "value": line}
            for name, value in response.headers.items()
            if name not in dropped
            for line in value.split("\n")
        ]
        return {
            "responseCode": response.status,
            "responsePhrase": "Relayed",
            "responseHeaders": headers,
            "body": base64.b64encode(response.body).decode(),
        }


def _kind_of(event: dict[str, Any]) -> str:
    """Chromium files a worker's script under "Other", together with the tab's icon."""
    kind, accept = event["resourceType"], event["request"]["headers"].get("Accept", "")
    return "Script" if kind == "Other" and not accept.startswith("image/") else str(kind)


def _request_of(paused: dict[str, Any]) -> Request:
    body = b"".join(base64.b64decode(part.get("bytes", "")) for part in paused.get("postDataEntries", []))
    return Request(paused["url"], paused["method"], body or None, paused["headers"])


def _may_be_reused(response: Response) -> bool:
    control = response.headers.get("cache-control", "")
    return response.status in (200, 404) and "no-store" not in control and "no-cache" not in control
