"""Fit and score the main text: python -m benchmarks.main_text [CORPUS] [--save] [--limit N...]

CORPUS, or else SCRAPEWATCH_CORPUS, is a folder that holds page-types.tar.xz and modern-pages.tar.xz. The weights
are fitted on the first, and every page is scored by weights that have not seen its site.
"""

import argparse
import json
import os
import random
import re
import statistics
import tarfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from urllib.parse import urlsplit

from selectolax.lexbor import LexborHTMLParser

from benchmarks.fitting import Choice, fit, fits_by_fold, fold_of, save
from benchmarks.made_texts import made_page
from scrapewatch.reading.main_text import PLAINLY_ASIDE, Body

_TEXTS = ("article", "documentation", "service")
_FEWEST_SITES = 25
"""On which a class's word must occur to get a weight."""


@dataclass(frozen=True)
class Labelled:
    name: str
    kind: str
    site: str
    body: Body
    text: str
    passages: Sequence[str] = ()
    boilerplate: Sequence[str] = ()


def squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).casefold()


def labelled_pages(archive: Path) -> Iterator[Labelled]:
    with tarfile.open(archive) as files:
        texts = {member.name: file.read() for member in files if (file := files.extractfile(member))}
    for name, label in json.loads(texts["labels.json"]).items():
        if label.get("with"):
            site = (urlsplit(label["url"]).hostname or "").removeprefix("www.")
            body = Body(LexborHTMLParser(texts[f"{name}.html"].decode()))
            kind, text = label.get("type", "recent text"), label.get("main_content") or ""
            yield Labelled(name, kind, site, body, text, label["with"], label["without"])


def made_pages(pages: list[Labelled]) -> Iterator[Labelled]:
    """The real pages have few short texts among them. These are made from their sentences."""
    for page in pages:
        sentences = re.findall(r"[A-Z][^.\n<&]{30,200}\.", page.text)
        if page.kind == "article" and len(set(sentences)) > 40:
            html, text = made_page(random.Random(page.name), list(dict.fromkeys(sentences)))
            yield Labelled(page.name, "made", page.site, Body(LexborHTMLParser(html)), text)


def lengths_in_text(page: Labelled) -> list[int]:
    """For each line its length if it is of the labelled text, or else 0. A short one could be there by chance."""
    text, whole_lines = squeezed(page.text), set(map(squeezed, page.text.split("\n")))
    lines = [squeezed(line) for line in page.body.texts]
    lengths = []
    for previous, line, following in zip(["#", *lines], lines, [*lines[1:], "#"], strict=False):
        clues = [line[:40], line[-40:]] if len(line) > 25 else [previous[-10:] + line, line + following[:10]]
        lengths.append(len(line) * (line in whole_lines or any(clue in text for clue in clues)))
    return lengths


def choices_of(page: Labelled) -> list[Choice]:
    """For each doubtful box, whether it is an aside. A page counts by the root of its boxes' lengths, roughly."""
    own = [0, *accumulate(lengths_in_text(page))]
    every = [0, *accumulate(len(squeezed(line)) for line in page.body.texts)]
    if not page.text or own[-1] < 0.6 * len(squeezed(page.text)):
        return []
    sizes = [max(every[box.end] - every[box.start], 1) for box in page.body.doubtful]
    scale = sum(size**0.5 for size in sizes) ** 0.7 / (3 if page.kind in _TEXTS else 2)
    choices = []
    for box, size in zip(page.body.doubtful, sizes, strict=True):
        share = (own[box.end] - own[box.start]) / size
        if not 0.1 <= share < 0.3:
            choices.append(
                Choice(page.site, [page.body.signs(box), {}], [int(share > 0.1)], size**0.5 / scale)
            )
    return choices


def without_rare_words(choices: list[Choice]) -> list[Choice]:
    sites = Counter(
        name for _, name in {(each.site, name) for each in choices for name in each.candidates[0]}
    )
    rare = {name for name, count in sites.items() if name.startswith("class ") and count < _FEWEST_SITES}
    return [
        each._replace(
            candidates=[{name: v for name, v in each.candidates[0].items() if name not in rare}, {}]
        )
        for each in choices
    ]


def found(passages: Sequence[str], text: str) -> list[bool]:
    return [squeezed(passage) in text for passage in passages]


def shares(page: Labelled, fitted: dict[str, float], limit: float = PLAINLY_ASIDE) -> tuple[float, float]:
    """How many of the page's passages are kept, and how much of its boilerplate."""
    text = squeezed(" ".join(line.text for line in page.body.lines(fitted, limit) if line.aside is None))
    return statistics.mean(found(page.passages, text)), statistics.mean(found(page.boilerplate, text) or [0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", type=Path, default=os.environ.get("SCRAPEWATCH_CORPUS"))
    parser.add_argument("--save", action="store_true", help="write the weights that are fitted on all sites")
    parser.add_argument("--limit", type=float, nargs="+", default=[PLAINLY_ASIDE], help="try other limits")
    options = parser.parse_args()
    if not options.corpus:
        parser.error("name the folder of the pages, here or in SCRAPEWATCH_CORPUS")
    pages = list(labelled_pages(options.corpus / "page-types.tar.xz"))
    choices = without_rare_words([each for page in [*pages, *made_pages(pages)] for each in choices_of(page)])
    fits = fits_by_fold(choices, folds=5)
    pages += labelled_pages(options.corpus / "modern-pages.tar.xz")
    for limit in options.limit:
        by_kind = defaultdict(list)
        for page in pages:
            by_kind[page.kind].append(shares(page, fits[fold_of(page.site, 5)], limit))
        print(f"| Limit {limit} | Pages | Passages | Boilerplate |\n|---|---|---|---|")
        for kind, scores in sorted(by_kind.items()):
            kept, boilerplate = map(statistics.mean, zip(*scores, strict=True))
            print(f"| {kind} | {len(scores)} | {kept:.1%} | {boilerplate:.1%} |")
    if options.save:
        save("main_text", fit(choices))


if __name__ == "__main__":
    main()
