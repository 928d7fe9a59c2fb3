"""A page as a shopper reads it: its texts in order, its title and its buy button."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from selectolax.lexbor import LexborNode

from scrapewatch.formats.product import hints, vocabulary
from scrapewatch.formats.product.page import ProductPage
from scrapewatch.values.prices import may_be_money, words
from scrapewatch.values.prices.elements import joined
from scrapewatch.values.prices.numbers import tidy
from scrapewatch.values.stock import CONDITIONAL

MAX_ELEMENTS = 100_000
_UNREAD_TAGS = frozenset(
    {"script", "style", "template", "noscript", "svg", "iframe", "textarea", "img", "-comment"}
)
_REGIONS = hints.CHROME | hints.OTHERS | hints.BREADCRUMB | hints.LINK | hints.HIDDEN | hints.BUY
_LINK = 'a[href]:not([href^="#"], [href^="javascript:"])'
_PICTURE_LINK = f"{_LINK} img"
_HEADING_LINK = f":is(h2, h3, h4, h5) {_LINK}, {_LINK}:has(h2, h3, h4, h5)"
_SMALL_CARD, _CARD, _LARGE_CARD = 4, 20, 40
"""In texts."""
_SAME_NAME = 0.4
_MOST_OWN_BUTTONS = 4
_POSSIBLE_TITLE, _SURE_TITLE = 1.4, 2
_REACH = 400
"""How many texts after the title can still be about its product."""


@dataclass(slots=True, eq=False)
class Box:
    """An element. It holds the texts from `start` up to `end`."""

    node: LexborNode
    parent: "Box | None"
    hints: int
    start: int
    end: int = 0
    context: int = 0
    """The hints that it has or inherits."""

    def outwards(self, limit: int) -> Iterator["Box"]:
        box: Box | None = self
        while box and limit:
            yield box
            box, limit = box.parent, limit - 1

    def close_hints(self, most_texts: int) -> int:
        """Its hints, and those of the small elements around it."""
        found = self.context
        for box in self.outwards(5):
            if box is self or box.end - box.start <= most_texts:
                # The innermost element that says which price this is has the last word.
                found |= box.hints & ~hints.ROLES if found & hints.ROLES else box.hints
        return found & ~hints.CURRENT if found & hints.FORMER else found


def _is_menu(box: Box) -> bool:
    """Menus and footers are half of a page's elements, and not worth the time."""
    return bool(box.hints & hints.CHROME) and box.node.tag != "header" and not box.node.css_first("h1, main")


def _kind_of(box: Box) -> tuple[object, ...]:
    return box.parent, box.node.tag, *(box.node.attributes.get("class") or "").split()[:1]


class Layout:
    def __init__(self, page: ProductPage, names: list[str]) -> None:
        self.page = page
        self.texts: list[str] = []
        self.owners: list[Box] = []
        """For each text, the element that holds it."""
        self._boxes: list[Box] = []
        if page.tree.body:
            self._read(page.tree.body)
        self.title = self._find_title(names)
        # What wraps the title is the product's own region, whatever its classes say.
        for box in self.title.outwards(MAX_ELEMENTS) if self.title else ():
            box.hints &= ~_REGIONS
        self._inherit()
        self._free_buy_box()
        if self._mark_cards():
            self._inherit()

    def text_of(self, box: Box) -> str:
        return joined(self.texts[box.start : min(box.end, box.start + 12)])

    @property
    def anchor(self) -> int:
        """The place of the title's last text."""
        return self.title.end - 1 if self.title else 0

    def own_places(self, reach: int = _REACH) -> Iterator[int]:
        """The texts around the title that are not about something else, nearest first."""
        anchor = self.anchor
        places = range(max(anchor - 15, 0), min(anchor + reach, len(self.texts)))
        for place in sorted(places, key=lambda each: max(each - anchor, 3 * (anchor - each))):
            if not self.owners[place].context & (hints.CHROME | hints.OTHERS):
                yield place

    @cached_property
    def buy_button(self) -> int | None:
        shown_first = sorted(self.own_places(), key=lambda place: self.owners[place].context & hints.HIDDEN)
        return next(filter(self._is_buy_button, shown_first), None)

    @property
    def sells_many(self) -> bool:
        """Whether buy buttons repeat under the title, as in a category. A product may have one for each screen."""
        shown = (place for place in self.own_places() if not self.owners[place].context & hints.HIDDEN)
        return sum(map(self._is_buy_button, shown)) > _MOST_OWN_BUTTONS

    @cached_property
    def end_of_product(self) -> int:
        """The place of the first heading that announces other products, and is followed by one."""
        for place in range(self.anchor + 1, min(self.anchor + _REACH, len(self.texts))):
            text, context = self.texts[place], self.owners[place].context
            is_heading = context & hints.HEADING and vocabulary.OTHER_PRODUCTS.begin(text)
            is_prose = not context & (hints.LINK | hints.CONTROL | hints.HIDDEN) and len(text) < 50
            if (is_heading or (is_prose and vocabulary.SUGGESTION.begin(text))) and self._has_goods(place):
                return place
        return len(self.texts)

    def _has_goods(self, heading: int) -> bool:
        """Above the first price, mere links are more likely the product's other sizes."""
        following = range(heading + 1, min(heading + 9, len(self.texts)))
        if any(map(self._seems_a_price, range(self.anchor, heading))):
            return any(self.is_link(place) or self._seems_a_price(place) for place in following)
        sections = (box for box in self.owners[heading].outwards(9) if box.end > heading + 2)
        end = next((box.end for box in sections), following.stop)
        return any(map(self._seems_a_price, range(heading + 1, min(end, heading + 20))))

    def _seems_a_price(self, place: int) -> bool:
        return bool(self.owners[place].hints & hints.PRICE or may_be_money(self.texts[place][:40]))

    def _free_buy_box(self) -> None:
        """What wraps a page's only buy button is no carousel of other products, whatever its classes say."""
        places = range(self.anchor, min(self.anchor + _REACH, len(self.texts))) if self.title else ()
        buttons = [place for place in places if self._says_buy(place)]
        if len(buttons) != 1 or not self.owners[buttons[0]].context & hints.OTHERS:
            return
        regions = [box for box in self.owners[buttons[0]].outwards(MAX_ELEMENTS) if box.hints & hints.OTHERS]
        texts = range(regions[-1].start, buttons[0]) if regions else ()
        if not any(self.is_link(place) or self.owners[place].context & hints.HEADING for place in texts):
            for box in regions:
                box.hints &= ~hints.OTHERS
            self._inherit()

    def _mark_cards(self) -> bool:
        """Siblings that each hold a link and then a price are other products, whatever they are called."""
        alike: dict[tuple[object, ...], set[Box]] = defaultdict(set)
        for place in range(max(self.anchor - 50, 0), min(self.anchor + _REACH, len(self.texts))):
            if self._seems_a_price(place):
                for box in self._cards_around(place):
                    alike[_kind_of(box)].add(box)
        cards = [box for boxes in alike.values() for box in boxes if self._is_card(box, len(boxes))]
        # In a row of cards, the one that is too long or has no link is a card too.
        rows = {kind for kind, boxes in alike.items() if len(boxes) > 3 and len(kind) > 2}
        parents = {kind[0] for kind in rows}
        cards += [
            box
            for box in self._boxes
            if box.parent in parents and _kind_of(box) in rows and not box.start <= self.anchor < box.end
        ]
        for box in cards:
            box.hints |= hints.OTHERS
        return bool(cards)

    def _is_card(self, box: Box, alike: int) -> bool:
        if box.end - box.start > _CARD:
            return alike > 3
        return alike > 1 or self._is_lone_card(box)

    def _is_lone_card(self, box: Box) -> bool:
        """As in a category of one: its picture and its heading link to one page, under a name that is not ours."""
        pictured = {link.attributes["href"] for link in box.node.css(f"{_LINK}:has(img)")}
        return any(
            link.attributes["href"] in pictured and self.page.likeness_to_name(link.text()) < _SAME_NAME
            for link in box.node.css(_HEADING_LINK)
        )

    def _cards_around(self, place: int) -> Iterator[Box]:
        for box in self.owners[place].outwards(7):
            if box.end - box.start > _LARGE_CARD or (self.title and box.start <= self.anchor < box.end):
                return
            if any(map(self.is_link, range(box.start, place))) or box.node.css_first(_PICTURE_LINK):
                yield box

    def is_link(self, place: int) -> bool:
        return bool(self.owners[place].context & hints.LINK) and len(self.texts[place]) > 3

    def may_name_a_product(self, place: int) -> bool:
        kinds = (words.CHARGE, words.INSTALMENT, CONDITIONAL, vocabulary.PRICE_LABEL)
        text = self.texts[place]
        return self.is_link(place) and not text[0].isdigit() and not any(kind.within(text) for kind in kinds)

    def is_in_a_small_card(self, place: int) -> bool:
        """One of a name, a price and little more."""
        return any(
            box.node.css_first(_PICTURE_LINK) or any(map(self.may_name_a_product, range(box.start, place)))
            for box in self.owners[place].outwards(4)
            if box.end - box.start <= _SMALL_CARD and not box.start <= self.anchor < box.end
        )

    def texts_shared_with_title(self, place: int) -> int:
        """The size of the smallest element that holds both this text and the title."""
        boxes = self._around_title
        index = bisect_left(boxes, True, key=lambda box: box.start <= place < box.end)
        return boxes[index].end - boxes[index].start if index < len(boxes) else len(self.texts)

    @cached_property
    def _around_title(self) -> list[Box]:
        return list(self.title.outwards(MAX_ELEMENTS)) if self.title else []

    def _is_buy_button(self, place: int) -> bool:
        return self.anchor <= place < self.end_of_product and self._says_buy(place)

    @cached_property
    def buy_button_before_title(self) -> int | None:
        """A right-hand column can come first in the HTML."""
        places = range(self.anchor - 1, max(self.anchor - 150, -1), -1)
        wanted = hints.BUY | hints.CONTROL
        looked_at = wanted | hints.CHROME | hints.OTHERS | hints.HIDDEN
        return next((place for place in places if self.owners[place].context & looked_at == wanted), None)

    def _says_buy(self, place: int) -> bool:
        box, text = self.owners[place], self.texts[place]
        if len(text) > 40:
            return False
        if box.context & hints.BUY and box.context & hints.CONTROL:
            return True
        is_control = box.context & (hints.CONTROL | hints.BUY) or box.close_hints(most_texts=2) & hints.ACTION
        return bool(is_control) and vocabulary.BUY.within(text)

    def _read(self, body: LexborNode) -> None:
        box: Box | None = Box(body, None, 0, 0)
        node = body.first_child
        while box:
            if node is None or len(self._boxes) >= MAX_ELEMENTS:
                box.end = len(self.texts)
                node, box = box.node.next, box.parent
            elif (tag := node.tag) == "-text":
                self._add(node.text_content, box)
                node = node.next
            elif not tag or tag in _UNREAD_TAGS:
                node = node.next
            else:
                box = self._open(node, tag, box)
                node = None if _is_menu(box) else node.first_child

    def _open(self, node: LexborNode, tag: str, parent: Box) -> Box:
        attributes = node.attributes
        own = hints.hints_of(tag, attributes)
        if tag == "footer" and parent.context & hints.MAIN:
            own &= ~hints.CHROME
        box = Box(node, parent, own, len(self.texts), 0, (own | parent.context) & hints.INHERITED)
        self._boxes.append(box)
        if tag == "input" and attributes.get("type") in ("submit", "button", "image"):
            box.hints |= hints.CONTROL
            self._add(attributes.get("value") or attributes.get("alt"), box)
        return box

    def _add(self, text: str | None, box: Box) -> None:
        if text and not text.isspace() and (text := tidy(text[:2000])):
            self.texts.append(text)
            self.owners.append(box)

    def _inherit(self) -> None:
        for box in self._boxes:
            box.context = (box.hints | (box.parent.context if box.parent else 0)) & hints.INHERITED

    def _find_title(self, names: list[str]) -> Box | None:
        boxes = [
            box for box in self._boxes if box.hints & (hints.HEADING | hints.NAME) and box.end > box.start
        ]
        scores = {box: self._title_score(box, names) for box in boxes[:300]}
        if not any(box.node.tag == "h1" and score >= _SURE_TITLE for box, score in scores.items()):
            scores |= {box: self._title_score(box, names) for box in self._short_texts()}
        best = max(scores, key=scores.__getitem__, default=None)
        if not best or scores[best] < _POSSIBLE_TITLE:
            return None
        if best.node.tag == "h1":
            return best
        # A page names its product before it describes it, or recommends its like.
        enough = max(scores[best] - 0.8, _POSSIBLE_TITLE)
        rivals = [box for box, score in scores.items() if score >= enough and not box.context & _REGIONS]
        return min([best, *rivals], key=lambda box: box.start)

    def _short_texts(self) -> Iterator[Box]:
        for text, box in zip(self.texts[:2000], self.owners, strict=False):
            if 5 < len(text) < 200 and box.end - box.start < 4:
                yield box

    def _title_score(self, box: Box, names: list[str]) -> float:
        text = self.text_of(box)
        likeness = 1 if text in names else self.page.likeness_to_title(text)
        kind = 1.5 if box.node.tag == "h1" else 0.4 * bool(box.hints & hints.HEADING)
        against = [hints.BREADCRUMB, hints.LINK, hints.HIDDEN, hints.OTHERS]
        is_logo = (
            box.node.tag == "h1"
            and self.owners[box.start].context & hints.LINK
            and box.context & hints.CHROME
        )
        penalty = sum(0.3 for hint in against if box.context & hint) + 1.5 * bool(is_logo)
        return 3 * likeness + kind + 0.4 * bool(box.hints & hints.NAME) - penalty
