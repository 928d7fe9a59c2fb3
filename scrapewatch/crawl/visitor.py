"""A source's way to its pages: through its door, logged in, and sure that each page is whole."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from scrapewatch.crawl.context import Context
from scrapewatch.crawl.credentials import Credentials
from scrapewatch.fetch import RequestPolicy, Session
from scrapewatch.fetch.compression import MEGABYTE
from scrapewatch.fetch.transport import BrokenConnectionError
from scrapewatch.formats import format_of
from scrapewatch.formats.documents import has_match
from scrapewatch.formats.fields import search
from scrapewatch.formats.forms import find_form, links_to, submission
from scrapewatch.model.errors import InfraError
from scrapewatch.model.secrets import VARIABLE
from scrapewatch.model.urls import host_of, origin_of, path_of
from scrapewatch.model.web import Request, Response
from scrapewatch.paging import pager_of
from scrapewatch.paging.requests import start_request, with_values
from scrapewatch.project.data_files import read_data_file
from scrapewatch.sources.source import Login, Source
from scrapewatch.sources.steps import first_step_due

if TYPE_CHECKING:
    from scrapewatch.fetch.browser.tab import Tab

_LAPSED = (401, 403)


class Visitor:
    def __init__(self, source: Source, context: Context, credentials: Credentials, stack: ExitStack) -> None:
        self._source = source
        self._context = context
        self._credentials = credentials
        self._stack = stack
        self._logins = 0
        self._has_taken_steps = False
        self._login_url: str | None = None
        """Where a secret was typed. Empty if that was on the list's own page, to which other pages link anyway."""
        self._login_cookies: set[str] = set()
        self._usual_signs: set[str] | None = None
        self.hosts_that_close_pages: set[str] = set()
        self.session: Session = context.client.session(self._policy())

    def start_request(self, url: str) -> Request:
        request = start_request(self._credentials.fill_url(url), self._credentials.fill(self._source.body))
        return with_values(request, self._source.pages.sort)

    def open(self, request: Request, awaited: str | None, validators: Mapping[str, str]) -> Response:
        request = replace(request, headers={**request.headers, **validators})
        if not (login := self._source.login):
            return self._open_as_the_steps_left_it(request, awaited)
        if not self._logins:
            self._log_in(login)
        response = self._open_unless_lapsed(request, awaited, login)
        if not response and self._logins == 1:
            self._log_in(login)
            response = self._open_unless_lapsed(request, awaited, login)
        if not response:
            raise InfraError(f"{request.url} wants a login although we have logged in twice; check `[login]`")
        return response

    @cached_property
    def tab(self) -> "Tab":
        source, context = self._source, self._context
        # Playwright takes long to import, and most runs never need it.
        from scrapewatch.fetch.browser import BrowserOptions, open_tab  # noqa: PLC0415

        folder = context.recordings / source.name if context.recordings else None
        options = BrowserOptions(
            context.project.browser,
            is_blocked=lambda url: any(search(pattern, url) for pattern in source.block),
            warn=context.warnings.add,
            recording=folder if source.record else None,
            screenshot=None if source.has_secrets or source.publish_private else folder,
            is_shown=context.shows_browser,
        )
        return self._stack.enter_context(open_tab(self.session, options))

    def is_start(self, request: Request) -> bool:
        """Whether the source's file names this page, as opposed to a page that leads to it."""
        return not self._source.plan.finds_items or request.url in self._first_pages

    @cached_property
    def _first_pages(self) -> set[str]:
        pages = self._source.pages
        return {
            pager_of(pages)(self.start_request(url), pages).first().url for url in self._source.start_urls
        }

    def _policy(self) -> RequestPolicy:
        source, credentials = self._source, self._credentials
        starts = [credentials.fill_url(url) for url in source.start_urls]
        logins = [credentials.fill_url(source.login.url)] if source.login else []
        proxy = self._context.project.settings.proxy if source.proxy is None else source.proxy
        return RequestPolicy(
            delay=source.delay,
            timeout=source.timeout,
            retries=source.retries,
            max_bytes=round(source.max_megabytes * MEGABYTE),
            max_minutes=source.max_minutes,
            proxy=credentials.fill_proxy(proxy) if proxy else None,
            hosts=frozenset([*map(host_of, starts + logins), *source.hosts]),
            headers=dict.fromkeys(map(origin_of, starts), credentials.fill_headers(source.headers)),
        )

    def _open(self, request: Request, awaited: str | None) -> Response:
        source = self._source
        if request.url == source.data_file:
            response = read_data_file(self._context.project.root, request.url, source.max_megabytes)
            format_of(source).require_whole(source, response, False)
        elif source.steps and self.is_start(request):
            response = self._open_with_steps(request, awaited)
        else:
            response = self._open_plainly(request, awaited)
        return response.assuming(source.encoding)

    def _open_plainly(self, request: Request, awaited: str | None) -> Response:
        self._credentials.learn_from_url(request.url, self._source.pages.next_param)
        try:
            if self._source.door == "browser":
                return self.tab.open(request.url, awaited, self._require_whole)
            return self.session.fetch(request, self._require_whole)
        finally:
            self._credentials.learn_from_cookies(list(self.session.cookies))

    def _open_with_steps(self, request: Request, awaited: str | None) -> Response:
        steps, tab, credentials = self._source.steps, self.tab, self._credentials
        # A variable that is not set is better named before the first request than halfway through a login.
        credentials.fill([step.value for step in steps])
        signs = [awaited, *(step.selector for step in steps)]
        form = self._open_plainly(request, ", ".join(filter(None, signs)) if self._has_taken_steps else None)
        earlier = self._cookies()
        try:
            tab.take(
                steps, credentials.fill, first_step_due(steps, tab.shows) if self._has_taken_steps else 0
            )
        finally:
            credentials.learn_from_cookies(list(self.session.cookies), after_login=self._source.has_secrets)
        if not self._has_taken_steps and any(VARIABLE.search(step.value or "") for step in steps):
            self._note_login("" if path_of(form.url) == path_of(request.url) else form.url, earlier)
        self._has_taken_steps = True
        page = tab.wait(0, awaited)
        # A login or a store picker often ends on the account's page or the front page.
        if path_of(page.url) != path_of(request.url) and not (awaited and has_match(page, awaited)):
            return self._open_plainly(request, awaited)
        return page

    def _require_whole(self, response: Response) -> None:
        source, host = self._source, host_of(response.url)
        try:
            format_of(source).require_whole(source, response, host in self.hosts_that_close_pages)
        except InfraError as error:
            raise BrokenConnectionError(error.cause, error.advice) from None
        if format_of(source).is_closed(source, response):
            self.hosts_that_close_pages.add(host)

    def _open_as_the_steps_left_it(self, request: Request, awaited: str | None) -> Response:
        """Steps that log in cannot be taken again in the middle of a list, so a session that ends fails the run."""
        response = self._open(request, awaited)
        if self._login_url is not None and self._is_for_guests(response):
            raise InfraError(
                f"{request.url} is as a guest sees it, so the session has ended", "try again later"
            )
        return response

    def _open_unless_lapsed(self, request: Request, awaited: str | None, login: Login) -> Response | None:
        try:
            response = self._open(request, awaited and f"{awaited}, input[type=password]")
        except InfraError as error:
            if error.status in _LAPSED:
                return None
            raise
        was_sent_to_login = (
            urlsplit(response.url).path == urlsplit(login.url).path != urlsplit(request.url).path
        )
        is_lapsed = was_sent_to_login or find_form(response, login.form) or self._is_for_guests(response)
        return None if is_lapsed else response

    def _is_for_guests(self, response: Response) -> bool:
        """A lapsed session can get the same page, with other prices. The first page after a login sets the norm."""
        has_cookies = bool(self._login_cookies & {cookie.name for cookie in self.session.cookies})
        signs = {
            "links to the login": links_to(response, self._login_url or ""),
            "took its cookies back": not has_cookies,
        }
        found = {sign for sign, is_there in signs.items() if is_there}
        if self._usual_signs is None:
            self._usual_signs = found
        return not found <= self._usual_signs

    def _log_in(self, login: Login) -> None:
        self._logins += 1
        form = self._credentials.fill(login.form)
        page = self._open_plainly(Request(self._credentials.fill_url(login.url)), "input[type=password]")
        earlier = self._cookies()
        if self._source.door == "browser":
            answer = self.tab.submit(form)
        else:
            answer = self.session.submit(submission(page, form))
        self._credentials.learn_from_cookies(list(self.session.cookies), after_login=True)
        self._note_login(login.url, earlier)
        if find_form(answer, form):
            raise InfraError(f"{login.url} did not accept the login; check the variables in `login.form`")

    def _cookies(self) -> set[tuple[str, str | None]]:
        return {(cookie.name, cookie.value) for cookie in self.session.cookies}

    def _note_login(self, url: str, cookies_before: set[tuple[str, str | None]]) -> None:
        self._login_url, self._usual_signs = url, None
        self._login_cookies = {name for name, _ in self._cookies() - cookies_before}
