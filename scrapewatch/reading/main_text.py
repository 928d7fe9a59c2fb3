"""The part of a page that people come to read, as lines."""

import re
from collections.abc import Container, Iterator

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scrapewatch.values.text import BLOCKS

_NO_TEXT = frozenset({"head", "script", "style", "noscript", "template", "svg", "iframe", "canvas"})
_CELLS = ("td", "th")
_MAIN = "main, [role=main]"
_OWN_PARTS = "main *, [role=main] *, article *"
_FURNITURE = (
    "nav, dialog, search, [role=navigation], [role=search], [role=dialog], [role=alertdialog], "
    f":is(header, footer, aside, [role=banner], [role=contentinfo], [role=complementary]):not({_OWN_PARTS})"
)
_NAMED_FRAME = re.compile(
    r"((site|page|global|main)[-_]?)?(header|footer|masthead|sidebar)"
    r"|(cookies?|consent|gdpr)[-_]?(banner|bar|notice|popup|consent)|onetrust-consent-sdk|ads?|advert(isement)?"
)
_NAMED_MENU = re.compile(r"((site|main|top|side)[-_]?)?(nav|navbar|navigation|menu|breadcrumbs?)")
_HIDING_STYLE = re.compile(r"display\s*:\s*none", re.IGNORECASE)


def main_part(page: LexborHTMLParser) -> list[LexborNode]:
    marked = [node for node in page.css(_MAIN) if "hidden" not in node.attrs and node.text().strip()]
    return marked or page.css("body")


def furniture(page: LexborHTMLParser) -> Iterator[LexborNode]:
    """Menus, banners and footers. In doubt a part is kept, since a missed edit is worse than a dull one."""
    most = len(page.body.text() if page.body else "") / 2
    yield from (node for node in page.css(_FURNITURE) if not _is_content(node, most))
    own = {node.mem_id for node in page.css(f":is([id], [class]):is({_OWN_PARTS})")}
    for node in page.css("body :is([id], [class])"):
        names = f"{node.attrs.get('id') or ''} {node.attrs.get('class') or ''}".lower().split()
        # A restaurant's menu has that name too, but is not made of links.
        is_menu = any(map(_NAMED_MENU.fullmatch, names)) and _is_mostly_links(node)
        is_frame = node.mem_id not in own and any(map(_NAMED_FRAME.fullmatch, names))
        if is_menu or (is_frame and len(node.text()) < most and not node.css_first(_MAIN)):
            yield node


def _is_content(node: LexborNode, most: float) -> bool:
    """A tag that was never closed takes in the rest of the page."""
    return bool(node.css_first(_MAIN) or (node.css_first("h1") and len(node.text()) > most))


def _is_mostly_links(node: LexborNode) -> bool:
    linked = sum(len(link.text(strip=True)) for link in node.css("a"))
    return 2 * linked > len(node.text(strip=True))


def hidden_parts(page: LexborHTMLParser) -> Iterator[LexborNode]:
    """A tab or a folded answer is not among them: a click shows it."""
    opened = {
        name for node in page.css("[aria-controls]") for name in (node.attrs["aria-controls"] or "").split()
    }
    for node in page.css("body :is([hidden], [style*=none i]):not([hidden=until-found], [role=tabpanel])"):
        is_hidden = "hidden" in node.attrs or _HIDING_STYLE.search(node.attrs.get("style") or "")
        if is_hidden and node.id not in opened:
            yield node


def lines_of(element: LexborNode, left_out: Container[int]) -> list[str]:
    """A line for each block and table row. `left_out` holds the `mem_id` of the nodes to pass over."""
    pieces: list[str] = []
    pending: list[tuple[LexborNode | str, bool]] = [(element, False)]
    while pending:
        node, keeps_lines = pending.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.is_text_node:
            text = (node.text_content or "").replace("\t", " ")
            pieces.append(text if keeps_lines else text.replace("\n", " "))
        elif node.mem_id not in left_out and (node is element or node.tag not in _NO_TEXT):
            edge = "\n" if node.tag in BLOCKS and node.tag not in _CELLS else ""
            inner = [(child, keeps_lines or node.tag == "pre") for child in node.iter(include_text=True)]
            pieces.append(edge)
            pending += [("\t" if node.tag in _CELLS else edge, False), *reversed(inner)]
    return [line.strip().replace("\t", " | ") for line in "".join(pieces).split("\n")]
