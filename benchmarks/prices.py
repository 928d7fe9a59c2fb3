"""Fit the weights of a product's price: python -m benchmarks.prices [CORPUS] [--save] [--misses]

Each real page is an example as it is, and again with its markup, its classes or its heading taken away, so that
the weaker signs get weights too. Categories are examples of no price. The model-written layouts of the tests add
what is rare on the real pages. Each page is scored by weights that were fitted without its site.
"""

import argparse
import os
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from benchmarks.fitting import Choice, Weights, fit, fits_by_fold, fold_of, save
from benchmarks.products import TRIALS, Labelled, f1, labelled_pages, recent_pages
from scrapewatch.formats.product.price import Candidate, ranked, winner
from scrapewatch.formats.product.verdict import SURE, gather

_LAYOUTS = Path(__file__).parent.parent / "tests" / "support" / "shop_layouts"
_STRENGTH = 4
PRIOR: Weights = {
    "no price": 3,
    "no price, among many buttons": 1,
    "in a second currency": -2,
    "stated": 4.5,
    "stated in schema.org": 0.5,
    "stated only in a script": -1.3,
    "stated again": 0.3,
    "stated as the lowest, or net": -1.7,
    "only stated, and shown as another kind": -1.8,
    "shown in another currency than stated": -4,
    "for subscribers or members": -8,
    "for a single purchase": 3,
    "class: price": 2,
    "class: regular": -0.3,
    "class: former": -1.5,
    "class: unit": -1,
    "hidden": -2.5,
    "in a link": -2.5,
    "in a choice": -1.5,
    "in the frame": -4,
    "among other products": -5,
    "another kind": -6,
    "told to advertisers": 2,
    "the reduced one of two": 1.4,
    "suggested in its place": -8,
    "shown first": 0.7,
    "amounts before it": -0.3,
    "called current": 0.8,
    "called a price": 1,
    "called something else": -1.5,
    "with tax": 0.7,
    "without tax": -2.5,
    "on a condition": -3,
    "no sign": -1.5,
    "in a long text": -3,
    "near the title": 2.5,
    "in a box with the title": 1.5,
    "after the product": -4.5,
    "no sign, where others have one": -1,
    "no title": -1.5,
    "a bare number, and nothing to press": -2.5,
    "near the button": 1.5,
}
"""What each sign is taken to be worth before the pages are asked. A hundred pages show most signs too seldom."""


class Example(NamedTuple):
    group: str
    page: Labelled
    site: str
    candidates: list[Candidate]
    importance: float = 1


def candidates_in(html: str, url: str) -> list[Candidate]:
    return gather(html, url, None, None).candidates


def site_of(url: str) -> str:
    """One name for a shop's domains in all countries."""
    names = (urlsplit(url).hostname or "").split(".")[:-1]
    return next(name for name in reversed(names) if name not in ("co", "com", "net", "org"))


def without_its_price(candidates: list[Candidate], page: Labelled) -> list[Candidate]:
    """As if the page stated its price, but showed only its other amounts. Empty if it does not state it."""
    kept = [each for each in candidates if each.amount not in page.answers["price"] or not each.tag]
    return kept if any(each.amount in page.answers["price"] for each in kept) else []


def examples(corpus: Path) -> Iterator[Example]:
    for group, pages in (("Zyte's pages", labelled_pages(corpus)), ("Recent pages", recent_pages(corpus))):
        for page in pages:
            for trial, (strip, _) in list(TRIALS.items())[1:]:
                candidates = candidates_in(strip(page.html), page.url)
                yield Example(
                    f"{group}: {trial}", page, site_of(page.url), candidates, 1 if strip is str else 0.4
                )
                if strip is str and (unshown := without_its_price(candidates, page)):
                    yield Example(
                        f"{group}: With the price left to a script", page, site_of(page.url), unshown, 0.4
                    )
    for page in recent_pages(corpus, "category"):
        yield Example("Categories", page, site_of(page.url), candidates_in(page.html, page.url), 0.5)
    for file in sorted(_LAYOUTS.glob("*.toml")):
        for name, layout in tomllib.loads(file.read_text("utf-8")).items():
            prices: set[object] = (
                set() if layout["price"] == "none" else {Decimal(layout["price"].split()[0])}
            )
            page = Labelled(name, layout["url"], layout["html"], {"price": prices})
            yield Example("Layouts", page, name, candidates_in(page.html, page.url))


def choice_of(example: Example) -> Choice | None:
    """None where the label is no candidate, or is the price without tax, which we never want before the other."""
    candidates = [candidate for candidate, _ in ranked(example.candidates, PRIOR)]
    answers = example.page.answers["price"] or {None}
    right = [
        place
        for place, each in enumerate(candidates)
        if each.amount in answers and not each.signs.get("without tax")
    ]
    return (
        Choice(example.site, [each.signs for each in candidates], right, example.importance)
        if right
        else None
    )


def report(every: list[Example], fits: list[Weights], show_misses: bool) -> None:
    groups = defaultdict(list)
    for example in every:
        ranking = ranked(example.candidates, fits[fold_of(example.site)])
        chosen, answers = winner(ranking), example.page.answers["price"]
        amount = chosen.amount if chosen else None
        is_right, is_sure = amount in (answers or {None}), amount is not None and ranking[0][1] >= SURE
        groups[example.group].append((amount, answers, is_right, is_sure))
        if show_misses and not is_right:
            print(
                f"{example.group}, {example.page.name}: {amount} ({ranking[0][1]:.0%}), not",
                *answers or ["none"],
            )
    print(f"| Pages | Price F1 | Right | Wrong and sure | Right and unsure |\n{'|---' * 5}|")
    for group, results in groups.items():
        score = f1([(amount, answers) for amount, answers, _, _ in results])
        right = sum(is_right for _, _, is_right, _ in results)
        silent = sum(is_sure and not is_right for _, _, is_right, is_sure in results)
        needless = sum(bool(amount) and is_right and not is_sure for amount, _, is_right, is_sure in results)
        print(f"| {group} | {score:.3f} | {right} of {len(results)} | {silent} | {needless} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=os.environ.get("SCRAPEWATCH_CORPUS"))
    parser.add_argument("--save", action="store_true", help="write the weights that are fitted on all sites")
    parser.add_argument("--misses", action="store_true", help="list each wrong or missing price")
    options = parser.parse_args()
    if not options.corpus:
        parser.error("name the folder of the pages, here or in SCRAPEWATCH_CORPUS")
    every = list(examples(options.corpus))
    choices = list(filter(None, map(choice_of, every)))
    print("From the prior, which was set with these pages in view:")
    report(every, fits_by_fold(choices, PRIOR, _STRENGTH), options.misses)
    print("\nFrom no prior:")
    report(every, fits_by_fold(choices, strength=0.1), False)
    if options.save:
        save("price", fit(choices, PRIOR, _STRENGTH))


if __name__ == "__main__":
    main()
