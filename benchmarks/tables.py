"""A later night of a price list, beside programs that only compare or only read it."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import openpyxl

from benchmarks.crawling import first_night, next_night
from benchmarks.measuring import Cost, Figure, measure, medians, peer, ratio, require
from benchmarks.shop import TABLE_SOURCE, Shop, serving, write_source

_BARE_READ = """
import sys
from python_calamine import CalamineWorkbook
sheet = CalamineWorkbook.from_path(sys.argv[1]).get_sheet_by_index(0, load_merged_cells=False)
print(len(sheet.to_python()) - 1)
"""


def table(folder: Path) -> Iterator[Figure]:
    ours, theirs = _later_nights(folder, "csv", Shop.csv_file, _csv_diff)
    yield Figure("csv-diff on two CSV files of 100,000 rows, 1% changed", str(theirs))
    yield ratio("`scrape` of the later file", ours, theirs, "csv-diff", 1.5)


def workbook(folder: Path) -> Iterator[Figure]:
    ours, theirs = _later_nights(folder, "xlsx", _as_workbook, _calamine)
    yield Figure("python-calamine only reading a workbook of 100,000 rows", str(theirs))
    yield ratio("`scrape` of the same, 1% changed", ours, theirs, "the bare read", 3)


def _later_nights(
    folder: Path, suffix: str, written: Callable[[Shop], bytes], other: Callable[[Shop, Path, Path], Cost]
) -> list[Cost]:
    shop = Shop(100_000, changes=1000)
    files = [folder / f"{night}.{suffix}" for night in range(4)]
    for night, file in enumerate(files):
        file.write_bytes(written(Shop(shop.size, shop.changes, night)))
    with serving(
        lambda _: files[shop.night].read_bytes(), **{"Content-Type": "application/octet-stream"}
    ) as url:
        write_source(folder, "list", url, TABLE_SOURCE)
        first_night(folder, shop)
        return medians(
            partial(next_night, folder, shop), lambda: other(shop, files[shop.night - 1], files[shop.night])
        )


def _as_workbook(shop: Shop) -> bytes:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in shop.rows():
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def _csv_diff(shop: Shop, before: Path, after: Path) -> Cost:
    cost = measure(peer("csv-diff"), before, after, "--key", "sku", "--json")
    require(len(json.loads(cost.output)["changed"]) == shop.changes, "csv-diff did not find the changes")
    return cost


def _calamine(shop: Shop, before: Path, after: Path) -> Cost:
    cost = measure(sys.executable, "-c", _BARE_READ, after)
    require(int(cost.output) == shop.size, "python-calamine did not find the rows")
    return cost
