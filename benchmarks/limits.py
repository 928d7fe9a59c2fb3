"""Input far past each limit, under a cap on memory and time. The refusal has to name its cause."""

import gzip
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.measuring import SCRAPEWATCH, Figure, measure
from benchmarks.shop import serving

_CAPPED = ("bash", "-c", 'ulimit -d 400000 -t 120 && exec "$@"', "capped")
_HTML = 'rows = "p"\nfields.text = ""\n'
_JSON = 'format = "json"\nrows = "rows"\nfields.id = "@"\npages.next = "next"\n'


class Trial(NamedTuple):
    what: str
    page: Callable[[int], bytes]
    settings: str
    refusal: str
    encoding: str = "identity"


def _endless(rows: int) -> Callable[[int], bytes]:
    def page(number: int) -> bytes:
        ids = list(range(number * rows, (number + 1) * rows))
        return f'{{"rows": {ids}, "next": "/?page={number + 1}"}}'.encode()

    return page


_TRIALS = (
    Trial("a body of 200 MB", lambda _: b" " * 200_000_000, _HTML, "larger than 20 MB"),
    Trial(
        "gzip that inflates to 2 GB",
        lambda _: gzip.compress(b" " * 10**7) * 200,
        _HTML,
        "larger than 20 MB",
        "gzip",
    ),
    Trial("pages without end", _endless(1), _JSON, "`pages.max`"),
    Trial("rows without end", _endless(10_000), _JSON, "more than 5,000,000 rows"),
    Trial("HTML 3,000,000 deep", lambda _: b"<div>" * 3_000_000, _HTML, "nests its HTML"),
    Trial("JSON 5,000,000 deep", lambda _: b"[" * 5_000_000 + b"]" * 5_000_000, _JSON, "nests its JSON"),
    Trial("a field of 15 MB", lambda _: b"<p>" + b"ab " * 5_000_000, _HTML, "longer than 100,000"),
    Trial(
        "a pattern that backtracks",
        lambda _: b"<p>" + b"a" * 5000 + b"b",
        "rows = 'p'\nfields.text.pattern = '^(a|a)*$'",
        "simplify it",
    ),
)


def limits(folder: Path) -> Iterator[Figure]:
    for number, trial in enumerate(_TRIALS):
        scrapers = folder / str(number) / "scrapers"
        scrapers.mkdir(parents=True)
        with serving(trial.page, **{"Content-Encoding": trial.encoding}) as url:
            (scrapers / "shop.toml").write_text(f'url = "{url}"\n{trial.settings}')
            cost = measure(*_CAPPED, *SCRAPEWATCH, "scrape", folder=scrapers.parent, status=1)
        yield Figure(f"Refusing {trial.what}", str(cost), "names the limit", trial.refusal in cost.output)
