"""Which elements of a page are its rows: those that repeat one structure with different contents."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from heapq import nlargest
from itertools import islice, pairwise, permutations

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.layout import PageLayout, advertisement_marks
from scrapewatch.assist.guess.selectors import classes, most, selector_for
from scrapewatch.formats.records import with_siblings
from scrapewatch.reading.elements import (
    MAX_DEPTH,
    ancestors,
    attribute,
    children,
    common_box,
    descendants,
    ids_of,
    own_text,
)
from scrapewatch.values.prices import looks_like_money

_NEVER_ROWS = {"th", "b", "i", "em", "strong", "small", "br", "img", "option", "label", "button", "font"}
_HEADINGS = "h1, h2, h3, h4, h5, h6"
_SAMPLE = 20
_NODES_PER_ROW = 200
_MOST_ROWS_COMPARED = 300
_FINALISTS = 25
_LONGEST_RECORD = 8


@dataclass(frozen=True)
class Rows:
    selector: str
    nodes: Sequence[LexborNode]
    score: float = 0
    has_siblings: bool = False
    """Whether the selector finds only the first element of each row."""
    is_at_edge: bool = False
    is_rich: bool = True
    """A menu repeats too, but holds one short text a row."""
    heads: Sequence[LexborNode] = ()
    """What the selector finds."""
    share: float = 1
    """Of the page's text."""
    is_paged: bool = False

    @property
    def is_listing(self) -> bool:
        return self.is_rich and not self.is_at_edge

    def overlaps(self, other: "Rows") -> bool:
        """Whether the two are the same list, cut in different ways."""
        return (
            _lies_within(self.heads, other.heads)
            or _lies_within(other.heads, self.heads)
            or ((self.has_siblings or other.has_siblings) and _shares_a_parent(self, other))
        )


@dataclass
class _Group:
    heads: list[LexborNode]
    texts: "_Texts"
    has_siblings: bool = False
    score: float = 0
    is_paged: bool = False

    @cached_property
    def nodes(self) -> list[LexborNode]:
        return with_siblings(self.heads) if self.has_siblings else self.heads

    @cached_property
    def sample(self) -> list[LexborNode]:
        """Two runs. Every nth could be the same cell of each row."""
        middle = max(_SAMPLE // 2, len(self.nodes) // 2)
        return self.nodes[: _SAMPLE // 2] + self.nodes[middle : middle + _SAMPLE // 2]

    @cached_property
    def usual(self) -> set[str]:
        """The places in which most rows have a text."""
        counts = Counter(place for row in self.sample for place in self.texts[row])
        return {place for place, count in counts.items() if count > len(self.sample) / 2}

    @cached_property
    def are_linked(self) -> bool:
        """Whether each row has a link that no other has."""
        links = [{attribute(link, "href") for link in row.css("a[href]")} for row in self.sample]
        times = Counter(link for found in links for link in found)
        return most(links, lambda found: any(times[link] == 1 for link in found))

    @cached_property
    def are_headed(self) -> bool:
        return most(self.sample, lambda row: len(row.css(_HEADINGS)) in (1, 2))

    @cached_property
    def are_priced(self) -> bool:
        priced = (looks_like_money(row.text()) or row.css_first("[class*=price i]") for row in self.sample)
        return sum(map(bool, priced)) > len(self.sample) / 2

    def length(self, layout: PageLayout) -> float:
        return sum(map(layout.length, self.sample)) * len(self.nodes) / len(self.sample)

    @cached_property
    def slots(self) -> list[list[str]]:
        """For each place that most rows have a text in, and not all the same one, those texts."""
        places: dict[str, list[str]] = defaultdict(list)
        for row in self.sample:
            for place, text in self.texts[row].items():
                places[place].append(text)
        usual = (texts for texts in places.values() if len(texts) >= max(2, 0.7 * len(self.sample)))
        return [texts for texts in usual if len(set(texts)) > 1]


@dataclass
class _Texts:
    """The texts of rows by their place in the row, each row's worked out once."""

    known: dict[int, dict[str, str]] = field(default_factory=dict)

    def __getitem__(self, row: LexborNode) -> dict[str, str]:
        if row.mem_id not in self.known:
            self.known[row.mem_id] = _texts(row)
        return self.known[row.mem_id]


def likely_rows(page: LexborNode, pager: LexborNode | None = None) -> Iterator[Rows]:
    """The likeliest first. `pager` is the link to the next page, which tends to stand by the main list."""
    layout, texts = PageLayout(page), _Texts()
    alike = (_without_strangers(nodes, texts, layout) for nodes in _repeats(page))
    groups = [_Group(nodes, texts) for nodes in _distinct(alike)] + list(_runs_of_siblings(page, texts))
    for group in groups:
        group.score = _richness(group) * (0.1 if group.slots and layout.is_at_edge(group.heads[0]) else 1)
    finalists = nlargest(
        _FINALISTS, (group for group in groups if group.score), key=lambda group: group.score
    )
    for group in finalists:
        group.is_paged = pager is not None and layout.share_near(group.heads, pager) > 0.5
        group.score *= _prominence(group, layout)
    for outer, inner in permutations(finalists, 2):
        if outer.score > inner.score > outer.score / 4 and _holds_cards(outer, inner, layout):
            outer.score = 0.9 * inner.score
    for group in sorted(_widest(finalists, pager), key=lambda group: -group.score):
        is_rich = (
            len(group.slots) > 1 or group.are_priced or group.is_paged or layout.length(group.nodes[0]) > 40
        )
        is_at_edge = layout.is_at_edge(group.heads[0])
        if found := selector_for(page, group.heads) or _selector_with_strangers(page, group):
            heads = list({node.mem_id: node for node in page.css(found)}.values())
            nodes = group.nodes if group.has_siblings else heads
            yield _without_advertisements(
                page,
                Rows(
                    found,
                    nodes,
                    group.score,
                    group.has_siblings,
                    is_at_edge,
                    is_rich,
                    heads,
                    group.length(layout) / layout.whole_length,
                    group.is_paged,
                ),
            )


def _selector_with_strangers(page: LexborNode, group: _Group) -> str | None:
    """Where nothing tells the rows from a banner among them, the rows and the banner are better than nothing."""
    parents = {parent.mem_id: parent for node in group.heads if (parent := node.parent)}
    kin = [node for parent in parents.values() for node in children(parent) if node.tag == group.heads[0].tag]
    is_close = len(group.heads) < len(kin) <= 1.25 * len(group.heads) and not group.has_siblings
    return selector_for(page, kin) if is_close else None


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


def _levels(page: LexborNode) -> Iterator[tuple[LexborNode, int, list[LexborNode]]]:
    """Each element, a number for the path of tags that leads to it, and its children."""
    level = [(page, 0)]
    for _ in range(MAX_DEPTH):
        parents, level = level, []
        for parent, path in parents:
            inner = children(parent)
            level += ((node, hash((path, node.tag))) for node in inner)
            yield parent, path, inner


def _repeats(page: LexborNode) -> list[list[LexborNode]]:
    """Elements that share a parent, or a path and a class. Grids part their rows among several parents."""
    groups: dict[tuple[object, ...], list[LexborNode]] = defaultdict(list)
    for parent, path, inner in _levels(page):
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


def _any_classes(node: LexborNode) -> list[str]:
    """The telling ones, if it has some."""
    return classes(node) or attribute(node, "class").split()


def _without_strangers(nodes: list[LexborNode], texts: _Texts, layout: PageLayout) -> list[LexborNode]:
    """Beside its rows, a list's box often holds a caption, a pager or a banner."""
    nodes = [node for node in nodes if node.text().strip()]
    if not 2 < len(nodes) <= _MOST_ROWS_COMPARED:
        return nodes
    counts = Counter(place for node in nodes for place in texts[node])
    usual = {place for place, count in counts.items() if count > len(nodes) / 2}
    shapes = Counter(map(_shape, nodes))
    alike = [
        node
        for node in nodes
        if len(usual & texts[node].keys()) >= 0.4 * len(usual)
        or (shapes[_shape(node)] > len(nodes) / 2 and classes(node) and node.css_first("a[href]"))
    ]
    # A table's head, or its last line, is known by having no link where all the rows have one.
    linked = [node for node in alike if node.css_first("a[href]")]
    if len(linked) > 3 and ids_of(alike[1:-1]) <= ids_of(linked):
        alike = [node for node in alike if node.css_first("a[href]") or looks_like_money(node.text())]
    central = [node for node in alike if not layout.is_at_edge(node)]
    return central if len(central) > 1 else alike


def _shape(node: LexborNode) -> tuple[object, ...]:
    return node.tag, *classes(node)[:1], len(children(node)) if node.tag == "tr" else 0


def _runs_of_siblings(page: LexborNode, texts: _Texts) -> Iterator[_Group]:
    """Records without a box of their own, such as a <dt> and its <dd>, or a heading and its paragraphs."""
    for _, _, inner in _levels(page):
        places: dict[tuple[object, ...], list[int]] = defaultdict(list)
        for place, node in enumerate(inner if len(inner) > 5 else []):
            if node.text().strip() and not is_table_head(node):
                places[_shape(node)].append(place)
        repeated = [found for found in places.values() if len(found) > 2]
        repeated = _from_first_of_a_record(repeated, inner)
        if repeated and _are_spaced(repeated[0]):
            alone, *later = (_Group([inner[place] for place in found], texts) for found in repeated)
            group = _Group(alone.heads, texts, has_siblings=True)
            if 0 < len(alone.slots) < len(group.slots) and not any(
                _are_rows_too(each, alone) for each in later
            ):
                yield group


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


def _are_rows_too(later: _Group, first: _Group) -> bool:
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


def _richness(group: _Group) -> float:
    if not (slots := group.slots):
        return 0
    length = sum(min(sum(map(len, texts)) / len(texts), 80) for texts in slots)
    score = (
        math.log2(len(group.nodes)) * min(max(len(slots), 2 * group.are_priced), 6) * math.log2(2 + length)
    )
    # Of a card and the grid cell around it, the one with a name gives the better selector.
    is_named = set.intersection(*(set(classes(node)) for node in group.heads[:_MOST_ROWS_COMPARED]))
    return (
        score
        * (2 if group.are_priced else 1)
        * (1.1 if is_named else 1)
        * (0.85 if group.has_siblings else 1)
    )


def _prominence(group: _Group, layout: PageLayout) -> float:
    """The main list takes up much of the page, stands by the pager, and its rows lead to pages of their own."""
    signs = [(group.are_linked, 1.5), (group.are_headed, 1.25), (group.is_paged, 1.6)]
    share = min(1, group.length(layout) / layout.whole_length)
    return (0.2 + math.sqrt(share)) * math.prod(weight for is_so, weight in signs if is_so)


def _holds_cards(outer: _Group, inner: _Group, layout: PageLayout) -> bool:
    """Whether the outer ones are only the lines of a grid, or the sections of a list."""
    return (
        len(inner.heads) >= 1.5 * len(outer.heads)
        and len(inner.slots) > 1
        and inner.are_linked
        and (inner.are_headed or inner.are_priced or most(inner.sample, lambda row: row.css_first("img")))
        and not outer.has_siblings
        and inner.length(layout) > 0.7 * outer.length(layout)
        and most(inner.heads[:_MOST_ROWS_COMPARED], partial(_lies_in, ids_of(outer.heads)))
    )


def _widest(groups: Sequence[_Group], pager: LexborNode | None) -> list[_Group]:
    """The rows that are on sale, or pinned, have a class and a text more than the others, but are no list."""
    kept: list[tuple[_Group, set[int]]] = []
    for group in sorted(groups, key=lambda group: -len(group.heads)):
        own = ids_of(group.heads)
        wider = [other for other, ids in kept if own < ids and other.has_siblings == group.has_siblings]
        for whole in wider:
            if pager and _is_parted_by(pager, group, whole):
                whole.score = min(whole.score, group.score / 2)
        fitting = next(
            (each for each in wider if each.score >= 0.6 * group.score and _are_of_a_kind(group, each)), None
        )
        if fitting:
            fitting.score = max(fitting.score, group.score)
        else:
            kept.append((group, own))
    return [group for group, _ in kept]


def _is_parted_by(pager: LexborNode, part: _Group, whole: _Group) -> bool:
    """Whether the box of the pager and these rows leaves out the others, which are then a teaser in the same style."""
    box = common_box(pager, part.heads[0], part.heads[-1])
    inside = [node for node in whole.heads if _lies_in({box.mem_id}, node)]
    return part.is_paged and len(inside) == len(part.heads) > len(whole.heads) / 2


def _are_of_a_kind(part: _Group, whole: _Group) -> bool:
    own = ids_of(part.heads)
    others = (row for head, row in zip(whole.heads, whole.nodes, strict=True) if head.mem_id not in own)
    return all(
        len(part.usual & whole.texts[row].keys()) >= 0.4 * len(part.usual)
        for row in islice(others, _MOST_ROWS_COMPARED)
    )


def _lies_in(boxes: set[int], node: LexborNode) -> bool:
    return any(box.mem_id in boxes for box in ancestors(node))


def _without_advertisements(page: LexborNode, rows: Rows) -> Rows:
    if rows.has_siblings or not (marks := advertisement_marks(rows.nodes[:_MOST_ROWS_COMPARED])):
        return rows
    selector = rows.selector + "".join(f":not({mark})" for mark in marks)
    nodes = page.css(selector)
    return replace(rows, selector=selector, nodes=nodes, heads=nodes) if len(nodes) > 1 else rows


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
            name = position if has_columns else _any_classes(child)[:1]
            unnamed = position if not name and not children(child) else ""
            # One row's title may be bold, and the next one's not.
            is_style = child.tag in ("b", "strong", "font") and len(inner) == 1 and not text
            places[child.mem_id] = place if is_style else f"{place}/{child.tag}{name}{unnamed}"
    return texts


def _lies_within(inner: Sequence[LexborNode], outer: Sequence[LexborNode]) -> bool:
    boxes = ids_of(outer)
    return any(each.mem_id in boxes for node in inner[:_SAMPLE] for each in (node, *ancestors(node)))


def _shares_a_parent(one: Rows, other: Rows) -> bool:
    run, rest = (one, other) if one.has_siblings else (other, one)
    parent = run.heads[0].parent
    return parent is not None and _lies_within(rest.heads, [parent])
