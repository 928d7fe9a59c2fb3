"""The entries of a feed, each with an id of its own and with plain text for its HTML."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from io import BytesIO
from typing import Any
from xml.sax import SAXException

import feedparser

from scrapewatch.formats.documents import JsonDocument, parse_html
from scrapewatch.formats.fields import MAX_FIELD_LENGTH
from scrapewatch.formats.markup import entity_error, head_of, root_name
from scrapewatch.model.errors import DriftError
from scrapewatch.model.urls import is_web_url, public_url, without_tracking
from scrapewatch.model.values import digest
from scrapewatch.model.web import Response
from scrapewatch.reading.outline import lines_of

MAX_ENTRIES = 10_000
_ENTRY_TAG = re.compile(rb"<(?:item|entry)[\s>]")
_TAG_OF_A_PART = re.compile(
    rb"<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)"
    rb"|<(/?)(item|entry|guid|id|title|description|summary|content:encoded|content)(?:\s[^<>]*)?(?<!/)>",
    re.DOTALL,
)
_MOMENT = "%Y-%m-%d %H:%M"

Entry = dict[str, Any]


def entries_of(response: Response) -> list[Entry]:
    is_json = head_of(response.body).lstrip().startswith("{")
    return _identified(_of_json(response) if is_json else _of_xml(response))


def _of_xml(response: Response) -> list[Entry]:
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
        BytesIO(body.lstrip(b" \t\r\n")),
        response_headers=label,
        sanitize_html=False,
        resolve_relative_uris=False,
    )
    if not feed.get("version"):
        raise _no_feed(url)
    if isinstance(feed.get("bozo_exception"), SAXException):
        _require_paired_tags(body, url)
    return [_xml_entry(entry, url) for entry in feed.entries]


def _require_paired_tags(body: bytes, url: str) -> None:
    """feedparser reads past a stray `&` without loss. Past a missing end tag, it drops or mixes what follows."""
    unclosed: Counter[bytes] = Counter()
    for is_end, name in _TAG_OF_A_PART.findall(body):
        unclosed[name] += -1 if is_end else 1
    if name := next((name for name, count in unclosed.items() if name and count), None):
        raise DriftError(
            f"the feed at {url} is damaged: its <{name.decode()}> tags do not pair up",
            "try again later, or tell the site's owner",
        )


def _xml_entry(entry: Any, url: str) -> Entry:
    def text(detail: Any) -> str | None:
        value = detail.get("value", "") if detail else ""
        return _plain(value, url) if value and "html" in detail.get("type", "") else value or None

    # The plain dict has none of feedparser's stand-ins for what an entry lacks.
    said = dict(entry)
    moment = said.get("published_parsed") or said.get("updated_parsed")
    attachment = next((each.get("href") for each in entry.get("enclosures", [])), None)
    link = said.get("link")
    return {
        "id": said.get("id"),
        "title": text(said.get("title_detail")),
        "url": attachment if not link or (link == said.get("id") and not is_web_url(link)) else link,
        "published": moment and "{:04}-{:02}-{:02} {:02}:{:02}".format(*moment),
        "text": text(next(iter(said.get("content", [])), None)) or text(said.get("summary_detail")),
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
        if isinstance(entry["text"], str):
            entry["text"] = entry["text"][:MAX_FIELD_LENGTH]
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
