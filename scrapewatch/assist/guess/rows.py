"""Which elements of a page are its rows: those that repeat one structure with different contents."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nlargest
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.selectors import classes, having_text, most, selector_for
from scrapewatch.formats.records import with_siblings
from scrapewatch.reading import weights
from scrapewatch.reading.elements import (
    MAX_DEPTH,
    PLAIN_NAME,
    ancestors,
    attribute,
    children,
    descendants,
    ids_of,
    lie_within,
    own_text,
)
from scrapewatch.reading.page import PageLayout, has_paid_label, is_hidden, name_words, paid_classes
from scrapewatch.values.prices import looks_like_money

_NEVER_ROWS = {"th", "b", "i", "em", "strong", "small", "br", "img", "option", "label", "button", "font"}
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_NAMED_AN_ITEM = re.compile(r"produ[ck]t|card|tile|post|result|listing|topic|thread|teaser")
_SAMPLE = 20
_NODES_PER_ROW = 200
_MOST_ROWS_COMPARED = 300
_FINALISTS = 25
_LONGEST_RECORD = 8

_Level = tuple[LexborNode, int, list[LexborNode]]
"""An element, a number for the path of tags that leads to it, and its children."""


class _Page(PageLayout):
    """With what its elements hold as rows, each worked out once."""

    def __init__(self, page: LexborNode) -> None:
        super().__init__(page)
        self._texts: dict[int, dict[str, str]] = {}

    def texts(self, row: LexborNode) -> dict[str, str]:
        if row.mem_id not in self._texts:
            self._texts[row.mem_id] = _texts(row)
        return self._texts[row.mem_id]

    def usual_places(self, rows: Sequence[LexborNode]) -> set[str]:
        """Those in which most of the rows have a text."""
        counts = Counter(place for row in rows for place in self.texts(row))
        return {place for place, count in counts.items() if count > len(rows) / 2}

    def has_price(self, row: LexborNode) -> bool:
        """A sentence that mentions an amount is no price, and a long section is no offer."""
        texts = self.texts(row).values()
        if self.length(row) < 200 and looks_like_money(" ".join(texts)):
            return True
        amounts = (text for text in texts if len(text) < 40 and looks_like_money(text))
        return self.length(row) < 2000 and bool(row.css_first("[class*=price i]") or any(amounts))

    def is_a_tile(self, row: LexborNode) -> bool:
        return bool(row.css_first("a[href]")) and self.has_price(row)

    def fills(self, row: LexborNode, places: set[str]) -> bool:
        return len(places & self.texts(row).keys()) >= 0.4 * len(places)


@dataclass(eq=False)
class Rows:
    """Elements that may be the rows of a list."""

    page: _Page
    heads: list[LexborNode]
    """What the selector finds."""
    has_siblings: bool = False
    """Whether that is only the first element of each row."""
    selector: str = ""
    score: float = 0
    is_paged: bool = False
    """Whether they stand by the pager."""

    @cached_property
    def nodes(self) -> list[LexborNode]:
        return with_siblings(self.heads) if self.has_siblings else self.heads

    @cached_property
    def ids(self) -> set[int]:
        return ids_of(self.heads)

    @cached_property
    def sample(self) -> list[LexborNode]:
        """Two runs. Every nth could be the same cell of each row."""
        middle = max(_SAMPLE // 2, len(self.nodes) // 2)
        return self.nodes[: _SAMPLE // 2] + self.nodes[middle : middle + _SAMPLE // 2]

    @cached_property
    def usual(self) -> set[str]:
        return self.page.usual_places(self.sample)

    @cached_property
    def slots(self) -> list[list[str]]:
        """For each place that most rows have a text in, and not all the same one, those texts."""
        places: dict[str, list[str]] = defaultdict(list)
        for row in self.sample:
            for place, text in self.page.texts(row).items():
                places[place].append(text)
        usual = (texts for texts in places.values() if len(texts) >= max(2, 0.7 * len(self.sample)))
        return [texts for texts in usual if len(set(texts)) > 1]

    @cached_property
    def are_linked(self) -> bool:
        """Whether each row has a link to another page that no other row has."""
        links = [
            {attribute(link, "href") for link in row.css("a[href]:not([href^='#'])")} for row in self.sample
        ]
        times = Counter(link for found in links for link in found)
        return most(links, lambda found: any(times[link] == 1 for link in found))

    @cached_property
    def are_headed(self) -> bool:
        return most(self.sample, lambda row: len(row.css(_HEADINGS)) in (1, 2))

    @cached_property
    def are_priced(self) -> bool:
        return sum(map(self.page.has_price, self.sample)) > len(self.sample) / 2

    @property
    def are_only_words(self) -> bool:
        """Whether a row is sentences under a heading at most, with no link, price or other short value of its own."""
        values = [texts for texts in self.slots if not most(texts, is_a_sentence)]
        has_no_values = values in ([], self.slots[:1]) and (values != self.slots or self.heads[0].tag == "p")
        return has_no_values and not (self.are_linked or self.are_priced or self.heads[0].tag == "tr")

    @cached_property
    def share(self) -> float:
        """Of the page's text."""
        length = sum(map(self.page.length, self.sample)) * len(self.nodes) / len(self.sample)
        return min(1, length / self.page.whole_length)

    @property
    def is_at_edge(self) -> bool:
        return self.page.is_at_edge(self.heads[0])

    @property
    def is_listing(self) -> bool:
        """A menu repeats too, but holds one short text a row."""
        is_rich = (
            len(self.slots) > 1 or self.are_priced or self.is_paged or self.page.length(self.nodes[0]) > 40
        )
        return is_rich and not self.is_at_edge

    @cached_property
    def richness(self) -> dict[str, float]:
        """The signs that are quick to tell, of rows that have slots."""
        length = sum(min(sum(map(len, texts)) / len(texts), 80) for texts in self.slots)
        return {
            "rows": math.log(math.log2(max(2, len(self.nodes)))),
            "texts in a row": math.log(min(max(len(self.slots), 1 + self.are_priced), 6)),
            "length of a row": math.log(math.log2(2 + length)),
            "priced": self.are_priced,
            "at the edge": self.is_at_edge,
        }

    @cached_property
    def features(self) -> dict[str, float]:
        first = self.heads[0]
        openings = [next(iter(self.page.texts(row).values()), "") for row in self.sample]
        return self.richness | {
            "share of the text": math.log(0.2 + math.sqrt(self.share)),
            "linked": self.are_linked,
            "headed": self.are_headed,
            "pictured": most(self.sample, lambda row: row.css_first("img")),
            "by the pager": self.is_paged,
            "in the main part": self.page.is_in_main(first),
            "questions": sum(text.endswith(("?", "？")) for text in openings) > len(openings) / 2,
            "priced and linked": self.are_priced and self.are_linked,
            "only words": self.are_only_words,
            "runs of siblings": self.has_siblings,
            "sections": most(self.sample, lambda row: self.page.length(row) > 600),
            "named as items": first.tag == "article" or bool(_NAMED_AN_ITEM.search(name_words(first))),
        }

    @cached_property
    def selected(self) -> "Rows | None":
        """As their selector finds them, if they have one. It takes long to find, so most candidates never get one."""
        if not (selector := self.selector or _selector_of(self)):
            return None
        return replace(
            self,
            selector=selector,
            heads=self.heads if self.has_siblings else _found(self.page.page, selector),
        )

    def overlaps(self, other: "Rows") -> bool:
        """Whether the two are the same list, cut in different ways."""
        return self.reaches_into(other) or other.reaches_into(self)

    def reaches_into(self, other: "Rows") -> bool:
        parent = other.heads[0].parent
        boxes = {parent.mem_id} if other.has_siblings and parent else other.ids
        return any(box.mem_id in boxes for node in self.heads[:_SAMPLE] for box in (node, *ancestors(node)))


def is_a_sentence(text: str) -> bool:
    return len(text) >= 100 or (len(text) >= 40 and text[-1] in ".!?:") or text.endswith(("。", "！"))


def rows_at(page: LexborNode, selector: str) -> Rows | None:
    heads = _found(page, selector)
    return Rows(_Page(page), heads, selector=selector) if heads else None


def _found(page: LexborNode, selector: str) -> list[LexborNode]:
    """A selector with a comma can return a node twice."""
    return list({node.mem_id: node for node in page.css(selector)}.values())


def likely_rows(page: LexborNode) -> Iterator[Rows]:
    """The likeliest first, each with its selector."""
    return filter(None, (rows.selected for rows in ranked_rows(page, None)))


def ranked_rows(page: LexborNode, pager: LexborNode | None) -> list[Rows]:
    """`pager` is the link to the next page, which tends to stand by the main list."""
    found = candidates(page, pager)
    for rows, features in found.items():
        rows.score = weights.score(weights.load("lists"), features) + _handiness(rows, found)
    return sorted(found, key=lambda rows: -rows.score)


def candidates(root: LexborNode, pager: LexborNode | None) -> dict[Rows, weights.Features]:
    """The page's richest groups of like elements, each with the signs for and against it."""
    page, levels = _Page(root), list(_levels(root))
    alike = _distinct(_without_strangers(nodes, page) for nodes in _repeats(levels))
    groups = [*(Rows(page, nodes) for nodes in alike), *_runs_of_siblings(levels, page)]
    varying = [rows for rows in groups if rows.slots]
    richest = nlargest(_FINALISTS, varying, key=_richness)
    # The tiles that are on sale have a class and a text more than the others, but are no list.
    finalists = list(dict.fromkeys(_whole_grid(rows, varying) for rows in richest))
    for rows in finalists:
        rows.is_paged = pager is not None and page.share_near(rows.heads, pager) > 0.5
    return {rows: rows.features | _beside(rows, finalists) for rows in finalists}


def _handiness(rows: Rows, others: Iterable[Rows]) -> float:
    """Of a card and the boxes around it, any is right. One that holds all its text, and has a name, serves best."""
    around = [other for other in others if len(other.heads) == len(rows.heads) and other.share > rows.share]
    is_a_part = any(lie_within(rows.heads[:3], other.heads[:3]) for other in around)
    is_named = bool(set.intersection(*(set(classes(node)) for node in rows.heads)))
    return 0.3 * is_named - 0.4 * is_a_part


def _richness(rows: Rows) -> float:
    return sum(rows.richness.values()) - 3 * rows.is_at_edge


def _whole_grid(part: Rows, groups: Sequence[Rows]) -> Rows:
    """The widest group that adds only rows of the same kind, from the same boxes."""

    def boxes(rows: Rows) -> set[int]:
        return {box.mem_id for node in rows.heads for box in islice(ancestors(node), 1, 2)}

    def is_of_a_kind(row: LexborNode) -> bool:
        return part.page.fills(row, part.usual) or (part.are_priced and part.page.is_a_tile(row))

    wider = [
        whole for whole in groups if part.ids < whole.ids and not (whole.has_siblings or part.has_siblings)
    ]
    for whole in sorted(wider, key=lambda whole: -len(whole.heads)):
        others = [row for row in whole.heads[:_MOST_ROWS_COMPARED] if row.mem_id not in part.ids]
        if (
            len(whole.slots) >= min(2, len(part.slots))
            and boxes(whole) == boxes(part)
            and all(map(is_of_a_kind, others))
        ):
            return whole
    return part


def _beside(rows: Rows, others: Sequence[Rows]) -> dict[str, float]:
    """The signs that show only beside the other candidates."""
    wider = [other for other in others if rows.ids < other.ids and other.has_siblings == rows.has_siblings]
    return {
        "holds cards": any(_holds_cards(rows, other) for other in others),
        "part of a list": any(
            other.is_paged == rows.is_paged and other.usual & rows.usual for other in wider
        ),
    }


def _holds_cards(outer: Rows, inner: Rows) -> bool:
    """Whether the outer ones are only the lines of a grid, or the sections of a list."""
    return (
        len(inner.heads) >= 1.5 * len(outer.heads)
        and len(inner.slots) > 1
        and inner.are_linked
        and (inner.are_headed or inner.are_priced or bool(inner.features["pictured"]))
        and inner.share > 0.7 * outer.share
        and inner.reaches_into(outer)
    )


def _selector_of(rows: Rows) -> str | None:
    """It leaves out advertisements. If nothing tells the rows from a banner among them, it takes the banner too."""
    root, heads = rows.page.page, rows.heads
    selector = selector_for(root, heads)
    if rows.has_siblings:
        return selector
    if not selector:
        parents = {parent.mem_id: parent for node in heads if (parent := node.parent)}
        kin = [node for parent in parents.values() for node in children(parent) if node.tag == heads[0].tag]
        selector = selector_for(root, kin) if len(heads) < len(kin) <= 1.25 * len(heads) else None
    marks = list(filter(None, map(_paid_mark, heads[:_MOST_ROWS_COMPARED])))
    # A mark on most rows means something else.
    if selector and len(marks) <= len(heads) / 2:
        unpaid = selector + "".join(f":not({mark})" for mark in dict.fromkeys(marks))
        return unpaid if len(root.css(unpaid)) > 1 else selector
    return selector


def _paid_mark(row: LexborNode) -> str | None:
    """The selector of what marks the row as an advertisement, if anything does."""

    def paid_class(node: LexborNode) -> str:
        return next(
            (f".{name}" for name in paid_classes(attribute(node, "class")) if PLAIN_NAME.fullmatch(name)), ""
        )

    for name, value in row.attributes.items():
        if re.fullmatch(r"data-(is-)?(sponsored|promoted|ad)", name) and (value or "") in ("", "true", "1"):
            return f"[{name}='{value}']" if value else f"[{name}]"
    if paid_class(row) or not has_paid_label(row.text(separator="\n")):
        return paid_class(row)
    for node in islice(descendants(row), 1, _NODES_PER_ROW):
        is_label = has_paid_label(own_text(node)) and not is_hidden(node) and not attribute(node, "rel")
        if is_label and (words := having_text(node)):
            own = "".join(f".{name}" for name in classes(node)[:1])
            return f":has({paid_class(node) or f'{node.tag}{own}{words}'})"
    return None


def is_table_head(node: LexborNode) -> bool:
    """Older tables have no <th>, but bold words."""
    if node.tag != "tr":
        return False
    cells = children(node)
    in_head = node.parent is not None and node.parent.tag == "thead"
    return in_head or all(cell.tag == "th" for cell in cells) or all(map(_is_bold_label, cells))


def _is_bold_label(cell: LexborNode) -> bool:
    bold = "".join(each.text() for each in cell.css("b, strong")).strip()
    return bold == cell.text().strip() and not cell.css_first("a[href], img") and not re.search(r"\d", bold)


def _levels(page: LexborNode) -> Iterator[_Level]:
    level = [(page, 0)]
    for _ in range(MAX_DEPTH):
        parents, level = level, []
        for parent, path in parents:
            inner = children(parent)
            level += ((node, hash((path, node.tag))) for node in inner)
            yield parent, path, inner


def _repeats(levels: Iterable[_Level]) -> list[list[LexborNode]]:
    """Elements that share a parent, or a path and a class. Grids part their rows among several parents."""
    groups: dict[tuple[object, ...], list[LexborNode]] = defaultdict(list)
    for parent, path, inner in levels:
        kin = (parent.parent and parent.parent.mem_id, parent.tag, *classes(parent)[:1])
        for node in filter(_may_be_a_row, inner):
            groups[parent.mem_id, node.tag].append(node)
            for name in _any_classes(node):
                groups["class", path, node.tag, name].append(node)
            groups["cousins", *kin, node.tag].append(node)
    return _distinct(groups.values())


def _may_be_a_row(node: LexborNode) -> bool:
    if node.tag in _NEVER_ROWS or is_table_head(node):
        return False
    return node.tag not in ("td", "span") or _is_a_card(node)


def _is_a_card(node: LexborNode) -> bool:
    """Old shops lay their products out as the cells of a table."""
    return bool(node.css_first("a[href]") and node.css_first("img") and node.text().strip())


def _distinct(groups: Iterable[list[LexborNode]]) -> list[list[LexborNode]]:
    return list({tuple(node.mem_id for node in group): group for group in groups if len(group) > 1}.values())


def _any_classes(node: LexborNode) -> Sequence[str]:
    """The telling ones, if it has some."""
    return classes(node) or attribute(node, "class").split()


def _without_strangers(nodes: list[LexborNode], page: _Page) -> list[LexborNode]:
    """Beside its rows, a list's box often holds a caption, a pager or a banner."""
    nodes = [node for node in nodes if node.text().strip()]
    if not 2 < len(nodes) <= _MOST_ROWS_COMPARED:
        return nodes
    usual, shapes = page.usual_places(nodes), Counter(map(_shape, nodes))
    alike = [
        node
        for node in nodes
        if page.fills(node, usual)
        or (page.is_a_tile(node) and page.is_a_tile(nodes[len(nodes) // 2]))
        or (shapes[_shape(node)] > len(nodes) / 2 and classes(node) and node.css_first("a[href]"))
    ]
    # A table's head, or its last line, is known by having no link where all the rows have one.
    linked = [node for node in alike if node.css_first("a[href]")]
    if len(linked) > 3 and ids_of(alike[1:-1]) <= ids_of(linked):
        alike = [node for node in alike if node.css_first("a[href]") or looks_like_money(node.text())]
    central = [node for node in alike if not page.is_at_edge(node)]
    return central if len(central) > 1 else alike


def _shape(node: LexborNode) -> tuple[object, ...]:
    return node.tag, *classes(node)[:1], len(children(node)) if node.tag == "tr" else 0


def _runs_of_siblings(levels: Iterable[_Level], page: _Page) -> Iterator[Rows]:
    """Records without a box of their own, such as a <dt> and its <dd>, or a heading and its paragraphs."""
    for _, _, inner in levels:
        places: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for place, node in enumerate(inner if len(inner) > 5 else []):
            if node.text().strip() and not is_table_head(node):
                places[_shape(node)].append(place)
        repeated = _from_first_of_a_record([found for found in places.values() if len(found) > 2], inner)
        if repeated and _are_spaced(repeated[0]):
            alone, *later = (Rows(page, [inner[place] for place in found]) for found in repeated)
            runs = Rows(page, alone.heads, has_siblings=True)
            if 0 < len(alone.slots) < len(runs.slots) and not any(
                _are_rows_too(each, alone) for each in later
            ):
                yield runs


def _from_first_of_a_record(repeated: list[list[int]], inner: Sequence[LexborNode]) -> list[list[int]]:
    """Any later element would pair each record's end with the start of the next.

    That is the first to repeat, unless it also stands before the records, as an introduction does.
    """
    titles = [found for found in repeated[:2] if inner[found[0]].tag in ("dt", *_HEADINGS.split(", "))]
    if titles and len(titles[0]) != len(repeated[0]):
        return [titles[0], *(found for found in repeated if found is not titles[0])]
    return repeated


def _are_spaced(places: Sequence[int]) -> bool:
    gaps = sorted(later - earlier for earlier, later in pairwise(places))
    return gaps[0] > 1 and gaps[len(gaps) // 2] <= _LONGEST_RECORD


def _are_rows_too(later: Rows, first: Rows) -> bool:
    """As when rows alternate between two colours, or posts stand under their dates."""
    if len(later.slots) < 2:
        return False
    is_alike = (
        later.heads[0].tag == first.heads[0].tag and len(later.usual & first.usual) > len(later.usual) / 2
    )
    return is_alike or (
        not first.are_linked
        and later.are_linked
        and (later.are_headed or len(later.heads) > len(first.heads))
    )


def _texts(row: LexborNode) -> dict[str, str]:
    """By place. What repeats within a row counts once, or a row of cards would beat the cards."""
    places = {row.mem_id: ""}
    texts: dict[str, str] = {}
    for node in islice(descendants(row), _NODES_PER_ROW):
        place = places[node.mem_id]
        if text := own_text(node):
            texts.setdefault(place, text)
        inner = children(node)
        has_columns = node.tag == "tr" and not all(_is_a_card(cell) for cell in inner if cell.text().strip())
        for position, child in enumerate(inner):
            name = position if has_columns else "".join(_any_classes(child)[:1])
            unnamed = position if not name and not children(child) else ""
            # One row's title may be bold, and the next one's not.
            is_style = child.tag in ("b", "strong", "font") and len(inner) == 1 and not text
            places[child.mem_id] = place if is_style else f"{place}/{child.tag}.{name}.{unnamed}"
    return texts
