"""Elements as lines of text, and the boxes that hold those lines."""

import re
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from selectolax.lexbor import LexborHTMLParser, LexborNode

from scrapewatch.reading.page import hidden_parts, hiding_mark
from scrapewatch.values.text import BLOCKS

MAIN = "main, [role=main]"
_NO_TEXT = {"head", "script", "style", "noscript", "template", "svg", "iframe", "canvas", "-comment"}
_CELLS = {"td", "th"}
_BOXES = BLOCKS - _CELLS
_CONTROLS = {"input", "textarea", "select", "button"}
_NEVER_TEXT = {"nav", "dialog", "search", "navigation", "alertdialog"}
_AROUND_TEXT = {"header", "footer", "aside", "banner", "contentinfo", "complementary"}
_NAMED_FRAME = re.compile(
    r"(?<!\S)(((site|page|global|main)[-_]?)?(header|footer|masthead|sidebar)"
    r"|(cookies?|consent|gdpr)[-_]?(banner|bar|notice|popup|consent)"
    r"|onetrust-consent-sdk|ads?|advert(isement)?)(?!\S)"
)
_NAMED_MENU = re.compile(
    r"(?<!\S)((site|main|top|side)[-_]?)?(nav|navbar|navigation|menu|breadcrumbs?)(?!\S)"
)


@dataclass(slots=True, eq=False)
class Box:
    """A block that holds the lines from `start` up to `end`."""

    tag: str
    classes: str
    id: str
    parent: "Box | None"
    start: int
    end: int = 0
    controls: int = 0
    """How many buttons and fields of a form it holds."""


def lines_of(element: LexborNode, left_out: Container[int]) -> list[str]:
    """A line for each block and table row. `left_out` holds the `mem_id` of the nodes to pass over."""
    return Outline([element], left_out).lines


def put_away(page: LexborHTMLParser) -> Iterator[LexborNode]:
    """The hidden parts that are no text. What only a class or `visibility` hides, a script mostly shows later."""
    for node in hidden_parts(page):
        mark = (hiding_mark(node.attributes) or "").lower()
        if mark == "[hidden]" or "display" in mark:
            yield node


class Outline:
    """The lines and boxes of some elements, in the page's order.

    With `without_frame`, the menus, banners and footers that say what they are go unread.
    """

    def __init__(
        self, parts: Iterable[LexborNode], left_out: Container[int], *, without_frame: bool = False
    ) -> None:
        self.lines: list[str] = []
        self.linked: list[int] = []
        """For each line, how many of its characters are in links."""
        self.boxes: list[Box] = []
        self._left_out = left_out
        self._without_frame = without_frame
        self._pieces: list[str] = []
        self._linked = 0
        self._page_length = 0
        for part in parts:
            if part.mem_id not in left_out:
                self._read(part)

    def _read(self, part: LexborNode) -> None:
        """One loop without recursion, since pages nest deeply and every text is read each night."""
        box = Box(part.tag or "", "", "", None, len(self.lines))
        in_link, in_pre, in_article = False, part.tag == "pre", part.tag != "body"
        around: list[tuple[LexborNode, str, bool, bool, bool]] = []
        node = part.first_child
        while node is not None or around:
            if node is None:
                node, tag, in_link, in_pre, in_article = around.pop()
                if tag in _BOXES:
                    box = self._close(box)
                elif tag in _CELLS:
                    self._pieces.append("\t")
            elif (tag := node.tag or "") == "-text":
                text = node.text_content or ""
                if self._pieces or not text.isspace():
                    self._add(text, in_link, in_pre)
            elif tag not in _NO_TEXT and node.mem_id not in self._left_out:
                attributes = node.attributes
                classes, name = attributes.get("class") or "", attributes.get("id") or ""
                kinds = (tag, attributes.get("role") or "")
                is_suspect = self._without_frame and _may_be_frame(kinds, classes, name)
                if not (is_suspect and self._is_frame(node, kinds, classes, name, in_article)):
                    around.append((node, tag, in_link, in_pre, in_article))
                    if tag in _BOXES:
                        self._end_line()
                        box = Box(tag, classes, name, box, len(self.lines))
                        self.boxes.append(box)
                    box.controls += tag in _CONTROLS
                    in_link = in_link or (tag == "a" and _leads_on(attributes.get("href")))
                    in_pre, in_article = in_pre or tag == "pre", in_article or tag in ("article", "main")
                    node = node.first_child
                    continue
            node = node.next
        self._close(box)

    def _add(self, text: str, in_link: bool, in_pre: bool) -> None:
        if in_link:
            self._linked += len(text.strip())
        text = text.replace("\t", " ")
        if in_pre:
            *whole, text = text.split("\n")
            for line in whole:
                self._pieces.append(line)
                self._end_line()
        self._pieces.append(text)

    def _end_line(self) -> None:
        if self._pieces:
            if line := "".join(self._pieces).strip():
                self.lines.append(" ".join(line.replace("\t", " | ").split()))
                self.linked.append(min(self._linked, len(self.lines[-1])))
            self._pieces.clear()
            self._linked = 0

    def _close(self, box: Box) -> Box:
        """Returns the box around it."""
        self._end_line()
        box.end = len(self.lines)
        if box.parent:
            box.parent.controls += box.controls
        return box.parent or box

    def _is_frame(
        self, node: LexborNode, kinds: tuple[str, str], classes: str, name: str, in_article: bool
    ) -> bool:
        """`kinds` are its tag and its role. An article's own header and footer are no frame."""
        is_named_frame, is_named_menu = _named_as(classes, name)
        # A restaurant's menu has that name too, but is not made of links.
        if is_named_menu and 2 * sum(map(_length, node.css("a"))) > _length(node):
            return True
        if not _NEVER_TEXT.isdisjoint(kinds) or not (in_article or _AROUND_TEXT.isdisjoint(kinds)):
            # A tag that was never closed takes in the rest of the page.
            return not node.css_first(MAIN) and not (node.css_first("h1") and self._is_most(node))
        return is_named_frame and not in_article and not self._is_most(node) and not node.css_first(MAIN)

    def _is_most(self, node: LexborNode) -> bool:
        if not self._page_length and (body := node.parser.body):
            self._page_length = len(body.text())
        return 2 * len(node.text()) > self._page_length


def _leads_on(href: str | None) -> bool:
    """An address to write to, or a number to call, is a fact of the text."""
    return href is not None and not href.startswith(("mailto:", "tel:"))


def _length(node: LexborNode) -> int:
    return len(node.text(strip=True))


@lru_cache(maxsize=8192)
def _may_be_frame(kinds: tuple[str, str], classes: str, name: str) -> bool:
    return any(_named_as(classes, name)) or not (_NEVER_TEXT | _AROUND_TEXT).isdisjoint(kinds)


def _named_as(classes: str, name: str) -> tuple[bool, bool]:
    """Whether it is named as a part of the frame, and whether as a menu."""
    names = f"{name} {classes}".lower()
    return bool(_NAMED_FRAME.search(names)), bool(_NAMED_MENU.search(names))
