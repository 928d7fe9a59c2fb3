"""Which page of a list this is, by its address and by its row of page numbers."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.reading.elements import ancestors, attribute, descendants

_PAGE_WORDS = (
    "page|paged|pagina|página|pag|pg|pn|p|seite|strona|strana|stranka|stranica|sayfa|sida|side|sivu|oldal|trang"
    "|halaman|hal"
)
PAGE_PARAMETER = re.compile(
    rf"({_PAGE_WORDS}|.*(page|pag|pg)\W?_?(no|nr|num|number|index|n_\d+)?\]?|pagina\w+|nrp|_pgn)",
    re.IGNORECASE,
)
OFFSET_PARAMETER = re.compile(
    r".*(offset|start|skip)(_?(at|row|index))?\]?|from|begin|first|st|nao", re.IGNORECASE
)
SIZE_PARAMETER = re.compile(
    r".*(per\W?_?page|page\W?_?size|on_?page)\]?|limit|size|count|rows", re.IGNORECASE
)
_IN_PATH = re.compile(
    rf"[/_,.-](?:(?:{_PAGE_WORDS}|index)[/_=:,-]?|(?P<offset>(?:offset|start)[/_=:,-]?))(?P<number>\d{{1,6}})(?=$|[/.,_-])",
    re.IGNORECASE,
)
_LAST_NUMBER = re.compile(r"[/_-](?P<number>\d{1,3})(?=/?$|\.\w{3,5}$)")
_CURSOR = re.compile(r"[?&][\w-]*(after|before|cursor|max|token|continu\w+)[\w-]*=", re.IGNORECASE)
_NUMBER = re.compile(
    r"\W{0,3}(?:(?:page|seite|página|pagina|strona|стр\.?|第) ?)?(\d{1,5}) ?[页頁]?\W{0,3}", re.IGNORECASE
)
_RANGE = re.compile(r"\W?(\d{1,5}) ?[-–] ?(\d{1,5})\W?")
CURRENT_NAME = re.compile(
    r"(?<![a-z])(active|current|cur|curr|selected|sel|on|now|this)(?![a-z])|(?-i:Active|Current|Selected)",
    re.IGNORECASE,
)
_LEVELS = 4
_MOST_NODES = 400
_DAYS_IN_A_WEEK = 7


class Position(NamedTuple):
    stem: str
    """The path without the number, which the pages of one list share."""
    number: int | None = None
    is_offset: bool = False
    parameter: str | None = None
    is_named: bool = True
    """A bare number at the end of a path may as well be an id."""


def position_of(url: str) -> Position:
    parts = urlsplit(url)
    path = unquote(parts.path)
    numbers = [
        (name, int(value)) for name, value in parse_qsl(parts.query) if re.fullmatch(r"\d{1,7}", value)
    ]
    # `p` is also the usual name for the id of a post, so any other name goes first.
    for name, number in sorted(
        numbers, key=lambda pair: (pair[0] == "p", not PAGE_PARAMETER.fullmatch(pair[0]))
    ):
        is_offset = bool(OFFSET_PARAMETER.fullmatch(name))
        if (is_offset or PAGE_PARAMETER.fullmatch(name)) and not SIZE_PARAMETER.fullmatch(name):
            return Position(_stem(path), number, is_offset, name)
    if found := [*_IN_PATH.finditer(path)][-1:] or [*_LAST_NUMBER.finditer(path)]:
        (match,) = found
        stem = _stem(path[: match.start()] + path[match.end() :])
        # `/p/7` is a product more often than a page.
        is_named = match.re is _IN_PATH and not match[0].lower().startswith("/p/")
        return Position(stem, int(match["number"]), is_named and bool(match["offset"]), is_named=is_named)
    return Position(_stem(path))


def steps_between(here: str, there: str) -> int | None:
    """How many pages, or rows for an offset, one address lies after another of the same list."""
    start, end = position_of(here), position_of(there)
    if start.number is not None and not start.is_named and end.stem == _stem(unquote(urlsplit(here).path)):
        start = Position(end.stem)
    if start.stem != end.stem or (start.number is None and end.number is None):
        return None
    if end.number is None:
        return -1 if start.is_named else None
    if start.number is None or (start.parameter or "").lower() != (end.parameter or "").lower():
        return end.number - (0 if end.is_offset else 1)
    return end.number - start.number


def is_paged(url: str) -> bool:
    position = position_of(url)
    is_an_id = position.parameter == "p" and (position.number or 0) > 999
    return (position.number is not None and position.is_named and not is_an_id) or bool(_CURSOR.search(url))


def _stem(path: str) -> str:
    return re.sub(r"(/(index|default))?(\.\w{3,5})?/*$", "", path).lower()


@dataclass(frozen=True)
class NumberedPager:
    box: LexborNode
    links: dict[int, LexborNode]
    current: int | None
    mark: LexborNode | None
    """The element that shows the current number, if it has one of its own."""

    @property
    def following(self) -> LexborNode | None:
        return self.links.get((self.current or 1) + 1)


def numbered_pagers(page: LexborNode, leads_here: Callable[[LexborNode], bool]) -> Iterator[NumberedPager]:
    """Each in the smallest box that shows which page is current, or else that holds several numbers."""
    boxes: dict[int, list[tuple[int, LexborNode]]] = defaultdict(list)
    nodes: dict[int, tuple[int, LexborNode]] = {}
    for link in page.css("a, button"):
        if (number := number_of(link)) is not None:
            around = list(ancestors(link))
            for level, box in enumerate(around[:_LEVELS]):
                boxes[box.mem_id].append((number, link))
                nodes[box.mem_id] = len(around) - level, box
    taken: set[int] = set()
    for _, box in sorted(nodes.values(), key=lambda pair: -pair[0]):
        links = boxes[box.mem_id]
        is_free = taken.isdisjoint(link.mem_id for _, link in links)
        if is_free and (pager := _pager(box, links, leads_here)):
            taken |= {link.mem_id for _, link in links}
            yield pager


def number_of(node: LexborNode) -> int | None:
    """A range such as 21-40 counts as the page that it is."""
    text = " ".join(node.text()[:200].split())
    if found := _NUMBER.fullmatch(text):
        return int(found[1])
    if (found := _RANGE.fullmatch(text)) and (size := int(found[2]) - int(found[1]) + 1) > 2:
        return int(found[2]) // size if int(found[2]) % size == 0 else None
    return None


def _pager(
    box: LexborNode, found: list[tuple[int, LexborNode]], leads_here: Callable[[LexborNode], bool]
) -> NumberedPager | None:
    numbers = [number for number, _ in found]
    if numbers != sorted(set(numbers)) or _is_a_calendar(box):
        return None
    links = dict(found)
    marked = [(number, link) for number, link in found if _is_marked(link)]
    here = [(number, link) for number, link in found if leads_here(link)]
    plain = list(_plain_numbers(box, links))
    for candidates in (marked, here, plain):
        if len(candidates) == 1 or (candidates is plain and candidates):
            current, mark = candidates[0]
            others = {number: link for number, link in found if number != current}
            if current + 1 in others or current - 1 in others:
                return NumberedPager(box, others, current, mark)
    is_a_row = len(numbers) > 1 and numbers[0] <= 2 and numbers[1] == numbers[0] + 1
    return NumberedPager(box, links, None, None) if is_a_row else None


def _is_marked(link: LexborNode) -> bool:
    box = link.parent
    own = [link, box] if box and box.text().strip() == link.text().strip() else [link]
    return (not attribute(link, "href") and link.tag == "a") or any(
        attribute(node, "aria-current") not in ("", "false") or CURRENT_NAME.search(attribute(node, "class"))
        for node in own
    )


def _plain_numbers(box: LexborNode, links: dict[int, LexborNode]) -> Iterator[tuple[int, LexborNode | None]]:
    """Numbers that are no links, and fill a gap among those that are. One with an element of its own is first."""
    nodes = list(islice(descendants(box), _MOST_NODES))
    if len(nodes) == _MOST_NODES or len(box.text().split()) > 30 + 2 * len(links):
        return

    def fits(number: int | None) -> bool:
        return number is not None and number not in links and (number + 1 in links or number - 1 in links)

    own = [(number_of(node), node) for node in nodes[1:] if not node.css_first("a[href]")]
    bare = [
        (int(digits), None) for node in nodes for digits in re.findall(r"\b\d{1,5}\b", node.text(deep=False))
    ]
    fitting = [(number, node) for number, node in [*own, *bare] if number is not None and fits(number)]
    yield from sorted(fitting, key=lambda pair: pair[0] + 1 not in links)


def _is_a_calendar(box: LexborNode) -> bool:
    around = [box, *islice(ancestors(box), 4)]
    if any("calendar" in f"{attribute(node, 'class')} {attribute(node, 'id')}".lower() for node in around):
        return True
    table = next((node for node in around if node.tag == "table"), None)
    weeks = [row for row in (table.css("tr") if table else []) if len(row.css("td")) == _DAYS_IN_A_WEEK]
    return len(weeks) > 2 and all(len(row.text().split()) <= _DAYS_IN_A_WEEK for row in weeks)
