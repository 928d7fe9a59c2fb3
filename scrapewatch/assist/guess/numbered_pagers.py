"""A row of page numbers, and which of them is the page that is shown. Numbers read the same in any language."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.reading.elements import ancestors, attribute, descendants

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
