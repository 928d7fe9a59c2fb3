"""Runs the named benchmarks, or all, and prints a Markdown table. Exits 1 if a goal is missed."""

import argparse
import compileall
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import tracker
from benchmarks.articles import articles, routine
from benchmarks.crawling import growth, hosts, million, render, scrape, start
from benchmarks.files import files
from benchmarks.limits import limits
from benchmarks.matching import matching
from benchmarks.measuring import HERE, Figure
from benchmarks.noise import noise
from benchmarks.storing import month, small
from benchmarks.tables import table, workbook
from benchmarks.whole_shops import shopify, sitemap

BENCHMARKS: dict[str, Callable[[Path], Iterator[Figure]]] = {
    each.__name__: each
    for each in (
        scrape,
        table,
        workbook,
        articles,
        routine,
        month,
        small,
        hosts,
        render,
        start,
        growth,
        million,
        files,
        limits,
        matching,
        noise,
        shopify,
        sitemap,
        *tracker.BENCHMARKS,
    )
}


def main() -> int:
    parser = argparse.ArgumentParser("python build.py benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    names = parser.parse_args().names or list(BENCHMARKS)
    if unknown := [name for name in names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark {unknown[0]}; the choices are {', '.join(BENCHMARKS)}")
    # As pip does for an installed package, and did for the peers.
    compileall.compile_dir(HERE.parent / "scrapewatch", quiet=1)
    print("| Name | Work | Measured | Goal |\n|---|---|---|---|")
    missed = False
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            for figure in BENCHMARKS[name](Path(folder)):
                goal = figure.goal if figure.is_met else f"**missed:** {figure.goal}"
                print(f"| `{name}` | {figure.work} | {figure.measured} | {goal} |", flush=True)
                missed |= not figure.is_met
    return missed


if __name__ == "__main__":
    sys.exit(main())
