"""The settings that lead through a list's pages, and what else its first page says of its length."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.result import ONE_PAGE, Extent, Said, Unsure, paging_doubt
from scrapewatch.assist.guess.selectors import having_text, names, selector_for
from scrapewatch.formats.documents import joined
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import is_web_url, public_url
from scrapewatch.reading.elements import (
    PLAIN_NAME,
    ancestors,
    attribute,
    descendants,
    lie_within,
    own_text,
    shown_text,
)
from scrapewatch.reading.next_page import (
    ARROW_NAME,
    LONGEST_LABEL,
    MORE,
    MORE_NAME,
    NEXT_NAME,
    NOT_ROWS,
    PAGER_NAME,
    Onward,
    PageLinks,
    is_in_a_pager,
    label_of,
    signs_of,
    wrappers_of,
)
from scrapewatch.reading.page import PageLayout, is_disabled, name_words
from scrapewatch.reading.page_numbers import (
    CURRENT_NAME,
    PAGE_PARAMETER,
    SIZE_PARAMETER,
    is_paged,
    number_of,
    position_of,
    steps_between,
)
from scrapewatch.reading.urls import Same, is_same_address
from scrapewatch.values.words import Words, any_of

_THINGS = any_of("""
    products results items articles listings jobs offers ads hits matches records entries artikel produkte treffer
    ergebnisse produits résultats productos resultados artículos produtos prodotti risultati articoli producten
    resultaten artikelen produkter träffar tuotetta produktów wyników produktů výsledků termék ürün товар\\w*
    результат\\w* 件 个结果 개
""")
_OF = any_of("of von sur de di van av af z ze из з / od din")
_PAGE = any_of(r"page seite p[aá]gina strona str[aá]nk?a sida side sivu sayfa oldal страница сторінка стр\.")
_FIRST_PAGE_OF = re.compile(rf"\b({_PAGE}):? 1 ?({_OF}) ?(?P<pages>\d{{1,6}})\b", re.IGNORECASE)
_COUNT = r"\d{1,3}(?:[,. \xa0]\d{3})+|\d+"
_TOTAL = re.compile(
    rf"(?:\w+:? ){{0,3}}?\(?(?P<total>{_COUNT}) ?(?:{_THINGS})\)?(?: (?!per|pro|par|por|in\b)\w+)?\W?",
    re.IGNORECASE,
)
_RANGE_OF_TOTAL = re.compile(
    rf"\D{{0,30}}(?:(?P<first>\d+) ?(?:[-–—]|to|bis|à|a|al|tot) ?)?(?P<last>\d+) (?:\w+ )?\(?(?:{_OF}) "
    rf"(?:[^\W\d]+ )?(?P<total>{_COUNT})(?P<things> ?(?:{_THINGS}))?\b.{{0,25}}",
    re.IGNORECASE,
)
_LOADS = Words("""
    load show view see laden anzeigen zeigen charger afficher voir cargar mostrar ver_ carregar carica mostra
    toon visa vis_ näytä pokaż załaduj načíst zobrazit göster yükle показать загрузить показати 見る 表示 加载 보기
""")
_QUOTABLE = re.compile(r"[^'\\\n@,\d]+")
_DONE_ATTRIBUTE = re.compile(r"data-(is-|all-)?(done|end|ended|complete|completed|finished|loaded|has-more)")
_ENDLESS = (
    "[class*=infinite-scroll i], [class*=infinitescroll i], [id*=infinite i], [data-infinite-scroll],"
    " [data-next-page], [data-next-url]"
)
_CONTROLS = "button, a, input[type=submit], input[type=button], [role=button], [class*=more i]"
_GALLERY = re.compile("slide|carousel|swiper|slick|gallery|owl-", re.IGNORECASE)
_LONGEST_STATEMENT = 90
_HOLDS_AN_ADDRESS = re.compile(r"(data-)?hx-get|data-[\w-]*(url|href|next|link)|value")
_MOST_OF_THEIR_BOX = 0.6


class _Sign(NamedTuple):
    """Of further rows that no plain link leads to."""

    node: LexborNode
    words: str
    number: str | Said | None = None
    """A `pages.number` that is worth a trial."""
    press: Said | None = None
    """The `[pages]` table by which a browser gets there."""


def paging_of(
    links: PageLinks, rows: Sequence[LexborNode], next_page: str | None
) -> tuple[Said, Extent, list[Unsure]]:
    """The `[pages]` table, what else is known of the list's length, and the doubts."""
    totals = [({"total": said}, total) for said, total in stated_totals(links.page) if total >= len(rows)]
    if next_page == ONE_PAGE:
        return {}, Extent(totals=[each for each in totals if each[1] == len(rows)]), []
    extent = Extent(totals=totals, starts_later=links.starts_later)
    if next_page:
        first, *others = _pagings_to(links, joined(links.url, next_page))
        return first, replace(extent, pagings=[{"pages": each} for each in others]), []
    if onward := links.next_beside(rows):
        if not (pagings := _pagings(links, onward)):
            return {}, replace(extent, sign_of_more=f"a link to {onward.url}"), []
        doubts = (
            []
            if onward.is_sure
            else [paging_doubt(f"the link taken for the next page leads to {onward.url}")]
        )
        return pagings[0], replace(extent, pagings=[{"pages": each} for each in pagings[1:]]), doubts
    signs = [
        sign
        for find in (_controls, _scripted_numbers, _addresses_in_attributes, _page_counts, _lone_links)
        for sign in find(links, rows)
        if not lie_within([sign.node], rows)
    ]
    words = signs[0].words if signs else ""
    if not words and (links.page.css_first(_ENDLESS) or done_marker(links.page)):
        words = "marks of a list that grows as it scrolls"
    pressings = [{"door": "browser", "pages": sign.press} for sign in signs if sign.press]
    numberings = [sign.number for sign in signs if sign.number]
    return {}, replace(extent, sign_of_more=words, pagings=pressings[:1], numberings=numberings[:1]), []


def done_marker(page: LexborNode) -> str | None:
    """From a list that says that it is not yet done."""
    for node in descendants(page):
        for name in filter(_DONE_ATTRIBUTE.fullmatch, node.attributes):
            now, at_end = ("true", "false") if name.endswith("more") else ("false", "true")
            if attribute(node, name) == now and len(page.css(f"[{name}]")) == 1:
                return f"[{name}={at_end}]"
    return None


def stated_totals(page: LexborNode) -> Iterator[tuple[Said, int]]:
    """The field that reads each statement such as "240 results" or "1-24 of 240", and its number."""
    layout = PageLayout(page)
    for node in descendants(page):
        if not own_text(node) or len(text := " ".join(node.text().split())) > _LONGEST_STATEMENT:
            continue
        ranged = _RANGE_OF_TOTAL.fullmatch(text)
        found = ranged if ranged and (ranged["first"] or ranged["things"]) else _TOTAL.fullmatch(text)
        if not found or any(box.tag in ("a", "label") for box in (node, *islice(ancestors(node), 2))):
            continue
        if (is_in_a_pager(node) or not layout.is_at_edge(node)) and (selector := selector_for(page, [node])):
            said = {"select": selector}
            if found is ranged:
                word = re.escape(text[: found.start("total")].split()[-1].lstrip("("))
                said["pattern"] = rf"{word} ?(\d[\d,.\s]*\d|\d)"
            yield said, int(re.sub(r"\D", "", found["total"])[:12])


def _pagings_to(links: PageLinks, url: str) -> list[Said]:
    onward = links.to(url)
    if pagings := _pagings(links, onward) if onward else []:
        return pagings
    if number := numbering(links.url, url):
        return [{"number": number}]
    raise SettingsError(
        f"--next: the page has no link to {url}, and the two addresses do not differ by a number in the query",
        advice="add the source without --next, and write its `[pages]` by hand",
    )


def _pagings(links: PageLinks, onward: Onward) -> list[Said]:
    """The `[pages]` tables that lead there, the most lasting first."""
    by_label = [{"next": css} for css in _selectors(links, onward, _labelled_ways(links, onward))]
    by_place = [{"next": css} for css in _selectors(links, onward, _ways_by_place(links, onward))]
    numbered = [{"number": number}] if (number := numbering(links.url, onward.url)) else []
    # With only two pages, the arrow to the last one leads to the next as well.
    is_told = onward.signs & {"rel", "word", "name", "more"}
    first, second = (by_label, by_place) if is_told else (by_place, by_label)
    return [*first[:1], *second[:1], *numbered]


def _selectors(links: PageLinks, onward: Onward, ways: Iterator[str]) -> list[str]:
    """Those that find nothing else go before those that find the right link first."""
    only, first = [], []
    for selector in dict.fromkeys(ways):
        are_right = [
            links.leads_to(link, onward.url) for link in links.page.css(selector) if attribute(link, "href")
        ]
        if are_right and all(are_right):
            only.append(selector)
        elif are_right and are_right[0]:
            first.append(selector)
    return only + first


def _labelled_ways(links: PageLinks, onward: Onward) -> Iterator[str]:

    def vagueness(link: LexborNode) -> tuple[bool, ...]:
        signs, is_shown = signs_of(link), link.tag == "a"
        is_double = shown_text(link) in ("»", ">>", "»»")
        return not (is_shown and "rel" in signs), is_shown, not signs & {"word", "name"}, not signs, is_double

    for link in sorted(onward.links, key=vagueness):
        is_labelled = number_of(link) is None or "rel" in signs_of(link)
        for way in _ways_to(link) if is_labelled and "not next" not in signs_of(link) else ():
            yield way
            yield from (f"{box} {way}" for box in _boxes(link))


def _ways_by_place(links: PageLinks, onward: Onward) -> Iterator[str]:
    """The link after the current number."""
    for pager in links.pagers:
        link, mark = pager.following, pager.mark
        if not (link and mark and links.target(link) == onward.url):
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
    pagings = _pagings(links, links.next) if links.next else []
    return next((paging["next"] for paging in pagings if "next" in paging), None)


def _ways_to(link: LexborNode) -> Iterator[str]:
    """Only by what says which way the link leads."""
    if "rel" in signs_of(link):
        yield from (f"{link.tag}[rel=next]", f"{link.tag}[rel~=next i]")
    yield from _named_ways(link, NEXT_NAME, MORE_NAME)
    for name in ("aria-label", "title"):
        if _QUOTABLE.fullmatch(label := attribute(link, name)):
            yield f"a[{name}='{label}']"
    for node in descendants(link):
        if has_words := having_text(node):
            yield f"a{has_words}" if node.mem_id == link.mem_id else f"a:has({has_words})"
        pictured = {"alt": attribute(node, "alt"), "src": attribute(node, "src").split("/")[-1]}
        for name, value in pictured.items():
            if node.tag == "img" and _QUOTABLE.fullmatch(value):
                yield f"a:has(img[{name}$='{value}'])"
    yield from _named_ways(link, ARROW_NAME, re.compile("prev|right|left"))


def _named_ways(link: LexborNode, *patterns: re.Pattern[str]) -> Iterator[str]:
    forms = [
        (link, f"{link.tag}{{}}"),
        *((box, f"{box.tag}{{}} a") for box in wrappers_of(link)),
        *((inner, "a:has({})") for inner in link.css("[class]")[:4] if inner.mem_id != link.mem_id),
    ]
    for node, form in forms:
        for sign, name in (("#{}", "id"), (".{}", "class"), ("[data-testid={}]", "data-testid")):
            for word in filter(PLAIN_NAME.fullmatch, attribute(node, name).split()):
                if any(pattern.search(word) for pattern in patterns) and not re.search(r"\d", word):
                    yield form.format(sign.format(word))


def _boxes(node: LexborNode) -> list[str]:
    named = [name for box in islice(ancestors(node), 4) for name in names(box)[:2]]
    return sorted(named, key=lambda name: not PAGER_NAME.search(name))


def _current_item(path: Sequence[LexborNode]) -> str:
    """`path` leads from the current number's element out to the pager's item for it."""
    item = path[-1]
    for node in (*reversed(path), *islice(descendants(path[0]), 1, 3)):
        named = filter(PLAIN_NAME.fullmatch, attribute(node, "class").split())
        marks = [f".{name}" for name in named if CURRENT_NAME.search(name)]
        if (value := attribute(node, "aria-current")) in ("page", "true"):
            marks.append(f"[aria-current={value}]")
        if marks:
            return marks[0] if node.mem_id == item.mem_id else f"{item.tag}:has({marks[0]})"
    if item.tag == "a":
        return "a[href='#']" if attribute(item, "href") == "#" else "a:not([href])"
    own = "".join([str(item.tag), *(name for name in names(item)[:1] if name[0] == ".")])
    return f"{own}:not(:has(a))" if item.tag in ("li", "td", "div") else own


def _controls(links: PageLinks, rows: Sequence[LexborNode]) -> Iterator[_Sign]:
    """Buttons, and links that only a script follows."""
    for control in links.page.css(_CONTROLS):
        if links.target(control).startswith("http") or len(label := label_of(control)) > LONGEST_LABEL:
            continue
        is_a_bare_link = control.tag == "a" and not {"href", "onclick", "role"} & control.attributes.keys()
        if is_disabled(control) or (is_a_bare_link and is_in_a_pager(control)):
            continue
        if _loads_more(control, label) and _is_by_the_content(links, control):
            yield _Sign(
                control, f'a "{label or "load more"}" button', press=_pressing("more", links, control)
            )
        elif signs_of(control) & {"word", "name"} and _turns_pages(control, links, rows):
            words = f'a "{label or "next"}" link that only a script follows'
            yield _Sign(control, words, press=_pressing("next", links, control))


def _loads_more(control: LexborNode, label: str) -> bool:
    if NOT_ROWS.within(label) or (control.tag not in ("a", "button") and control.css_first("a, button")):
        return False
    is_named_so = MORE_NAME.search(f"{attribute(control, 'class')} {attribute(control, 'id')}")
    return bool(is_named_so or (MORE.within(label) and (_LOADS.within(label) or control.tag == "button")))


def _turns_pages(control: LexborNode, links: PageLinks, rows: Sequence[LexborNode]) -> bool:
    """A picture gallery has a "next" button too."""
    if any(_GALLERY.search(attribute(node, "class")) for node in (control, *islice(ancestors(control), 4))):
        return False
    return is_in_a_pager(control) or _is_by_the_rows(links, control, rows)


def _pressing(key: str, links: PageLinks, control: LexborNode) -> Said | None:
    ways = [f"{control.tag}{name}" for name in names(control)]
    if re.fullmatch(r"[\w ]+", label := attribute(control, "aria-label")):
        ways.append(f"{control.tag}[aria-label='{label}']")
    telling = [way for way in ways if NEXT_NAME.search(way) or MORE_NAME.search(way)]
    if has_words := having_text(control):
        telling.append(f"{control.tag}{has_words}")
    for way in [*telling, *ways]:
        if {label_of(node) for node in links.page.css(way)} == {label_of(control)}:
            return {key: way}
    return None


def _scripted_numbers(links: PageLinks, rows: Sequence[LexborNode]) -> Iterator[_Sign]:
    for pager in links.pagers:
        is_the_list_s = is_in_a_pager(pager.following or pager.box) or _is_by_the_rows(links, pager.box, rows)
        if pager.following and pager.current and is_the_list_s and _is_by_the_content(links, pager.box):
            yield _Sign(pager.box, "a row of page numbers that only a script follows")


def _addresses_in_attributes(links: PageLinks, rows: Sequence[LexborNode]) -> Iterator[_Sign]:
    for node in descendants(links.page):
        for name, value in node.attributes.items():
            if value and value.startswith(("?", "/", "http")) and _HOLDS_AN_ADDRESS.fullmatch(name):
                url = joined(links.url, value)
                if not (is_web_url(url) and is_paged(url) and _is_by_the_content(links, node)):
                    continue
                if steps_between(links.url, url) == (len(rows) if position_of(url).is_offset else 1):
                    yield _Sign(node, f"the address {url} in an attribute", numbering(links.url, url))


def _page_counts(links: PageLinks, _rows: Sequence[LexborNode]) -> Iterator[_Sign]:
    """A form that offers a second page, and words such as "Page 1 of 3"."""
    for control in links.page.css("select[name], input[name]"):
        name = attribute(control, "name")
        if PAGE_PARAMETER.fullmatch(name) and not SIZE_PARAMETER.fullmatch(name):
            values = [
                attribute(each, "value") or shown_text(each) for each in control.css("option") or [control]
            ]
            if "2" in values and _is_by_the_content(links, control):
                yield _Sign(control, "a form that chooses the page", name)
    for node in filter(own_text, descendants(links.page)):
        text = " ".join(node.text()[: 10 * _LONGEST_STATEMENT].split())
        found = len(text) < _LONGEST_STATEMENT and _FIRST_PAGE_OF.search(text)
        if found and int(found["pages"]) > 1 and _is_by_the_content(links, node):
            yield _Sign(node, f'the words "{found[0]}"', "page")


def _lone_links(links: PageLinks, rows: Sequence[LexborNode]) -> Iterator[_Sign]:
    """In words that we do not know. A filter or a sort order would offer other values too."""
    here = set(parse_qsl(urlsplit(links.url).query))
    by_parameter: dict[str, dict[str, LexborNode]] = defaultdict(dict)
    for onward in links.candidates if rows else ():
        for name, value in set(parse_qsl(urlsplit(onward.url).query)) - here:
            if is_same_address(onward.url, links.url, Same.PATH) and not SIZE_PARAMETER.fullmatch(name):
                by_parameter[name][value] = onward.links[-1]
    for values in by_parameter.values():
        (value, link), *others = values.items()
        if not others and value in ("2", str(len(rows))) and _is_by_the_rows(links, link, rows):
            yield _Sign(link, f"a link to {links.target(link)}")


def _is_by_the_content(links: PageLinks, node: LexborNode) -> bool:
    """A pager's box is a menu of sorts, so what counts is where that box lies."""
    boxes = [box for box in islice(ancestors(node), 4) if PAGER_NAME.search(name_words(box))]
    return not links.layout.is_at_edge([node, *boxes][-1].parent or node)


def _is_by_the_rows(links: PageLinks, node: LexborNode, rows: Sequence[LexborNode]) -> bool:
    return _is_by_the_content(links, node) and links.layout.share_near(rows, node) > _MOST_OF_THEIR_BOX
