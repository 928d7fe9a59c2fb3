"""Which parts of a page are its content, and which are menus, side bars and advertisements."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.selectors import classes, having_text
from scrapewatch.reading.elements import (
    PLAIN_NAME,
    ancestors,
    attribute,
    common_box,
    descendants,
    own_text,
    shown_text,
)
from scrapewatch.reading.page import has_paid_label, is_hidden, paid_classes

_EDGE_TAGS = ("nav", "header", "footer", "aside")
_EDGE_NAME = re.compile(
    r"(^|[\W_]|(?-i:(?<=[a-z])(?=[A-Z])))(nav|navbar|navigation|(mega|sub|main|top)?menu|footer|side_?-?bar"
    r"|breadcrumbs?|pager|pagination|facets?|filters?|cookies?|modal|related|recommend\w*|carousel|slider"
    r"|slideshow|ticker|upsell|recently|popular|complementary|contentinfo|calendar|dropdown)($|[\W_\d]|(?-i:[A-Z]))",
    re.IGNORECASE,
)
# Such a name describes the layout around the content, as in `has-sidebar`.
_ABOUT_THE_LAYOUT = re.compile(r"(.*[_-])?(has|with|without|no|not|non|tag|category)[_-].*", re.IGNORECASE)
_NODES_OF_A_ROW = 80


class PageLayout:
    """Answers are kept, since many lists share their ancestors."""

    def __init__(self, page: LexborNode) -> None:
        self.page = page
        self._lengths: dict[int, int] = {}
        self._at_edge: dict[int, bool] = {}

    def length(self, node: LexborNode) -> int:
        if node.mem_id not in self._lengths:
            self._lengths[node.mem_id] = len(shown_text(node))
        return self._lengths[node.mem_id]

    @cached_property
    def whole_length(self) -> int:
        return self.length(self.page.css_first("body") or self.page) or 1

    def is_at_edge(self, node: LexborNode) -> bool:
        """Whether it lies in a menu, a side bar, a footer or the like."""
        unknown = []
        for each in (node, *ancestors(node)):
            if each.mem_id in self._at_edge:
                break
            unknown.append(each)
        for each in reversed(unknown):
            is_within = each.parent is not None and self._at_edge.get(each.parent.mem_id, False)
            self._at_edge[each.mem_id] = is_within or (
                _is_named_an_edge(each) and not self._holds_content(each)
            )
        return self._at_edge[node.mem_id]

    def share_near(self, rows: Sequence[LexborNode], mark: LexborNode) -> float:
        """The rows' share of the text of the smallest element that holds both them and the mark."""
        return min(
            1, sum(map(self.length, rows)) / (self.length(common_box(mark, *rows[:1], *rows[-1:])) or 1)
        )

    def _is_in_main(self, node: LexborNode) -> bool:
        return any(box.tag == "main" or attribute(box, "role") == "main" for box in ancestors(node))

    def _holds_content(self, node: LexborNode) -> bool:
        """A name misleads when the element holds the page's main part, or most of its plain text."""
        if node.tag in ("html", "body", "main") or node.css_first("main, [role=main]"):
            return True
        length = self.length(node)
        if node.tag == "footer" or (self.page.css_first("main, [role=main]") and not self._is_in_main(node)):
            return False
        if node.css_first("h1") and node.tag not in _EDGE_TAGS and length > self.whole_length / 3:
            return True
        return length > 0.6 * self.whole_length and sum(map(self.length, node.css("a"))) < 0.8 * length


def _is_named_an_edge(node: LexborNode) -> bool:
    named = [*classes(node)[:3], attribute(node, "id"), attribute(node, "role")]
    return (
        node.tag in _EDGE_TAGS
        or is_hidden(node)
        or any(_EDGE_NAME.search(name) and not _ABOUT_THE_LAYOUT.fullmatch(name) for name in named)
    )


def advertisement_marks(rows: Sequence[LexborNode]) -> list[str]:
    """Selectors of what marks some of the rows as paid for. A mark on most rows means something else."""
    marks = [next(iter(_marks_of(row)), None) for row in rows]
    found = list(filter(None, marks))
    return list(dict.fromkeys(found)) if len(found) <= len(rows) / 2 else []


def _marks_of(row: LexborNode) -> list[str]:
    marks = [f".{name}" for name in _paid_classes(row)]
    marks += [
        f"[{name}='{value}']" if value else f"[{name}]"
        for name, value in row.attributes.items()
        if re.fullmatch(r"data-(is-)?(sponsored|promoted|ad)", name) and (value or "") in ("", "true", "1")
    ]
    for node in islice(descendants(row), 1, _NODES_OF_A_ROW):
        is_label = has_paid_label(own_text(node)) and not is_hidden(node) and not attribute(node, "rel")
        if is_label and (words := having_text(node)):
            named = _paid_classes(node)
            own = (
                f".{named[0]}"
                if named
                else "".join([str(node.tag), *(f".{c}" for c in classes(node)[:1]), words])
            )
            marks.append(f":has({own})")
    return marks


def _paid_classes(node: LexborNode) -> list[str]:
    return list(filter(PLAIN_NAME.fullmatch, paid_classes(attribute(node, "class"))))
