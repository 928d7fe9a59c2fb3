"""Opening a source's pages without reading them: through its door, logged in, and as politely as ever."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace

from scrapewatch.assist.guess.result import Hints
from scrapewatch.crawl import Context
from scrapewatch.crawl.credentials import Credentials
from scrapewatch.crawl.visitor import Visitor
from scrapewatch.fetch import Session
from scrapewatch.model.errors import FailureError
from scrapewatch.model.web import Request, Response
from scrapewatch.paging import pager_of
from scrapewatch.project.data_files import read_data_file
from scrapewatch.sources.source import Source

_SECONDS_FOR_SLOW_SCRIPTS = 4


@dataclass(frozen=True)
class Look:
    source: Source
    visitor: Visitor
    credentials: Credentials

    def first_page(self) -> Iterator[Response]:
        """As it loads and, for as long as the caller asks and a browser's scripts may be slow, a second later."""
        start = self.visitor.start_request(self.source.start_urls[0])
        yield self._masked(
            self.visitor.open(pager_of(self.source.pages)(start, self.source.pages).first(), None, {})
        )
        if self.source.door == "browser":
            for _ in range(_SECONDS_FOR_SLOW_SCRIPTS):
                yield self.scrolled("", far=False)

    def landing_page(self) -> Response:
        """By HTTP, wherever the redirects lead, as those of a short link do."""
        start = self.visitor.start_request(self.source.start_urls[0])
        session = self.visitor.session
        page = Session(session.hosts, replace(session.policy, hosts=None)).fetch(start)
        # The bytes stay as they came, for formats that are not text, unless they hold a secret.
        masked = self._masked(page)
        if masked.text != page.text:
            return replace(masked, headers={**page.headers, **masked.headers})
        return replace(page, url=masked.url)

    def page(self, url: str) -> Response:
        return self._masked(self.visitor.open(Request(url), None, {}))

    def scrolled(self, rows: str, far: bool) -> Response:
        return self._masked(self.visitor.tab.scroll(rows, far, patience=1))

    def _masked(self, page: Response) -> Response:
        return Response.of_html(self.credentials.safe(page.url), self.credentials.mask(page.text))


@dataclass(frozen=True)
class Landing:
    """What `add` found at the user's address."""

    url: str
    """As the source's file is to give it."""
    page: Response
    hints: Hints
    context: Context
    again: Response | None = None
    """A second load of the page, if that gave other rows than the first."""

    def fetch(self, url: str) -> Response:
        """Another page, by HTTP. Raises FailureError where it is missing, or robots.txt forbids it."""
        return land(url, self.hints, self.context).page


def probe_for(url: str) -> Source:
    """A source that has an address and reads nothing."""
    if "://" not in url:
        return Source.model_construct(name="add", file="", data_file=url)
    return Source.model_construct(name="add", file="", url=url)


def land(url: str, hints: Hints, context: Context) -> Landing:
    probe = probe_for(url)
    if probe.data_file:
        return Landing(url, read_data_file(context.project.root, url, probe.max_megabytes), hints, context)
    with looking_at(probe, context) as look:
        page = look.landing_page()
        return Landing(
            url if look.visitor.session.policy.is_own(page.url) else page.url, page, hints, context
        )


@contextmanager
def looking_at(source: Source, context: Context) -> Iterator[Look]:
    credentials = Credentials(context.project.environ)
    try:
        with ExitStack() as stack:
            yield Look(source, Visitor(source, context, credentials, stack), credentials)
    except FailureError as error:
        raise type(error)(credentials.safe(str(error)), status=error.status) from None
