"""Fits the weights by which `add` picks a page's kind and its list, and scores it: python -m benchmarks.pages CORPUS

CORPUS holds modern-pages.tar.xz, page-types.tar.xz, listing-pages.tar.xz and products/. The figures come twice: with
the weights of all sites, and for each site with weights that were fitted without it.
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import products
from benchmarks.fitting import Choice, Weights, fit, fits_by_fold, fold_of, save
from benchmarks.made_up_pages import made_up_pages
from scrapewatch.assist.guess.kinds import KINDS, features_by_kind
from scrapewatch.assist.guess.page import Page
from scrapewatch.assist.guess.result import Hints
from scrapewatch.assist.guess.rows import Rows, candidates
from scrapewatch.reading import weights
from tests.support.labelled_pages import LabelledPage, added, faults, letters, pages_in

# What is known of lists before any page is seen. The pages are too few to teach the rarer signs.
LIST_PRIOR = {
    "rows": 3,
    "texts in a row": 3,
    "length of a row": 3,
    "share of the text": 3,
    "priced": 2,
    "linked": 1.2,
    "headed": 0.7,
    "by the pager": 1.5,
    "runs of siblings": -0.5,
    "part of a list": -1,
    "priced and linked": 1.5,
    "questions": -2,
    "only words": -2.5,
    "holds cards": -4,
    "at the edge": -6,
}
STRENGTHS = {"lists": 0.5, "kinds": 0.7}
_KINDS_OF_LABELS = {
    **dict.fromkeys(["text", "article", "service", "documentation"], ("text",)),
    **dict.fromkeys(["category", "collection", "listing", "shop", "blog", "forum", "other"], ("listing",)),
    "product": ("product",),
}
# Model-labelled: the pages of type `listing` or `collection` that are as much something to read.
_ALSO_TEXTS = """0076 0077 0175 0203 0216 0225 0274 0470 2102 2904 2918 2919 3010 4001 4033 4120 4261 4332 4348 4352
4548 4609 5001 5202 5234 5241 5245 5247 5261 5273 5295 5300 5301 5475 5511 5598"""


def all_pages(corpus: Path) -> Iterator[LabelledPage]:
    for name in ("modern-pages", "listing-pages", "page-types"):
        yield from pages_in(corpus / f"{name}.tar.xz")
    for each in products.labelled_pages(corpus):
        yield LabelledPage(each.name, each.url, each.html, {"type": "product"})
    for number, (kind, html) in enumerate(made_up_pages()):
        path = ("", "page", "things/green")[number % 3]
        yield LabelledPage(
            f"made up {number}", f"https://site-{number // 2}.example/{path}", html, {"type": kind}
        )


def right_kinds(page: LabelledPage) -> Sequence[str]:
    """A forum's thread may be watched either way."""
    if page.label.get("type") == "forum" or (
        "main_content" in page.label and page.name in _ALSO_TEXTS.split()
    ):
        return "text", "listing"
    return _KINDS_OF_LABELS[page.label.get("type") or page.label["kind"]]


def list_choice(page: LabelledPage) -> Choice | None:
    """Where a page has no labelled records, the linked rows that best cover its main content count as right."""
    if right_kinds(page) != ("listing",) or page.label.keys().isdisjoint({"records", "main_content"}):
        return None
    parsed = Page(page.response, Hints())
    found = candidates(parsed.root, parsed.pager)
    if "records" in page.label:
        titles = [record["title"] for record in page.label["records"]]
        fits, least = [_share_matched(rows, titles) for rows in found], 0.9
    else:
        fits, least = [_share_covered(rows, page.label["main_content"]) for rows in found], 0.5
    best = [rows for rows, each in zip(found, fits, strict=True) if each >= max(least, 0.9 * max(fits))]
    # A row's title alone fits as well as the row, so the labels cannot tell which of the two is right.
    right = {
        place
        for place, rows in enumerate(found)
        if any(len(rows.heads) == len(each.heads) and rows.overlaps(each) for each in best)
    }
    return (
        Choice(page.site, list(found.values()), right, 1 if "records" in page.label else 0.3)
        if right
        else None
    )


def _share_matched(rows: Rows, titles: Sequence[str]) -> float:
    left = [letters(node.text()) for node in rows.nodes]
    for title in titles:
        words = [letters(word) for word in title.split()[:6]]
        if holding := [text for text in left if all(word in text for word in words)]:
            left.remove(holding[0])
    return (len(rows.nodes) - len(left)) / max(len(rows.nodes), len(titles))


def _share_covered(rows: Rows, content: str) -> float:
    own = set(re.findall(r"\w+", " ".join(node.text(separator=" ") for node in rows.nodes)))
    wanted = set(re.findall(r"\w+", content))
    return rows.are_linked * 2 * len(own & wanted) / (len(own) + len(wanted))


def kind_choice(page: LabelledPage) -> Choice:
    """A page whose list or price a script draws counts for less: it can show only by its frame what it is."""
    right, signs = right_kinds(page), Page(page.response, Hints()).signs()
    is_bare = right == ("listing",) and "main_content" in page.label and not list_choice(page)
    importance = 0.3 if is_bare or (right == ("product",) and "no price" in signs) else 1
    if page.site.endswith(".example"):
        importance = 2
    return Choice(page.site, features_by_kind(signs), set(map(KINDS.index, right)), importance)


def use(name: str, fitted: Weights) -> None:
    weights.load(name).clear()
    weights.load(name).update(fitted)


def print_scores(pages: Sequence[LabelledPage], by_fold: dict[str, list[Weights]]) -> None:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for page in pages:
        for name, fits in by_fold.items():
            use(name, fits[fold_of(page.site)])
        form, parsed, doubts = added(page)
        wrong, count = (
            faults(page, form, parsed),
            counts["older list" if "origin" in page.label else page.label["kind"]],
        )
        count.update({"all": 1, "right": not wrong, "silently wrong": bool(wrong and not doubts)})
        count["needlessly unsure"] += bool(doubts and not wrong)
        if wrong:
            print(f"  {page.name}: wrong {', '.join(wrong)}{', and unsure' * bool(doubts)}")
    for kind, count in counts.items():
        total = count.pop("all")
        print(
            f"{total} {kind} pages: "
            + ", ".join(f"{name} {times / total:.1%}" for name, times in count.items())
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    pages = list(all_pages(parser.parse_args().corpus))
    by_fold = {}
    # The kind is judged by the likeliest list, so the lists go first.
    for name, choice_of, prior in (("lists", list_choice, LIST_PRIOR), ("kinds", kind_choice, {})):
        choices = list(filter(None, map(choice_of, pages)))
        fitted = fit(choices, prior, STRENGTHS[name])
        save(name, fitted)
        use(name, fitted)
        by_fold[name] = fits_by_fold(choices, prior, STRENGTHS[name])
    scored = [page for page in pages if "kind" in page.label]
    print("With the weights of all sites:")
    print_scores(scored, {})
    print("With each site left out:")
    print_scores(scored, by_fold)


if __name__ == "__main__":
    main()
