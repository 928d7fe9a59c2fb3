"""A list's link to its next page. No one sign is sure, so each address collects the signs that speak for it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from urllib.parse import parse_qsl, urljoin, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.model.urls import public_url, without_fragment
from scrapewatch.reading.elements import ancestors, attribute, descendants, lie_within, shown_text
from scrapewatch.reading.page import PageLayout
from scrapewatch.reading.page_numbers import (
    NumberedPager,
    is_paged,
    number_of,
    numbered_pagers,
    position_of,
    steps_between,
)
from scrapewatch.reading.urls import Same, is_same_address, site_of
from scrapewatch.values.words import Words

NEXT = Words(r"""
    next\b older\b earlier\b forward\b weiter(e_seite)?\b nächste vor\b vorwärts ältere suivant suiv\b
    plus_ancien siguiente sig\b anteriores antigu[ao]s próxim proxim seguinte avançar antig[ao]s successiv
    avanti\b prossim seguente vecchi volgende oudere verder\b nästa äldre næste ældre neste eldre seuraava
    vanhemm następn nastepn dalej\b starsze další ďalš starší nasledu naslednj sljedeć sledeć naprej
    következő régebbi tovább următo urmato înainte sonraki [i̇]+leri\b daha_eski järgmine nākam kitas\b toliau
    след далее\b дальше\b впер[её]д наступн далі\b напред επόμεν παλαιότερ berikutnya selanjutnya
    seterusnya lama\b tiếp trang_sau següent hurrengo التالي التالى بعدی הבא अगला পরবর্তী
    次 下一?[页頁] 后一?页 다음 ถัดไป ต่อไป 古い 過去の
""")
NOT_NEXT = Words(r"""
    last\b first\b newer\b end\b letzte erste neuere ende\b derni[eè]r premi[eè]r fin\b [uú]ltim prime[ir]
    laatste eerste sista ostatni poslední последн конец перв day\b week\b month\b year\b slide image photo
    picture step\b
    最後 最初 末页 尾页 首页 마지막
""")
MORE = Words(r"""
    more\b mehr\b weitere plus\b davantage más\b mais\b altr[io]\b più\b meer\b fler\b flere\b mer\b lisää
    więcej více viac több mai_multe daha_fazla ещ[её]\b больше більше повече περισσότερ lainnya thêm المزيد
    もっと さらに 更多 더_?보기 เพิ่มเติม
""")
NOT_ROWS = Words("""
    read info detail about filter option colou?r categor brand comment repl review (weiter)?lesen erfahren lire
    savoir leer
""")
ARROW = re.compile(r"[›>→⟩❯▶►▸〉＞»≫⇒⟶]{1,3}|-+>")
NEXT_NAME = re.compile(
    r"(?<![a-z])(next|older|forward|nxt|suivant|weiter|siguiente)|(?-i:Next)|(page|pager|nav|btn|link)next",
    re.IGNORECASE,
)
ARROW_NAME = re.compile(
    r"(chevron|angle|arrow|caret)[_-]*(circle[_-])?r(ight)?\b|right[_-]?arrow", re.IGNORECASE
)
MORE_NAME = re.compile(r"(load|show|view)[_-]?more|more[_-]?(results|products|items|posts)", re.IGNORECASE)
PAGER_NAME = re.compile(r"pag(er|in|enav|e[_-]?(nav|link|num|list)|es\b)", re.IGNORECASE)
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
LONGEST_LABEL = 45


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
        return bool(target) and site_of(target) == site_of(self.url) and not self.leads_to(link, self.url)

    def leads_to(self, link: LexborNode, url: str) -> bool:
        return is_same_address(self.target(link), url, Same.PAGE)

    @cached_property
    def layout(self) -> PageLayout:
        return PageLayout(self.page)

    @cached_property
    def pagers(self) -> list[NumberedPager]:
        def leads_here(link: LexborNode) -> bool:
            return attribute(link, "href") == "#" or self.leads_to(link, self.url)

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
        return next((each for each in self.candidates if self.leads_to(each.links[0], url)), None)

    @property
    def starts_later(self) -> bool:
        own = (pager for pager in self.pagers if any(map(self._is_in_this_list, pager.links.values())))
        position = position_of(self.url)
        is_numbered_so = is_paged(self.url) and (position.number or 0) > (0 if position.is_offset else 1)
        return is_numbered_so or any((pager.current or 1) > 1 for pager in own)

    def _is_in_this_list(self, link: LexborNode) -> bool:
        return steps_between(self.url, self.target(link)) is not None

    def _read_labels(self, found: dict[str, Onward]) -> None:
        """A label that leads to many addresses, such as "More", belongs to the rows."""
        targets: dict[tuple[str, str], set[str]] = defaultdict(set)
        for onward in found.values():
            for link in onward.links:
                for sign in signs_of(link):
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
    return any(PAGER_NAME.search(_names_of(node)) for node in (link, *islice(ancestors(link), 4)))


def signs_of(link: LexborNode) -> set[str]:
    label = label_of(link)
    if len(label) > 2 * LONGEST_LABEL or len(text := shown_text(link)) > LONGEST_LABEL:
        return {"rel"} if "next" in attribute(link, "rel").lower().split() else set()
    own = " ".join(map(_names_of, [*islice(descendants(link), 4), *wrappers_of(link)]))
    is_short = len(text.split()) <= 4
    signs = {
        "rel": "next" in attribute(link, "rel").lower().split(),
        "word": is_short and NEXT.within(label) and not NOT_NEXT.within(label),
        "name": NEXT_NAME.search(own),
        "arrow": ARROW.fullmatch(text) or (not text and ARROW_NAME.search(own)),
        "more": (is_short and MORE.within(label) and not NOT_ROWS.within(label)) or MORE_NAME.search(own),
        "not next": NOT_NEXT.within(label) and number_of(link) is None,
    }
    return {sign for sign, is_so in signs.items() if is_so}


def _is_short(link: LexborNode) -> bool:
    """A longer label is the name of an item, whatever its address looks like."""
    return len(label_of(link).split()) <= 5 and not link.css_first("h2, h3, h4, p")


def wrappers_of(link: LexborNode) -> list[LexborNode]:
    """The elements around a link that hold no other."""
    return [box for box in islice(ancestors(link), 2) if len(box.css("a")) == 1 and box.tag != "body"]


def _names_of(node: LexborNode) -> str:
    picture = attribute(node, "src").rpartition("/")[2]
    return " ".join(
        [*(attribute(node, name) for name in ("class", "id", "data-testid", "aria-label")), picture]
    )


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
