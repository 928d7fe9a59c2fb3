"""Score the product reader on labelled pages: python benchmarks/products.py [CORPUS] [--misses]

CORPUS, or else SCRAPEWATCH_CORPUS, is a folder that holds products/ and modern-pages.tar.xz.
"""

import argparse
import gzip
import json
import os
import re
import statistics
import tarfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser
from w3lib.encoding import html_to_unicode

from scrapewatch.formats.product import Product, extract_product


@dataclass(frozen=True)
class Labelled:
    name: str
    url: str
    html: str
    answers: dict[str, set[object]]
    """For each field, the values that count as right. Empty where the page has none."""


def labelled_pages(corpus: Path) -> Iterator[Labelled]:
    folder = corpus / "products"
    for name, label in json.loads((folder / "labels.json").read_bytes()).items():
        _, html = html_to_unicode(None, gzip.decompress((folder / f"{name}.html.gz").read_bytes()))
        answers: dict[str, set[object]] = {
            "price": set(map(Decimal, label.get("price", []))),
            "sku": set(label.get("sku", [])),
            "sold out": {True} if "OutOfStock" in label["availability"] else set(),
        }
        yield Labelled(name, label["url"], html, answers)


def recent_pages(corpus: Path, kind: str = "product") -> Iterator[Labelled]:
    """A page of another kind than `product` has no price."""
    with tarfile.open(corpus / "modern-pages.tar.xz") as files:
        texts = {member.name: file.read() for member in files if (file := files.extractfile(member))}
    for name, label in json.loads(texts["labels.json"]).items():
        if label["kind"] == kind:
            answers: dict[str, set[object]] = {"price": set(map(Decimal, label.get("prices", [])))}
            yield Labelled(name, label["url"], texts[f"{name}.html"].decode(), answers)


def guesses_of(product: Product) -> dict[str, object]:
    return {"price": product.price, "sku": product.sku, "sold out": product.in_stock is False or None}


def f1(pairs: list[tuple[object, set[object]]]) -> float:
    """Of guesses with their answers. A wrong guess costs both precision and recall."""
    right = sum(guess in answers for guess, answers in pairs)
    guessed = sum(guess is not None for guess, _ in pairs)
    answerable = sum(bool(answers) for _, answers in pairs)
    return 2 * right / max(guessed + answerable, 1)


def without(selector: str, *attributes: str) -> Callable[[str], str]:
    def stripped(html: str) -> str:
        tree = LexborHTMLParser(html)
        for node in tree.css(selector):
            node.decompose()
        for name in attributes:
            for node in tree.css(f"[{name}]"):
                del node.attrs[name]
        return tree.html or ""

    return stripped


_MARKUP = ("script, meta", "itemscope", "itemtype", "itemprop", "typeof", "property")
TRIALS: dict[str, tuple[Callable[[str], str], bool]] = {
    "With recipes": (str, True),
    "Without recipes": (str, False),
    "Without recipes, markup and scripts": (without(*_MARKUP), False),
    "The same, without classes and ids": (without(*_MARKUP, "class", "id"), False),
    "The same, with classes but no `<h1>`": (
        lambda html: without(*_MARKUP)(re.sub("(?<=[</])h1", "div", html)),
        False,
    ),
}


def trial(pages: list[Labelled], strip: Callable[[str], str], recipes: bool) -> tuple[list[str], list[str]]:
    """The cells of a row of the table, and a line for each miss."""
    guesses, seconds = [], []
    for page in pages:
        html = strip(page.html)
        start = time.process_time()
        guesses.append(guesses_of(extract_product(html, page.url, bundled_recipes=recipes)))
        seconds.append(time.process_time() - start)
    cells, misses = [], []
    for field in guesses[0]:
        pairs = [(guess[field], page.answers[field]) for guess, page in zip(guesses, pages, strict=True)]
        cells.append(f"{f1(pairs):.3f}")
        misses += [
            f"  {field} of {page.name} ({page.url[:60]}): {guess}, not {sorted(map(str, answers))}"
            for page, (guess, answers) in zip(pages, pairs, strict=True)
            if guess not in (answers or {None})
        ]
    return [*cells, f"{1000 * statistics.median(seconds):.0f} ms"], misses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=os.environ.get("SCRAPEWATCH_CORPUS"))
    parser.add_argument("--misses", action="store_true", help="list each wrong or missing value")
    options = parser.parse_args()
    if not options.corpus or not (options.corpus / "products" / "labels.json").exists():
        parser.error("name a folder that holds products/labels.json, here or in SCRAPEWATCH_CORPUS")
    pages = list(labelled_pages(options.corpus))
    print(f"| {len(pages)} pages | Price F1 | SKU F1 | Sold-out F1 | Median CPU time |\n{'|---' * 5}|")
    for name, (strip, recipes) in TRIALS.items():
        cells, misses = trial(pages, strip, recipes)
        print(f"| {' | '.join([name, *cells])} |", *(misses if options.misses else []), sep="\n")


if __name__ == "__main__":
    main()
