"""The selector for a list, a part of a text or a control that the user points at."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.rows import likely_rows
from scrapewatch.assist.guess.selectors import classes, having_text, names, selector_for
from scrapewatch.assist.pointing.page import NumberedPage
from scrapewatch.formats.documents import joined
from scrapewatch.model.errors import SettingsError
from scrapewatch.reading.elements import (
    ancestors,
    attribute,
    children,
    descendants,
    ids_of,
    own_text,
    shown_text,
)

_CONTROLS = ("a", "button", "input", "select", "textarea", "label", "summary")
_BY_PLACE = re.compile(r":(nth|first|last)-")
_LISTS_CONSIDERED = 12
_LONGEST_LABEL = 40


def list_at(page: NumberedPage, number: int, present: str | None) -> str:
    """The selector of a list that has this element in a row. `present` is taken only if there is no other."""
    node = page.element(number)
    around = ids_of([node, *ancestors(node)])
    lists = [rows for rows in islice(likely_rows(page.root), _LISTS_CONSIDERED) if not rows.has_siblings]
    # Whoever points at a row itself, or at the box around the rows, has said how the list is cut.
    exact = [rows for rows in lists if node.mem_id in ids_of(rows.heads) | _parents(rows.heads)]
    holding = [rows for rows in lists if around & ids_of(rows.heads)]
    found = [rows.selector for rows in [*exact, *holding]]
    found += filter(None, (selector_for(page.root, alike) for alike in _repeats_around(node)))
    if not found:
        raise SettingsError("nothing like this is repeated on the page", advice="point at a part of a row")
    taken = ids_of(page.document.nodes(page.root, present)) if present else set()
    return next((each for each in found if ids_of(page.root.css(each)) != taken), found[0])


def part_at(page: NumberedPage, number: int) -> str:
    """For a part of a text. A heading stands for its section: all up to the next heading of its rank."""
    node = page.element(number)
    heading = next((each for each in [node, *islice(ancestors(node), 2)] if _is_heading(each)), None)
    if not heading or heading.tag == "h1":
        return _selector(page.root, node)
    own = _selector(page.root, heading)
    peers = ", ".join(f"h{rank}" for rank in range(2, int(str(heading.tag)[1]) + 1))
    peers = f":is({peers})" if "," in peers else peers
    section = f"{own}, {own} ~ :not({peers}, {own} ~ {peers} ~ *)"
    return section if page.root.css(section)[1:] else own


def control_at(page: NumberedPage, number: int) -> str:
    """For the button, link or box that the element is a part of."""
    node = page.element(number)
    control = next((each for each in [node, *islice(ancestors(node), 4)] if _is_control(each)), node)
    selector, words, name = _selector(page.root, control), shown_text(control), attribute(control, "name")
    is_named = re.search(r"[#.\[]", selector) and " " not in selector and not _BY_PLACE.search(selector)
    if is_named:
        return selector
    by_name = f"{control.tag}[name='{name}']"
    if re.fullmatch(r"[\w\[\]-]+", name) and len(page.root.css(by_name)) == 1:
        return by_name
    namesakes = [each for each in page.root.css("a, button") if shown_text(each) == words]
    return f"text:{words}" if 0 < len(words) <= _LONGEST_LABEL and len(namesakes) == 1 else selector


def link_at(page: NumberedPage, number: int) -> str | None:
    """Where the element leads, unless it takes a script to find out."""
    node = page.element(number)
    links = [each for each in [node, *ancestors(node)] if each.tag == "a"] or node.css("a[href]")
    href = attribute(links[0], "href") if links else ""
    if not href or href.lower().startswith(("#", "javascript:")):
        return None
    return joined(page.document.base_url(page.response.url), href)


def selector_at(page: NumberedPage, number: int) -> str:
    """For this element alone."""
    return _selector(page.root, page.element(number))


def _selector(root: LexborNode, node: LexborNode) -> str:
    """By a name, else by its own words or its heading's, and only then by its place."""
    usual = selector_for(root, [node])
    if usual and not _BY_PLACE.search(usual):
        return usual
    for selector in [*_by_heading(node), usual, *_by_place(node)]:
        if selector and ids_of(root.css(selector)) == {node.mem_id}:
            return selector
    raise SettingsError("no selector finds just this", advice="point at the box around it")


def _by_heading(node: LexborNode) -> Iterator[str]:
    if _is_heading(node) and (words := having_text(node)):
        yield f"{node.tag}{words}"
    elders = list(takewhile(lambda each: each.mem_id != node.mem_id, _siblings(node)))
    if elders and _is_heading(elders[-1]) and (words := having_text(elders[-1])):
        yield f"{elders[-1].tag}{words} + {node.tag}"
    for heading in children(node)[:1]:
        if _is_heading(heading) and (words := having_text(heading)):
            yield f"{node.tag}:has(> {heading.tag}{words})"


def _by_place(node: LexborNode) -> Iterator[str]:
    """From the nearest box that has a name."""
    path: list[str] = []
    for each in [node, *ancestors(node)]:
        anchors = ["body"] if each.tag == "body" else names(each)[:1]
        if path and anchors:
            yield " > ".join([*anchors, *path])
        alike = [other.mem_id for other in _siblings(each) if other.tag == each.tag]
        place = f":nth-of-type({alike.index(each.mem_id) + 1})" if alike[1:] else ""
        path.insert(0, f"{each.tag}{place}")


def _repeats_around(node: LexborNode) -> list[list[LexborNode]]:
    """From the inside out, each element that has siblings of its make, with those."""
    rich, poor = [], []
    for each in [node, *ancestors(node)]:
        make = each.tag, classes(each)[:1]
        alike = [other for other in _siblings(each) if (other.tag, classes(other)[:1]) == make]
        if len(alike) < 2 or each.tag in ("td", "th"):
            continue
        # The tags of one row repeat too, but hold one text each.
        if sum(bool(own_text(inner)) for inner in descendants(each)) > 1:
            rich.append(alike)
        else:
            poor.append(alike)
    return rich + poor


def _siblings(node: LexborNode) -> list[LexborNode]:
    """The element is among them."""
    return children(node.parent) if node.parent else []


def _parents(nodes: Iterable[LexborNode]) -> set[int]:
    return ids_of(node.parent for node in nodes if node.parent)


def _is_heading(node: LexborNode) -> bool:
    return bool(re.fullmatch("h[1-6]", node.tag or ""))


def _is_control(node: LexborNode) -> bool:
    return node.tag in _CONTROLS or attribute(node, "role") == "button"
