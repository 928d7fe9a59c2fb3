"""What a page says of the length of its list, apart from a link that can be followed."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess import paging_words as words
from scrapewatch.assist.guess.faint_pagers import faint_pager
from scrapewatch.assist.guess.layout import PageLayout
from scrapewatch.assist.guess.paging import PageLinks, is_in_a_pager, label_of, numbering, says_next
from scrapewatch.assist.guess.result import ONE_PAGE, Extent, Said, Unsure, paging_doubt
from scrapewatch.assist.guess.selectors import having_text, names, selector_for
from scrapewatch.formats.documents import joined
from scrapewatch.model.errors import SettingsError
from scrapewatch.reading.elements import ancestors, attribute, descendants, lie_within, own_text
from scrapewatch.reading.page import is_hidden

_DONE_ATTRIBUTE = re.compile(r"data-(is-|all-)?(done|end|ended|complete|completed|finished|loaded|has-more)")
_ENDLESS = (
    "[class*=infinite-scroll i], [class*=infinitescroll i], [id*=infinite i], [data-infinite-scroll],"
    " [data-next-page], [data-next-url]"
)
_LONGEST_LABEL = 45
_LONGEST_STATEMENT = 90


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
    if onward and (pagings := links.pagings(onward)):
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
        ranged = words.RANGE_OF_TOTAL.fullmatch(text)
        found = ranged if ranged and (ranged["first"] or ranged["things"]) else words.TOTAL.fullmatch(text)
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
    if found.re is words.TOTAL:
        return {}
    word = re.escape(text[: found.start("total")].split()[-1].lstrip("("))
    return {"pattern": rf"{word} ?(\d[\d,.\s]*\d|\d)"}


def _pagings_to(links: PageLinks, url: str) -> list[Said]:
    onward = links.to(url)
    if pagings := links.pagings(onward) if onward else []:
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
            len(label) > _LONGEST_LABEL
            or links.target(control).startswith("http")
            or not _can_be_pressed(control)
        ):
            continue
        if lie_within([control], rows):
            continue
        if _loads_more(control, label) and not layout.is_at_edge(control.parent or control):
            return _pressing("more", page, control), f'a "{label or "load more"}" button'
        if says_next(control) and _turns_pages(control, layout, rows):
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
    if words.NOT_ROWS.search(label) or (
        control.tag not in ("a", "button") and control.css_first("a, button")
    ):
        return False
    is_named_so = words.MORE_NAME.search(f"{attribute(control, 'class')} {attribute(control, 'id')}")
    return bool(
        is_named_so or (words.MORE.search(label) and (words.LOADS.search(label) or control.tag == "button"))
    )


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
    telling = [way for way in ways if words.NEXT_NAME.search(way) or words.MORE_NAME.search(way)]
    for way in [*telling, *([f"{tag}{has_words}"] if has_words else []), *ways]:
        if {label_of(node) for node in page.css(way)} == {label_of(control)}:
            return [{"door": "browser", "pages": {key: way}}]
    return []
