"""The settings that lead through a list's pages, and what else its first page says of its length."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.result import ONE_PAGE, Extent, Said, Unsure, paging_doubt
from scrapewatch.assist.guess.selectors import having_text, names, selector_for
from scrapewatch.formats.documents import joined
from scrapewatch.model.errors import SettingsError
from scrapewatch.model.urls import is_web_url, path_of, public_url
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
from scrapewatch.reading.page import PageLayout, is_hidden
from scrapewatch.reading.page_numbers import (
    CURRENT_NAME,
    PAGE_PARAMETER,
    SIZE_PARAMETER,
    is_paged,
    number_of,
    position_of,
    steps_between,
)
from scrapewatch.values.words import Words, any_of

_THINGS = any_of("""
    products results items articles listings jobs offers ads hits matches records entries artikel produkte treffer
    ergebnisse produits résultats productos resultados artículos produtos prodotti risultati articoli producten
    resultaten artikelen produkter träffar tuotetta produktów wyników produktů výsledků termék ürün товар\\w*
    результат\\w* 件 个结果 개
""")
_OF = any_of("of von sur de di van av af z ze из з / od din")
_FIRST_PAGE_OF = re.compile(
    r"\b({}):? 1 ?({}) ?(?P<pages>\d{{1,6}})\b".format(
        any_of(
            "page seite p[aá]gina strona str[aá]n[k]?a sida side sivu sayfa oldal страница сторінка стр\\."
        ),
        _OF,
    ),
    re.IGNORECASE,
)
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
_LONGEST_STATEMENT = 90
_HOLDS_AN_ADDRESS = re.compile(r"(data-)?hx-get|data-[\w-]*(url|href|next|link)|value")
_MOST_OF_THEIR_BOX = 0.6


def paging_of(
    links: PageLinks, rows: Sequence[LexborNode], next_page: str | None
) -> tuple[Said, Extent, list[Unsure]]:
    """The `[pages]` table, what else is known of the list's length, and the doubts."""
    totals = [({"total": said}, total) for said, total in stated_totals(links.page) if total >= len(rows)]
    if next_page == ONE_PAGE:
        return {}, Extent(totals=[each for each in totals if each[1] == len(rows)]), []
    if next_page:
        next_page = joined(links.url, next_page)
        pagings = _pagings_to(links, next_page)
        return pagings[0], Extent(_to_try(pagings[1:]), totals, "", links.starts_later), []
    onward = links.next_beside(rows)
    if onward and (pagings := _pagings(links, onward)):
        doubt = paging_doubt(f"the link taken for the next page leads to {onward.url}")
        return (
            pagings[0],
            Extent(_to_try(pagings[1:]), totals, "", links.starts_later),
            [] if onward.is_sure else [doubt],
        )
    if onward:
        return {}, Extent((), totals, f"a link to {onward.url}", links.starts_later), []
    by_script, sign = _paging_by_script(links, rows)
    faint = faint_pager(links, rows)
    numberings = [faint.number] if faint and faint.number else []
    return (
        {},
        Extent(by_script, totals, sign or (faint.sign if faint else ""), links.starts_later, numberings),
        [],
    )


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
        if (
            not found
            or node.tag == "a"
            or any(box.tag in ("a", "label") for box in islice(ancestors(node), 2))
        ):
            continue
        if (is_in_a_pager(node) or not layout.is_at_edge(node)) and (selector := selector_for(page, [node])):
            yield (
                {"select": selector} | _total_pattern(text, found),
                int(re.sub(r"\D", "", found["total"])[:12]),
            )


def _to_try(pagings: Sequence[Said]) -> list[Said]:
    return [{"pages": pages} for pages in pagings]


def _total_pattern(text: str, found: re.Match[str]) -> Said:
    if found.re is _TOTAL:
        return {}
    word = re.escape(text[: found.start("total")].split()[-1].lstrip("("))
    return {"pattern": rf"{word} ?(\d[\d,.\s]*\d|\d)"}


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


def _paging_by_script(links: PageLinks, rows: Sequence[LexborNode]) -> tuple[list[Said], str]:
    """The ways onward that need a browser, and the sign of them in words."""
    page, layout = links.page, PageLayout(links.page)
    for control in page.css(
        "button, a, input[type=submit], input[type=button], [role=button], [class*=more i]"
    ):
        label = label_of(control)
        if (
            len(label) > LONGEST_LABEL
            or links.target(control).startswith("http")
            or not _can_be_pressed(control)
        ):
            continue
        if lie_within([control], rows):
            continue
        if _loads_more(control, label) and not layout.is_at_edge(control.parent or control):
            return _pressing("more", page, control), f'a "{label or "load more"}" button'
        if signs_of(control) & {"word", "name"} and _turns_pages(control, layout, rows):
            return _pressing("next", page, control), f'a "{label or "next"}" link that only a script follows'
    for pager in links.pagers:
        if (
            pager.following
            and pager.current
            and (is_in_a_pager(pager.following) or layout.share_near(rows, pager.box) > 0.6)
            and not layout.is_at_edge(pager.box.parent or pager.box)
        ):
            return [], "a row of page numbers that only a script follows"
    if page.css_first(_ENDLESS) or done_marker(page):
        return [], "marks of a list that grows as it scrolls"
    return [], ""


def _can_be_pressed(control: LexborNode) -> bool:
    around = [control, *islice(ancestors(control), 1)]
    is_off = any(
        "disabled" in node.attributes or "disabled" in attribute(node, "class").lower() for node in around
    )
    is_dead_link = (
        control.tag == "a"
        and not {"href", "onclick", "role"} & control.attributes.keys()
        and is_in_a_pager(control)
    )
    return (
        not is_off
        and not is_dead_link
        and not any(map(is_hidden, around))
        and attribute(control, "aria-disabled") != "true"
    )


def _loads_more(control: LexborNode, label: str) -> bool:
    if NOT_ROWS.within(label) or (control.tag not in ("a", "button") and control.css_first("a, button")):
        return False
    is_named_so = MORE_NAME.search(f"{attribute(control, 'class')} {attribute(control, 'id')}")
    return bool(is_named_so or (MORE.within(label) and (_LOADS.within(label) or control.tag == "button")))


def _turns_pages(control: LexborNode, layout: PageLayout, rows: Sequence[LexborNode]) -> bool:
    """A picture gallery has a "next" button too."""
    around = " ".join(attribute(node, "class") for node in (control, *islice(ancestors(control), 4)))
    if re.search("slide|carousel|swiper|slick|gallery|owl-", around, re.IGNORECASE):
        return False
    return is_in_a_pager(control) or (
        not layout.is_at_edge(control) and layout.share_near(rows, control) > 0.6
    )


def _pressing(key: str, page: LexborNode, control: LexborNode) -> list[Said]:
    tag, has_words = control.tag, having_text(control)
    ways = [f"{tag}{name}" for name in names(control)]
    ways += (
        [f"{tag}[aria-label='{label}']"]
        if re.fullmatch(r"[\w ]+", label := attribute(control, "aria-label"))
        else []
    )
    telling = [way for way in ways if NEXT_NAME.search(way) or MORE_NAME.search(way)]
    for way in [*telling, *([f"{tag}{has_words}"] if has_words else []), *ways]:
        if {label_of(node) for node in page.css(way)} == {label_of(control)}:
            return [{"door": "browser", "pages": {key: way}}]
    return []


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
    labelled = [link for link in onward.links if number_of(link) is None or "next" in attribute(link, "rel")]
    labelled.sort(
        key=lambda link: (
            link.tag != "a" or "rel" not in signs_of(link),
            link.tag == "a",
            _vagueness(link),
        )
    )
    for link in labelled:
        if "not next" not in signs_of(link):
            for way in _ways_to(link):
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


def _vagueness(link: LexborNode) -> tuple[bool, bool, bool]:
    signs = signs_of(link)
    return not signs & {"word", "name"}, not signs, shown_text(link) in ("»", ">>", "»»")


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
        if node.tag == "img":
            for name, value in (
                ("alt", attribute(node, "alt")),
                ("src", attribute(node, "src").split("/")[-1]),
            ):
                if _QUOTABLE.fullmatch(value):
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


class FaintPager(NamedTuple):
    sign: str
    """In words."""
    number: str | Said | None = None
    """A `pages.number` that is worth a trial."""


def faint_pager(links: PageLinks, rows: Sequence[LexborNode]) -> FaintPager | None:
    layout = PageLayout(links.page)
    for find in (_addresses_in_attributes, _controls, _statements, _lone_links):
        for node, pager in find(links, rows, layout):
            if not lie_within([node], rows) and not layout.is_at_edge(node.parent or node):
                return pager
    return None


_Found = Iterator[tuple[LexborNode, FaintPager]]


def _addresses_in_attributes(links: PageLinks, rows: Sequence[LexborNode], _layout: PageLayout) -> _Found:
    for node in descendants(links.page):
        for name, value in node.attributes.items():
            if value and value.startswith(("?", "/", "http")) and _HOLDS_AN_ADDRESS.fullmatch(name):
                url = joined(links.url, value)
                if not (is_web_url(url) and is_paged(url)):
                    continue
                if steps_between(links.url, url) == (len(rows) if position_of(url).is_offset else 1):
                    yield node, FaintPager(f"the address {url} in an attribute", numbering(links.url, url))


def _controls(links: PageLinks, _rows: Sequence[LexborNode], _layout: PageLayout) -> _Found:
    for control in links.page.css("select[name], input[name]"):
        name = attribute(control, "name")
        values = [attribute(each, "value") or shown_text(each) for each in control.css("option") or [control]]
        if "2" in values and PAGE_PARAMETER.fullmatch(name) and not SIZE_PARAMETER.fullmatch(name):
            yield control, FaintPager("a form that chooses the page", name)


def _statements(links: PageLinks, _rows: Sequence[LexborNode], _layout: PageLayout) -> _Found:
    for node in filter(own_text, descendants(links.page)):
        text = " ".join(node.text()[: 10 * _LONGEST_STATEMENT].split())
        found = _FIRST_PAGE_OF.search(text) if len(text) < _LONGEST_STATEMENT else None
        if found and int(found["pages"]) > 1:
            yield node, FaintPager(f'the words "{found[0]}"', "page")


def _lone_links(links: PageLinks, rows: Sequence[LexborNode], layout: PageLayout) -> _Found:
    """In words that we do not know. A filter or a sort order would offer other values too."""
    here = set(parse_qsl(urlsplit(links.url).query))
    by_parameter: dict[str, dict[str, LexborNode]] = defaultdict(dict)
    for link in filter(links.leads_on, links.page.css("a[href]")) if rows else ():
        target = links.target(link)
        for name, value in set(parse_qsl(urlsplit(target).query)) - here:
            if path_of(target) == path_of(links.url) and not SIZE_PARAMETER.fullmatch(name):
                by_parameter[name][value] = link
    for values in by_parameter.values():
        ((value, link), *others) = values.items()
        if (
            not others
            and value in ("2", str(len(rows)))
            and layout.share_near(rows, link) > _MOST_OF_THEIR_BOX
        ):
            yield link, FaintPager(f"a link to {links.target(link)}")
