"""Someone else's page, made fit to be looked at: without its scripts, and asking nothing of any site itself."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.resources import files

from selectolax.lexbor import LexborNode

from scrapewatch.fetch import Session
from scrapewatch.fetch.redirects import follow
from scrapewatch.formats.documents import HtmlDocument, joined
from scrapewatch.model.errors import FailureError, InfraError
from scrapewatch.model.urls import is_loopback, is_web_url
from scrapewatch.model.web import Request, Response
from scrapewatch.sources.steps import Step, text_in

Relink = Callable[[str], str]
"""From the address of a style sheet or a picture to ours for it."""

_MOST_FILES = 400
_MOST_BYTES = 50_000_000
_REMOVED = (
    "script, noscript, template, iframe, frame, object, embed, base, meta, source, track, audio, "
    "link:not([rel~=stylesheet i], [rel=preload i][as=style i])"
)
_DROPPED_ATTRIBUTE = re.compile(
    r"on.*|(form)?action|target|ping|srcset|integrity|crossorigin|autofocus|inert|poster|background|disabled"
)
_LATE_PICTURES = ("data-src", "data-lazy-src", "data-original", "data-srcset", "src", "srcset")
_CSS_LINK = re.compile(
    r"""url\(\s*(?:"([^"]{1,2000})"|'([^']{1,2000})'|([^\s"'()]{1,2000}))\s*\)|(?<=@import)\s*["']([^"']{1,2000})["']""",
    re.IGNORECASE,
)


def policy_for(outside: str) -> str:
    """The browser holds to this even if something slips through `without_scripts`."""
    return (
        f"default-src 'none'; style-src 'unsafe-inline' {outside}; img-src data: {outside}; font-src data:; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
    )


def without_scripts(page: Response, steps: Sequence[Step], relink: Relink, is_plain: bool) -> str:
    """`is_plain` leaves out its styles and pictures too, which shows what they hide."""
    document = HtmlDocument(page)
    tree, base = document.root, document.base_url(page.url)
    for step in steps:
        _show_value(document, step)
    for node in reversed(tree.css(f"{_REMOVED}, link, style, img, svg" if is_plain else _REMOVED)):
        node.decompose(recursive=False)
    for node in tree.css("*"):
        _relink(node, base, relink)
        for name in list(node.attributes):
            if _DROPPED_ATTRIBUTE.fullmatch(name) or (is_plain and name in ("style", "hidden")):
                del node.attrs[name]
    for node in tree.css("head style, body style:not(svg *)"):
        css = relinked_css(node.text(), base, relink).replace("</", r"<\/")
        for child in list(node.iter(include_text=True)):
            child.decompose()
        node.insert_child(css)
    outlines = (files("scrapewatch.editor") / "static" / "outlines.css").read_text("utf-8")
    return f"{tree.html}<style>{outlines}</style>"


def _show_value(document: HtmlDocument, step: Step) -> None:
    """What a browser has typed or chosen is no part of the page's markup."""
    selector = step.fill or step.select
    if not selector or text_in(selector):
        return
    for box in document.nodes(document.root, selector)[:1]:
        box.attrs["value"] = step.value
        for option in box.css("option"):
            if step.value in (option.text().strip(), option.attributes.get("value")):
                option.attrs["selected"] = ""
            elif "selected" in option.attributes:
                del option.attrs["selected"]


def _relink(node: LexborNode, base: str, relink: Relink) -> None:
    attributes = node.attributes
    if style := attributes.get("style"):
        node.attrs["style"] = relinked_css(style, base, relink)
    # Such a name would shadow the document's own property of that name.
    if node.tag in ("img", "form") and "name" in attributes:
        del node.attrs["name"]
    if node.tag == "link":
        node.attrs["rel"], node.attrs["href"] = (
            "stylesheet",
            relink(joined(base, attributes.get("href") or "")),
        )
        # A script was to switch it on once it had loaded.
        if "onload" in attributes:
            node.attrs["media"] = "all"
    elif node.tag == "img":
        links = ((attributes.get(name) or "").strip() for name in _LATE_PICTURES)
        if link := next((each for each in links if each and not each.startswith("data:")), None):
            node.attrs["src"] = relink(joined(base, link.split()[0].replace("{width}", "360")))
        node.attrs["loading"] = "lazy"
    elif node.tag in ("a", "area") and "href" in attributes:
        node.attrs["href"] = "#"


def relinked_css(css: str, base: str, relink: Relink) -> str:
    def ours(found: re.Match[str]) -> str:
        link = next(filter(None, found.groups()))
        return found[0] if link.startswith(("data:", "#")) else f' url("{relink(joined(base, link))}")'

    return _CSS_LINK.sub(ours, css)


class Decoration:
    """A page's style sheets and pictures. Each is fetched once, as politely as the page was."""

    def __init__(self, session: Session, page_url: str) -> None:
        self._session = session
        self._is_local = is_loopback(page_url)
        self._files: dict[str, Response | None] = {}
        self._bytes = 0

    def get(self, url: str) -> Response | None:
        if url not in self._files and len(self._files) < _MOST_FILES and self._bytes < _MOST_BYTES:
            self._files[url] = response = self._fetch(url)
            self._bytes += len(response.body) if response else 0
        return self._files.get(url)

    def _fetch(self, url: str) -> Response | None:
        with suppress(FailureError):
            response = follow(Request(url), self._send)
            kind = response.headers.get("content-type", "").lower()
            if response.status == 200 and kind.startswith(("text/css", "image/")):
                return response
        return None

    def _send(self, request: Request) -> Response:
        # A page on this machine stays on it, and a page on the internet cannot reach into it.
        if not is_web_url(request.url) or is_loopback(request.url) != self._is_local:
            raise InfraError(f"{request.url} is out of the page's reach")
        return self._session.resource(request, retry=False)
