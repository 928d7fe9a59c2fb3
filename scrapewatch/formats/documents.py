"""HTML and JSON behind one face: a document has nodes, and a selector finds nodes or values under one."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import urljoin

import msgspec
from jmespath.exceptions import JMESPathError
from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from scrapewatch.formats.digests import reads_only_rows, without_noise
from scrapewatch.formats.json_paths import searcher
from scrapewatch.formats.script_links import ScriptSign, script_sign
from scrapewatch.model.errors import DriftError
from scrapewatch.model.values import to_json_bytes
from scrapewatch.model.web import Response
from scrapewatch.model.wording import clipped
from scrapewatch.reading.page import is_advertisement
from scrapewatch.sources.types import check_css, split_selector, xpath_in
from scrapewatch.values.prices import price_text
from scrapewatch.values.text import visible_text

if TYPE_CHECKING:
    from scrapewatch.formats.xpath import HtmlPaths

MAX_HTML_DEPTH = 5000
BATCH_ROWS = 1000
LONG_FILE_BYTES = 1_000_000
_LONGEST_HEADING = 300
_FAILED_STATUS = re.compile(r"[45]\d\d|error|fail(ed|ure)?")
_TAG = re.compile(r"<(/?)([a-z][\w-]*)")
_OPEN_FRAME = re.compile(r"(<iframe\b[^<>]*>)(?=\s*</noscript>)")
_NEED_NO_END_TAG = frozenset(
    "area base br col dd dt embed hr img input li link meta option p source td th tr track wbr".split()  # noqa: SIM905
)
_DISPLAYED_ATTRIBUTES = ("title", "alt", "aria-label")
_split = cache(split_selector)
_xpath_in = cache(xpath_in)
Clue = tuple[str, str]
"""A column, and its decimal mark or the place of its dates' day."""


class Found(msgspec.Struct, gc=False):
    value: Any
    for_machines: bool
    """From JSON or an attribute, where `75.000` is 75 in every locale."""


class Batch(NamedTuple):
    """Some rows, of which only those that are not known need be looked at."""

    texts: Sequence[bytes | None]
    """For each, all that it is read from, or None if that cannot be said."""
    node: Callable[[int], Any]
    """The row at a place in `texts`, or None for a line that is no row."""


class Document(ABC):
    root: Any
    encoding = "utf-8"
    """Of the queries in its links."""
    skipped = 0
    """How many rows `rows` found and left out."""
    is_long = False
    """Whether its rows are too many to be held at once, and must be taken from `each_row`."""

    @abstractmethod
    def nodes(self, under: Any, selector: str) -> list[Any] | None:
        """None where even the list is missing, which only JSON can tell."""

    @abstractmethod
    def values(self, under: Any, selector: str, kind: str, many: bool) -> list[Found]: ...

    def rows(self, selector: str) -> list[Any] | None:
        return self.nodes(self.root, selector)

    def each_row(self, selector: str) -> Iterator[Any]:
        return iter(self.rows(selector) or ())

    def parts(self, selector: str) -> Iterator[list[Any]]:
        """The rows, as many at a time as can be held."""
        yield list(self.each_row(selector))

    def batches(self, selector: str, fields: tuple[str, ...] = ()) -> Iterator[Batch]:
        """The rows for a reading by the selectors in `fields`."""
        for nodes in filter(None, self.parts(selector)):
            texts = list(map(self.text_of, nodes)) if self.reads_only(nodes, fields) else [None] * len(nodes)
            yield Batch(texts, nodes.__getitem__)

    def text_of(self, row: Any) -> bytes | None:
        """All that a row is read from. With None, it is read in every run."""
        return None

    def reads_only(self, rows: Sequence[Any], selectors: tuple[str, ...]) -> bool:
        """Whether the selectors see nothing of the document but the rows' texts."""
        return True

    def context(self) -> object:
        """What else decides how its rows are read, such as a table's header."""
        return None

    def clues(self) -> set[Clue]:
        """What some of its rows have told about how to read the others."""
        return set()

    def assume(self, clues: Collection[Clue]) -> None:
        """The last run's clues, for where the rows that gave them are gone."""
        return

    def link(self, selector: str) -> list[Found]:
        return self.values(self.root, selector, "text", False)

    def leads_by_script(self, selector: str) -> ScriptSign:
        return ScriptSign.NONE

    def base_url(self, url: str) -> str:
        """What the links of the document at `url` are relative to."""
        return url

    def heading(self) -> str:
        return ""

    def is_advertisement(self, row: Any) -> bool:
        return False

    def reports_error(self) -> bool:
        """Whether the answer says that it failed, so that its lack of rows means nothing."""
        return False

    def language(self) -> str | None:
        """As the document declares it."""
        return None


def joined(base: str, link: str) -> str:
    try:
        return urljoin(base, link.strip())
    except ValueError:
        return link


class HtmlDocument(Document):
    root: LexborHTMLParser

    def __init__(self, response: Response) -> None:
        self.root = parse_html(response.text, response.url)
        self.encoding = response.encoding
        self._markup = response.text

    def nodes(self, under: LexborNode | LexborHTMLParser, selector: str) -> list[Any]:
        if _xpath_in(selector):
            return [each for each in self.find(under, selector) if isinstance(each, LexborNode)]
        if "," in selector:
            # A selector with a comma can return a node twice.
            return list({node.mem_id: node for node in under.css(selector)}.values())
        return under.css(selector) if selector else [under]

    def values(
        self, under: LexborNode | LexborHTMLParser, selector: str, kind: str, many: bool
    ) -> list[Found]:
        css, named, is_plain = _parts_of(selector)
        attribute = named or ("href" if kind == "url" else None)
        found = []
        for node in under.css(css) if is_plain else self.find(under, css or self._itself(under)):
            if not isinstance(node, LexborNode):
                found.append(Found(node, not isinstance(node, str) or _is_for_machines(selector)))
            elif attribute and attribute in (attributes := node.attrs):
                found.append(Found(attributes[attribute] or "", attribute not in _DISPLAYED_ATTRIBUTES))
            elif not named:
                found.append(Found(price_text(node) if kind == "price" else visible_text(node), False))
            if found and not many:
                break
        return found

    def text_of(self, row: LexborNode) -> bytes:
        return without_noise(row.html or "").encode()

    def reads_only(self, rows: Sequence[LexborNode], selectors: tuple[str, ...]) -> bool:
        return reads_only_rows(self.root, rows, selectors)

    def _itself(self, under: LexborNode | LexborHTMLParser) -> str:
        return "html" if under is self.root else ""

    def find(self, under: LexborNode | LexborHTMLParser, selector: str) -> list[Any]:
        """Nodes, and what else XPath can find: texts, a number or a truth."""
        if not (expression := _xpath_in(selector)):
            return self.nodes(under, selector)
        node = under if isinstance(under, LexborNode) else under.root
        return self._paths.find(node, expression) if node else []

    @cached_property
    def _paths(self) -> "HtmlPaths":
        from scrapewatch.formats.xpath import HtmlPaths  # noqa: PLC0415 - few sources need lxml

        return HtmlPaths()

    def link(self, selector: str) -> list[Found]:
        if _xpath_in(selector):
            found = self.find(self.root, selector)
            links = [each.attrs.get("href") if isinstance(each, LexborNode) else each for each in found]
            return [Found(link, True) for link in links if link]
        return super().link(selector if "@" in selector else f"{selector}@href")

    def leads_by_script(self, selector: str) -> ScriptSign:
        css, attribute = (selector.removesuffix("/@href"), None) if _xpath_in(selector) else _split(selector)
        found = self.nodes(self.root, css) if css and attribute in (None, "href") else []
        return script_sign(found[0]) if found else ScriptSign.NONE

    def base_url(self, url: str) -> str:
        base = self.link("base")
        return joined(url, base[0].value) if base else url

    def heading(self) -> str:
        nodes = map(self.root.css_first, ("title", "h1"))
        return " ".join(node.text()[:_LONGEST_HEADING] for node in nodes if node)

    def is_advertisement(self, row: LexborNode) -> bool:
        return is_advertisement(row)

    def reports_error(self) -> bool:
        """PHP stops where it fails, and a template may close the page all the same."""
        return "<b>Fatal error</b>:" in self._markup or "Fatal error: Uncaught" in self._markup

    def language(self) -> str | None:
        html = self.root.root
        return (html.attrs.get("lang") or "")[:20] or None if html else None


@cache
def _parts_of(selector: str) -> tuple[str, str | None, bool]:
    """What finds the nodes, the attribute if one is named, and whether the parser's own search will do."""
    if _xpath_in(selector):
        return selector, None, False
    css, attribute = _split(selector)
    return css, attribute, bool(css) and "," not in css


def _is_for_machines(xpath: str) -> bool:
    attribute = _split(xpath)[1]
    return bool(attribute) and attribute not in _DISPLAYED_ATTRIBUTES


def check_html_selector(selector: str) -> str:
    if (expression := xpath_in(selector)) is None:
        return check_css(selector)
    from scrapewatch.formats.xpath import XPath  # noqa: PLC0415 - few sources need lxml

    XPath(expression)
    return selector


class JsonDocument(Document):
    def __init__(self, response: Response) -> None:
        self._url = response.url
        try:
            self.root = json.loads(response.text, parse_float=Decimal, parse_constant=Decimal)
        except RecursionError:
            raise DriftError(f"{response.url} nests its JSON too deeply to be read") from None
        except ValueError as error:
            raise DriftError(f"{response.url} is not JSON ({error}); check `url` and `format`") from None

    def nodes(self, under: Any, selector: str) -> list[Any] | None:
        found = self._search(under, selector)
        return found if found is None or isinstance(found, list) else [found]

    def each_row(self, selector: str) -> Iterator[Any]:
        """A null in the list is a row without values, not a line to pass over."""
        return ({} if row is None else row for row in self.rows(selector) or ())

    def values(self, under: Any, selector: str, kind: str, many: bool) -> list[Found]:
        found = self._search(under, selector)
        if many and isinstance(found, list):
            return [Found(value, True) for value in found if value is not None]
        return [] if found is None else [Found(found, True)]

    def text_of(self, row: Any) -> bytes | None:
        try:
            return to_json_bytes(row)
        except (ValueError, TypeError, RecursionError):
            return None  # Such as half an emoji.

    def reports_error(self) -> bool:
        said = self.root if isinstance(self.root, dict) else {}
        statuses = [str(said.get(name)).lower() for name in ("status", "status_code", "statusCode", "code")]
        return (
            any(said.get(name) for name in ("error", "errors", "timed_out", "errorMessage", "error_message"))
            or any(said.get(name) is False for name in ("success", "ok"))
            or any(_FAILED_STATUS.fullmatch(status) for status in statuses)
        )

    def _search(self, under: Any, selector: str) -> Any:
        try:
            return searcher(selector)(under)
        except (JMESPathError, TypeError) as error:
            raise DriftError(
                clipped(f"`{selector}` does not fit the JSON of {self._url}: {error}", 500)
            ) from None


def has_match(page: Response, selector: str) -> bool:
    """True for what is no selector for HTML, such as a JMESPath: a browser then need not wait for it."""
    document = HtmlDocument(page)
    try:
        return any(document.find(document.root, selector))
    except (SelectolaxError, ValueError):
        return True


def parse_html(html: str, url: str) -> LexborHTMLParser:
    check_depth(html, url)
    # A browser reads <noscript> as text. To the parser, a frame that is left open in it takes in the whole page.
    html = _OPEN_FRAME.sub(r"\1</iframe>", html)
    # With its events, the parser takes time in proportion to the square of a <select>'s options.
    return LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)


def check_depth(html: str, url: str) -> None:
    """Parsing HTML takes time in proportion to the square of its depth."""
    if (tags := html.count("<")) <= MAX_HTML_DEPTH or tags - html.count("</") <= MAX_HTML_DEPTH:
        return
    stack: list[str] = []
    open_tags: Counter[str] = Counter()
    for tag in _TAG.finditer(html.lower()):
        closes, name = tag.groups()
        if not closes and name not in _NEED_NO_END_TAG:
            stack.append(name)
            open_tags[name] += 1
            if len(stack) > MAX_HTML_DEPTH:
                raise DriftError(f"{url} nests its HTML more than {MAX_HTML_DEPTH:,} elements deep")
        elif closes and open_tags[name]:
            closed = None
            while closed != name:
                closed = stack.pop()
                open_tags[closed] -= 1
