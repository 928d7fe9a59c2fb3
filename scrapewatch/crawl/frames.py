"""Looking at a page as a whole, to tell it from an error page, a login wall or a redesign."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import unescape

import msgspec
from selectolax.lexbor import LexborHTMLParser

from scrapewatch.formats.documents import parse_html
from scrapewatch.formats.text import is_html
from scrapewatch.gate.item_pages import label_of
from scrapewatch.history.past import Past
from scrapewatch.model.frames import Frame
from scrapewatch.model.values import digest
from scrapewatch.paging.base import FetchedPage

_LARGEST_PAGE = 2_000_000
_MOST_LINKS = 20
_MOST_ITEMS = 20
_MENU_LINKS = ":is(header, nav, footer) a[href]:not(main *, article *)"
_NOT_CONTENT = ["script", "style", "template", "header", "nav", "aside", "footer"]
_TITLE_BREAK = re.compile(r"\s[-–—|·»]\s|:\s")
_NOTHING = re.compile(
    r"\b(no|none|nothing|not currently|keine?|aucune?|ningun[ao]?|nessun[ao]?|geen|nenhuma?|inga|brak|нет)\b",
    re.IGNORECASE,
)
_FAULT = re.compile(
    r"\b(error|erreur|fehler|fout|fail(ed|ure)|unable|unavailable|loading"
    r"|(could|can)(n?['’]t| ?not) (be )?(load|show|display|fetch|reach|connect|retriev)\w*)\b",
    re.IGNORECASE,
)
_TAG = re.compile(r"<[^<>]*>")


def with_frame(page: FetchedPage) -> FetchedPage:
    """A page that was not downloaded again keeps the frame that it had."""
    response = page.response
    if not response or len(response.body) > _LARGEST_PAGE or not is_html(response):
        return page
    tree = parse_html(response.text, response.url)
    links = [(link.attrs["href"] or "").partition("?")[0] for link in tree.css(_MENU_LINKS)[:_MOST_LINKS]]
    marks = filter(None, [*_TITLE_BREAK.split(_text_of(tree, "title")), *links])
    frame = Frame(
        heading=_mark(_text_of(tree, "main h1") or _text_of(tree, "h1")),
        marks=tuple(sorted(set(map(_mark, marks)))),
        embeds=len(tree.css("script:not([type*=json]), iframe, form")),
        asks_password=bool(tree.css_first("input[type=password i]")),
    )
    if not page.readings:
        content = _content(tree)
        says_empty = False if _FAULT.search(content) else bool(_NOTHING.search(content)) or None
        frame = msgspec.structs.replace(frame, text=_mark(content), says_empty=says_empty)
    return replace(page, visit=page.visit.changed(frame=frame))


def _text_of(tree: LexborHTMLParser, selector: str) -> str:
    node = tree.css_first(selector)
    return node.text(separator=" ") if node else ""


def _content(tree: LexborHTMLParser) -> str:
    tree.strip_tags(_NOT_CONTENT)
    return _text_of(tree, "main") or _text_of(tree, "body")


def _mark(text: str) -> str:
    """A short digest. Digits are left out, since counts and dates change while a page stays itself."""
    words = re.sub(r"\d+", "0", text).split()
    return digest(words)[:8] if words else ""


def still_shown(page: FetchedPage, keys: Sequence[str], past: Past) -> bool:
    """Whether the page names most of these items outside its rows, be it in its text or in a script."""
    if not page.response or len(page.response.body) > _LARGEST_PAGE:
        return False
    text = " ".join(unescape(_TAG.sub(" ", page.response.text)).split())
    # Two items can have one name, and then the one that is still listed accounts for it.
    listed = " | ".join(label_of(reading.row) for reading in page.readings)
    labels = [label_of(past.row(key) or {}) for key in keys[:_MOST_ITEMS]]
    patterns = [re.compile(rf"(?<!\w){re.escape(label)}(?!\w)") for label in labels if label]
    shown = [pattern for pattern in patterns if pattern.search(text) and not pattern.search(listed)]
    return len(shown) > len(labels) / 2
