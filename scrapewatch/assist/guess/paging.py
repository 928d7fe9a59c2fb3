"""A listing's link to its next page. No one sign is sure, so each address collects the signs that speak for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from urllib.parse import parse_qsl, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess import paging_words as words
from scrapewatch.assist.guess.numbered_pagers import CURRENT_NAME, NumberedPager, number_of, numbered_pagers
from scrapewatch.assist.guess.page_addresses import is_paged, position_of, steps_between
from scrapewatch.assist.guess.result import Said
from scrapewatch.assist.guess.selectors import having_text, names
from scrapewatch.model.urls import public_url, without_fragment
from scrapewatch.reading.elements import PLAIN_NAME, ancestors, attribute, descendants, lie_within, shown_text
from scrapewatch.reading.urls import Same, address_key, site_of

_WEIGHTS = {
    "follows the current number": 4,
    "rel": 3.5,
    "next address": 2.5,
    "word": 2,
    "name": 1.5,
    "arrow": 1,
    "more": 1,
    "in a pager": 1,
    "paged address": 1,
    "second number": 1,
    "other number": -3,
    "earlier address": -6,
    "not next": -2,
}
_LIKELY, _SURE = 2, 3
_LONGEST_LABEL = 45
_QUOTABLE = re.compile(r"[^'\\\n@,\d]+")


@dataclass
class Onward:
    """An address that may be the next page's, with the links to it."""

    url: str
    links: list[LexborNode] = field(default_factory=list)
    signs: set[str] = field(default_factory=set)

    @property
    def weight(self) -> float:
        return sum(_WEIGHTS[sign] for sign in self.signs)

    @property
    def is_sure(self) -> bool:
        return self.weight >= _SURE

    @property
    def is_plain(self) -> bool:
        return "follows the current number" in self.signs or {"word", "next address"} <= self.signs

    @property
    def is_a_later_page(self) -> bool:
        """As opposed to the next product, or the next post."""
        return bool(self.signs & {"follows the current number", "paged address"})

    @property
    def shown_link(self) -> LexborNode | None:
        return next((link for link in reversed(self.links) if link.tag == "a"), None)


class PageLinks:
    """The links of one page, as ways to other pages of its list."""

    def __init__(self, page: LexborNode, url: str) -> None:
        self.page, self.url = page, url
        base = page.css_first("base[href]")
        self._base = _joined(url, attribute(base, "href")) if base else url

    def target(self, link: LexborNode) -> str:
        href = attribute(link, "href")
        return without_fragment(_joined(self._base, href)) if href[:1] not in ("", "#") else ""

    def leads_on(self, link: LexborNode) -> bool:
        target = self.target(link)
        return bool(target) and site_of(target) == site_of(self.url) and _place(target) != _place(self.url)

    @cached_property
    def pagers(self) -> list[NumberedPager]:
        def leads_here(link: LexborNode) -> bool:
            return attribute(link, "href") == "#" or _place(self.target(link)) == _place(self.url)

        return list(numbered_pagers(self.page, leads_here))

    @cached_property
    def candidates(self) -> list[Onward]:
        """The likeliest first."""
        found: dict[str, Onward] = {}
        for link in filter(self.leads_on, self.page.css("a[href], link[rel~=next i]")):
            target = self.target(link)
            found.setdefault(target, Onward(target)).links.append(link)
        self._read_labels(found)
        self._read_numbers(found)
        self._read_addresses(found)
        return sorted(found.values(), key=lambda onward: -onward.weight)

    @cached_property
    def next(self) -> Onward | None:
        return self.next_beside(())

    def next_beside(self, rows: Sequence[LexborNode]) -> Onward | None:
        """A link inside a row is the row's own, unless it is plainly the pager's."""
        likely = (onward for onward in self.candidates if onward.weight >= _LIKELY)
        return next((each for each in likely if each.is_plain or not lie_within(each.links, rows)), None)

    def to(self, url: str) -> Onward | None:
        return next((onward for onward in self.candidates if _place(onward.url) == _place(url)), None)

    @property
    def starts_later(self) -> bool:
        own = (pager for pager in self.pagers if any(map(self._is_in_this_list, pager.links.values())))
        position = position_of(self.url)
        is_numbered_so = is_paged(self.url) and (position.number or 0) > (0 if position.is_offset else 1)
        return is_numbered_so or any((pager.current or 1) > 1 for pager in own)

    def pagings(self, onward: Onward) -> list[Said]:
        """The `[pages]` tables that lead there, the most lasting first."""
        by_label = [{"next": css} for css in self._selectors(onward, self._labelled_ways(onward))]
        by_place = [{"next": css} for css in self._selectors(onward, self._ways_by_place(onward))]
        numbered = [{"number": number}] if (number := numbering(self.url, onward.url)) else []
        # With only two pages, the arrow to the last one leads to the next as well.
        is_told = onward.signs & {"rel", "word", "name", "more"}
        first, second = (by_label, by_place) if is_told else (by_place, by_label)
        return [*first[:1], *second[:1], *numbered]

    def _is_in_this_list(self, link: LexborNode) -> bool:
        return steps_between(self.url, self.target(link)) is not None

    def _read_labels(self, found: dict[str, Onward]) -> None:
        """A label that leads to many addresses, such as "More", belongs to the rows."""
        targets: dict[tuple[str, str], set[str]] = defaultdict(set)
        for onward in found.values():
            for link in onward.links:
                for sign in _signs_of(link):
                    targets[sign, label_of(link)].add(onward.url)
        for (sign, _), urls in targets.items():
            for url in urls if len(urls) <= 2 or _WEIGHTS[sign] < 0 else ():
                found[url].signs.add(sign)
        for onward in found.values():
            if onward.signs & {"rel", "word"}:
                onward.signs.discard("not next")
            if onward.signs and any(map(is_in_a_pager, onward.links)):
                onward.signs.add("in a pager")

    def _read_numbers(self, found: dict[str, Onward]) -> None:
        for pager in self.pagers:
            following = pager.following and self.target(pager.following)
            for target in map(self.target, pager.links.values()):
                if target not in found:
                    continue
                if target == following:
                    found[target].signs.add(
                        "follows the current number" if pager.current else "second number"
                    )
                    found[target].signs.discard("not next")
                elif pager.current:
                    found[target].signs.add("other number")

    def _read_addresses(self, found: dict[str, Onward]) -> None:
        steps = {url: steps_between(self.url, url) for url in found}
        offsets = [step for url, step in steps.items() if step and step > 1 and position_of(url).is_offset]
        for url, onward in found.items():
            step, position = steps[url], position_of(url)
            is_next = step == (min(offsets, default=None) if position.is_offset else 1)
            if not onward.signs and not any(map(_is_short, onward.links)):
                continue
            if is_paged(url) and not (step == 0 and not onward.signs):
                onward.signs.add("paged address")
            if (
                step
                and is_next
                and (onward.signs - {"paged address"} or _differs_by_one_thing(self.url, url))
            ):
                onward.signs.add("next address")
            # Where pages count from zero, the first has no number and the second has 1.
            is_back = step is not None and (
                step < 0 or (step == 0 and position_of(self.url).number is not None)
            )
            if is_back and "follows the current number" not in onward.signs:
                onward.signs.add("earlier address")

    def _selectors(self, onward: Onward, ways: Iterator[str]) -> list[str]:
        """Those that find nothing else go before those that find the right link first."""
        only, first = [], []
        for selector in dict.fromkeys(ways):
            targets = [
                _place(self.target(link)) for link in self.page.css(selector) if attribute(link, "href")
            ]
            if set(targets) == {_place(onward.url)}:
                only.append(selector)
            elif targets[:1] == [_place(onward.url)]:
                first.append(selector)
        return only + first

    def _labelled_ways(self, onward: Onward) -> Iterator[str]:
        links = [link for link in onward.links if number_of(link) is None or "next" in attribute(link, "rel")]
        links.sort(
            key=lambda link: (
                link.tag != "a" or "rel" not in _signs_of(link),
                link.tag == "a",
                _vagueness(link),
            )
        )
        for link in links:
            if "not next" not in _signs_of(link):
                for way in _ways_to(link):
                    yield way
                    yield from (f"{box} {way}" for box in _boxes(link))

    def _ways_by_place(self, onward: Onward) -> Iterator[str]:
        """The link after the current number."""
        for pager in self.pagers:
            link, mark = pager.following, pager.mark
            if not (link and mark and self.target(link) == onward.url):
                continue
            around = {each.mem_id: each for each in (link, *ancestors(link))}
            path = [mark, *ancestors(mark)]
            depth = next(level for level, each in enumerate(path) if each.mem_id in around)
            if depth == 0:
                continue
            parent, own = path[depth], _current_item(path[:depth])
            is_direct = link.parent is not None and link.parent.mem_id == parent.mem_id
            like = _likeness([attribute(each, "href") for each in pager.links.values()])
            for way in (f"{own} + a", f"{own} ~ a") if is_direct else (f"{own} + * a", f"{own} ~ * a"):
                yield from (f"{box} {way}{like}" for box in _boxes(path[depth - 1]))
                yield way + like


def _likeness(links: Sequence[str]) -> str:
    """What the pager's links say before their numbers. Another link may follow the last page's number."""
    found = re.search(r"([A-Za-z_-]+[=/]?)[\d.]+\D*$", links[-1]) if links else None
    is_shared = found and all(found[1] in link for link in links[-3:] if re.search(r"\d", link))
    return f"[href*='{found[1]}']" if found and is_shared else ""


def numbering(first: str, second: str) -> str | Said | None:
    """The `pages.number` that leads from one address to the other, if they differ in one number of the query."""
    here, there = (dict(parse_qsl(urlsplit(public_url(url)).query)) for url in (first, second))
    position = position_of(second)
    changed = [name for name, value in there.items() if here.get(name) != value and value.isdecimal()]
    name = position.parameter if position.parameter in changed else changed[0] if len(changed) == 1 else None
    if not name or position.stem != position_of(first).stem:
        return None
    number = int(there[name])
    unnumbered = 1 if number == 2 and not position.is_offset else 0
    start = int(here[name]) if here.get(name, "").isdecimal() else unnumbered
    if number <= start:
        return None
    if (start, number) == (1, 2):
        return name
    return {"param": name, "start": start} | ({"step": number - start} if number - start > 1 else {})


def next_link(page: LexborNode, url: str) -> str | None:
    """A selector that will not find the link back on a later page, as one by position would."""
    links = PageLinks(page, url)
    pagings = links.pagings(links.next) if links.next else []
    return next((paging["next"] for paging in pagings if "next" in paging), None)


def label_of(link: LexborNode) -> str:
    pictured = [attribute(image, "alt") or attribute(image, "title") for image in link.css("img")[:1]]
    labels = [
        shown_text(link),
        attribute(link, "aria-label"),
        attribute(link, "title"),
        attribute(link, "value"),
    ]
    return " ".join(dict.fromkeys(filter(None, [*labels, *pictured])))


def is_in_a_pager(link: LexborNode) -> bool:
    return any(words.PAGER_NAME.search(_names_of(node)) for node in (link, *islice(ancestors(link), 4)))


def says_next(link: LexborNode) -> bool:
    return bool(_signs_of(link) & {"word", "name"})


def _signs_of(link: LexborNode) -> set[str]:
    label = label_of(link)
    if len(label) > 2 * _LONGEST_LABEL or len(text := shown_text(link)) > _LONGEST_LABEL:
        return {"rel"} if "next" in attribute(link, "rel").lower().split() else set()
    own = " ".join(map(_names_of, [*islice(descendants(link), 4), *_wrappers(link)]))
    is_short = len(text.split()) <= 4
    signs = {
        "rel": "next" in attribute(link, "rel").lower().split(),
        "word": is_short and words.NEXT.search(label) and not words.NOT_NEXT.search(label),
        "name": words.NEXT_NAME.search(own),
        "arrow": words.ARROW.fullmatch(text) or (not text and words.ARROW_NAME.search(own)),
        "more": (is_short and words.MORE.search(label) and not words.NOT_ROWS.search(label))
        or words.MORE_NAME.search(own),
        "not next": words.NOT_NEXT.search(label) and number_of(link) is None,
    }
    return {sign for sign, is_so in signs.items() if is_so}


def _is_short(link: LexborNode) -> bool:
    """A longer label is the name of an item, whatever its address looks like."""
    return len(label_of(link).split()) <= 5 and not link.css_first("h2, h3, h4, p")


def _vagueness(link: LexborNode) -> tuple[bool, bool, bool]:
    signs = _signs_of(link)
    return not signs & {"word", "name"}, not signs, shown_text(link) in ("»", ">>", "»»")


def _wrappers(link: LexborNode) -> list[LexborNode]:
    """The elements around a link that hold no other."""
    return [box for box in islice(ancestors(link), 2) if len(box.css("a")) == 1 and box.tag != "body"]


def _names_of(node: LexborNode) -> str:
    picture = attribute(node, "src").rpartition("/")[2]
    return " ".join(
        [*(attribute(node, name) for name in ("class", "id", "data-testid", "aria-label")), picture]
    )


def _ways_to(link: LexborNode) -> Iterator[str]:
    """Only by what says which way the link leads."""
    if "rel" in _signs_of(link):
        yield from (f"{link.tag}[rel=next]", f"{link.tag}[rel~=next i]")
    yield from _named_ways(link, words.NEXT_NAME, words.MORE_NAME)
    for name in ("aria-label", "title"):
        if _QUOTABLE.fullmatch(label := attribute(link, name)):
            yield f"a[{name}='{label}']"
    for node in descendants(link):
        if has_words := having_text(node):
            yield f"a{has_words}" if node.mem_id == link.mem_id else f"a:has({has_words})"
        if node.tag == "img":
            for name, value in (
                ("alt", attribute(node, "alt")),
                ("src", attribute(node, "src").split("/")[-1]),
            ):
                if _QUOTABLE.fullmatch(value):
                    yield f"a:has(img[{name}$='{value}'])"
    yield from _named_ways(link, words.ARROW_NAME, re.compile("prev|right|left"))


def _named_ways(link: LexborNode, *patterns: re.Pattern[str]) -> Iterator[str]:
    forms = [
        (link, f"{link.tag}{{}}"),
        *((box, f"{box.tag}{{}} a") for box in _wrappers(link)),
        *((inner, "a:has({})") for inner in link.css("[class]")[:4] if inner.mem_id != link.mem_id),
    ]
    for node, form in forms:
        for sign, name in (("#{}", "id"), (".{}", "class"), ("[data-testid={}]", "data-testid")):
            for word in filter(PLAIN_NAME.fullmatch, attribute(node, name).split()):
                if any(pattern.search(word) for pattern in patterns) and not re.search(r"\d", word):
                    yield form.format(sign.format(word))


def _boxes(node: LexborNode) -> list[str]:
    named = [name for box in islice(ancestors(node), 4) for name in names(box)[:2]]
    return sorted(named, key=lambda name: not words.PAGER_NAME.search(name))


def _current_item(path: Sequence[LexborNode]) -> str:
    """`path` leads from the current number's element out to the pager's item for it."""
    item = path[-1]
    for node in (*reversed(path), *islice(descendants(path[0]), 1, 3)):
        marks = [
            f".{name}"
            for name in attribute(node, "class").split()
            if CURRENT_NAME.search(name) and PLAIN_NAME.fullmatch(name)
        ]
        marks += [
            f"[aria-current={value}]"
            for value in ("page", "true")
            if attribute(node, "aria-current") == value
        ]
        if marks:
            return marks[0] if node.mem_id == item.mem_id else f"{item.tag}:has({marks[0]})"
    if item.tag == "a":
        return "a[href='#']" if attribute(item, "href") == "#" else "a:not([href])"
    own = "".join([str(item.tag), *(name for name in names(item)[:1] if name[0] == ".")])
    return f"{own}:not(:has(a))" if item.tag in ("li", "td", "div") else own


def _differs_by_one_thing(here: str, there: str) -> bool:
    """Without a label, only an address that names its page is taken for the next."""
    before, after = (set(parse_qsl(urlsplit(public_url(url)).query)) for url in (here, there))
    return is_paged(there) and len(after - before) <= 1


def _joined(base: str, link: str) -> str:
    try:
        url = urljoin(base, link)
        urlsplit(url).port  # noqa: B018
    except ValueError:
        return ""
    return url


def _place(url: str) -> tuple[str, str]:
    return address_key(url, Same.PAGE)
