"""RSS, Atom and JSON Feed, each as the same list of entries."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from html import unescape
from html.entities import html5
from io import BytesIO
from typing import Any
from xml.sax import SAXException

from scrapewatch.formats.base import Format
from scrapewatch.formats.documents import Document, Found, JsonDocument, parse_html
from scrapewatch.formats.fields import MAX_FIELD_LENGTH
from scrapewatch.formats.json import is_json, require_whole_json
from scrapewatch.formats.markup import entity_error, head_of, require_closed, root_name
from scrapewatch.formats.saved import unpacked
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import is_web_url, public_url, without_tracking
from scrapewatch.model.values import digest
from scrapewatch.model.web import Response
from scrapewatch.reading.choose import Records
from scrapewatch.reading.outline import lines_of
from scrapewatch.sources.policy import ENTRIES
from scrapewatch.sources.source import Source
from scrapewatch.sources.types import check_json_path

MAX_ENTRIES = 10_000
_ENTRY_TAG = re.compile(rb"<(?:item|entry)[\s>]")
_TAG_OF_A_PART = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    rb"|<(/?)(item|entry|guid|id|title|description|summary|content:encoded|content)(?:\s[^<>]*)?(?<!/)>",
    re.DOTALL,
)
_ODD_IN_XML = re.compile(
    rb"(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|&(?:amp|lt|gt|quot|apos|#\d+|#x[\da-fA-F]+);)|&(\w+;)?",
    re.DOTALL,
)
_CONTROL_CODES = bytes({*range(32)} - {*b"\t\n\r\x1b"})
_CAPTION = re.compile(rb"<(/?)media:(description|title)\b[^<>]*?(/?)>")
_MOMENT = "%Y-%m-%d %H:%M"
_ROOTS = re.compile(r"(\w+:)?(rss|feed|RDF)")
_OF_A_FEED = re.compile(r"<(\w+:)?(rss|channel)\b|w3\.org/2005/Atom|purl\.org/atom|<entry[\s>]")
_OF_A_MERCHANT = re.compile(r"(?s)base\.google\.com/ns/1\.0.*:price|<feed>.*<price[\s>]")
_OF_A_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_FIELDS = {
    "id": "id",
    "title": {"select": "title", "optional": True},
    "url": {"select": "url", "type": "url", "optional": True},
    # Many feeds renew the date whenever they touch an entry.
    "published": {"select": "published", "optional": True, "volatile": True},
    "text": {"select": "text", "optional": True},
}

Entry = dict[str, Any]


class FeedDocument(JsonDocument):
    def __init__(self, response: Response) -> None:
        self._url = response.url
        self.root = {"entries": _identified(_of_json(response) if is_json(response) else _of_xml(response))}

    def values(self, under: Any, selector: str, kind: str, many: bool) -> list[Found]:
        """What an entry says was written for people."""
        return [Found(each.value, False) for each in super().values(under, selector, kind, many)]


class FeedFormat(Format):
    policy = ENTRIES
    keeps_bytes = True

    def recognises(self, response: Response) -> bool:
        if is_json(response):
            return bool(_OF_A_JSON_FEED.search(response.text))
        return bool(_ROOTS.fullmatch(root_name(response.body)) and _OF_A_FEED.search(head_of(response.body)))

    def lists(self, response: Response, is_asked_for: bool) -> list[Records]:
        """A merchant's feed is RSS or Atom too, but lists all its products and not the newest."""
        if _OF_A_MERCHANT.search(head_of(response.body)) and not is_asked_for:
            return []
        return [
            Records({}, notes=['To be told of each new entry, add `[[alerts]]` with `when = "new_item"`.'])
        ]

    def document(self, source: Source, response: Response) -> Document:
        return FeedDocument(unpacked(response, source.max_megabytes))

    def with_defaults(self, given: dict[str, Any]) -> dict[str, Any]:
        defaults = {"rows": "entries", "keep": True} | ({} if "fingerprint" in given else {"key": "id"})
        tables = {
            name: usual | own if isinstance(own := given.get(name, {}), dict) else own
            for name, usual in (("fields", _FIELDS), ("expect", dict[str, Any](min_rows=0)))
        }
        return defaults | given | tables

    def check_selector(self, selector: str) -> object:
        return check_json_path(selector)

    def suffix_of(self, response: Response) -> str:
        return "xml" if root_name(response.body) else "json"

    def require_whole(self, source: Source, response: Response, site_closes_pages: bool) -> None:
        root = root_name(response.body)
        if is_json(response):
            require_whole_json(response)
        elif not root or _ROOTS.fullmatch(root):
            require_closed(response.body, response.url, "feed")


def _of_xml(response: Response) -> list[Entry]:
    import feedparser  # noqa: PLC0415 - few sources need it

    url, body = response.url, response.body
    if re.search(
        rb"<!ENTITY", re.split(rb"<(?:channel|entry)[\s>]", body.replace(b"\0", b""), maxsplit=1)[0]
    ):
        raise entity_error(url)
    _require_few(len(_ENTRY_TAG.findall(body)), url)
    if root_name(body).lower() == "html":
        raise _no_feed(url)
    # With the feed's address as a base, feedparser would make an address of each id.
    label = {"content-type": response.headers.get("content-type", "")}
    feed = feedparser.parse(
        BytesIO(_mended(body)),
        response_headers=label,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version"):
        raise _no_feed(url)
    if isinstance(feed.get("bozo_exception"), SAXException):
        _require_paired_tags(body, url)
        # The parser that feedparser falls back on leaves the entities in an id.
        for entry in (each for each in feed.entries if "id" in each):
            entry["id"] = unescape(entry["id"])
    return [_xml_entry(entry, url, is_about_media=b"<media:group" in body) for entry in feed.entries]


def _mended(body: bytes) -> bytes:
    """At one bare `&`, feedparser reads all entries in another way. And it takes a picture's words for the entry's."""

    def escaped(found: re.Match[bytes]) -> bytes:
        if letters := html5.get((found[2] or b"").decode()):
            return b"".join(b"&#%d;" % ord(letter) for letter in letters)
        return found[1] or b"&amp;" + (found[2] or b"")

    if b"\0" in body[:4]:
        return body  # UTF-16
    body = _ODD_IN_XML.sub(escaped, body.translate(None, _CONTROL_CODES).lstrip())
    return _CAPTION.sub(rb"<\1media:own\2\3>", body)


def _require_paired_tags(body: bytes, url: str) -> None:
    """Past a missing end tag, feedparser drops or mixes what follows."""
    unclosed: Counter[bytes] = Counter()
    for is_end, name in _TAG_OF_A_PART.findall(body):
        unclosed[name] += -1 if is_end else 1
    if name := next((name for name, count in unclosed.items() if name and count), None):
        raise DriftError(
            f"the feed at {url} is damaged: its <{name.decode()}> tags do not pair up",
            "try again later, or tell the site's owner",
        )


def _xml_entry(entry: Any, url: str, is_about_media: bool) -> Entry:
    def text(detail: Any) -> str | None:
        value = detail.get("value", "") if detail else ""
        return _plain(value, url) if value and "html" in detail.get("type", "") else value or None

    # The plain dict has none of feedparser's stand-ins for what an entry lacks.
    said = dict(entry)
    moment = said.get("published_parsed") or said.get("updated_parsed")
    attachment = next((each.get("href") for each in entry.get("enclosures", [])), None)
    link = said.get("link")
    story = text(next(iter(said.get("content", [])), None)) or text(said.get("summary_detail"))
    return {
        "id": said.get("id"),
        "title": text(said.get("title_detail")) or said.get("media_owntitle"),
        "url": attachment if not link or (link == said.get("id") and not is_web_url(link)) else link,
        "published": moment and "{:04}-{:02}-{:02} {:02}:{:02}".format(*moment),
        "text": story or (said.get("media_owndescription") if is_about_media else None),
        "author": said.get("author"),
        "tags": [tag["term"] for tag in said.get("tags", []) if tag.get("term")],
        "attachment": attachment,
    }


def _of_json(response: Response) -> list[Entry]:
    feed = JsonDocument(response).root
    items = feed.get("items")
    is_a_list = isinstance(items, list) and all(isinstance(item, dict) for item in items)
    if not is_a_list or "jsonfeed.org" not in str(feed.get("version")):
        raise _no_feed(response.url)
    _require_few(len(items), response.url)
    return [_json_entry(item, response.url) for item in items]


def _json_entry(item: dict[str, Any], url: str) -> Entry:
    def first(records: Any, name: str) -> Any:
        record = records[0] if isinstance(records, list) and records else records
        return record.get(name) if isinstance(record, dict) else None

    published = None
    with suppress(ValueError, OverflowError):
        moment = datetime.fromisoformat(str(item.get("date_published") or item.get("date_modified")))
        published = (moment.astimezone(UTC) if moment.tzinfo else moment).strftime(_MOMENT)
    html = item.get("content_html")
    return {
        "id": item.get("id"),
        "title": item.get("title"),
        "url": item.get("url") or item.get("external_url"),
        "published": published,
        "text": item.get("content_text") or (_plain(str(html), url) if html else item.get("summary")),
        "author": first(item.get("authors") or item.get("author"), "name"),
        "tags": item.get("tags") or [],
        "attachment": first(item.get("attachments"), "url"),
    }


def _plain(html: str, url: str) -> str | None:
    body = parse_html(f"<body>{html}", url).body
    return " ".join(" ".join(lines_of(body, ()) if body else ()).split()) or None


def _identified(entries: list[Entry]) -> list[Entry]:
    """Without an id, an entry is known by its link, or else by its title and date."""
    by_id: defaultdict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        if isinstance(text := entry["text"], str) and len(text) > MAX_FIELD_LENGTH:
            # The digest of the whole shows an edit of what is cut off.
            entry["text"] = f"{text[: MAX_FIELD_LENGTH - 20]} … {digest(text)[:16]}"
        stated = "" if entry["id"] is None else str(entry["id"]).strip()
        link = without_tracking(public_url(entry["url"])) if is_web_url(str(entry["url"])) else entry["url"]
        mark = digest(entry["title"] or entry["text"], entry["published"])[:16]
        # An id that comes again with the same link is an older version of its entry.
        by_id[stated or str(link or mark)].setdefault(digest(link)[:16] if stated and link else mark, entry)
    for name, sharing in by_id.items():
        for mark, entry in sharing.items():
            entry["id"] = name if len(sharing) == 1 else f"{name} {mark}"
    return [entry for sharing in by_id.values() for entry in sharing.values()]


def _require_few(entries: int, url: str) -> None:
    if entries > MAX_ENTRIES:
        raise DriftError(
            f"the feed at {url} has {entries:,} entries; the limit is {MAX_ENTRIES:,}",
            'read it with `format = "xml"` or `"json"`',
        )


def _no_feed(url: str) -> DriftError:
    return DriftError(f"{url} is not an RSS, Atom or JSON feed", "check `url` and `format`")
