"""Real saved pages with their right answers, and how what `add` guesses for one measures up."""

import json
import re
import tarfile
from dataclasses import dataclass
from decimal import Decimal
from urllib.parse import urlsplit

from scrapewatch.assist.guess.page import guess_source
from scrapewatch.assist.guess.result import Hints
from scrapewatch.formats import format_of
from scrapewatch.model.errors import FailureError
from scrapewatch.model.web import Response
from scrapewatch.project.loading import build_source

ENOUGH = 0.9


@dataclass(frozen=True)
class LabelledPage:
    name: str
    url: str
    html: str
    label: dict

    @property
    def site(self):
        return ".".join(urlsplit(self.url).hostname.replace(".co.", ".co-").split(".")[-2:])

    @property
    def response(self):
        return Response.of_html(self.url, self.html)


def pages_in(archive):
    with tarfile.open(archive) as files:
        texts = {member.name: files.extractfile(member).read().decode() for member in files}
    for name, label in json.loads(texts["labels.json"]).items():
        url = label.get("url") or label["origin"]
        html = texts[f"{name}.html"].replace("http://this-site.invalid", "://".join(urlsplit(url)[:2]))
        yield LabelledPage(name, url, html, label)


def letters(text):
    return re.sub(r"[\W_]+", "", text).casefold()


def added(page):
    """The format that `add` would write, the first page as that source reads it, and the doubts."""
    guess = guess_source(page.response, Hints())
    said = {key: value for key, value in guess.settings.items() if value}
    source = build_source({"url": page.url} | said, name="it", file="")
    try:
        parsed = format_of(source).read(source, page.response)
    except FailureError:
        parsed = None
    return source.format, parsed, guess.unsure


def faults(page, form, parsed):
    """In what a source differs from the page's label. Nothing, if it is right."""
    label, rows = page.label, [reading.row for reading in parsed.readings] if parsed else []
    kind = label["kind"] if label["kind"] in ("text", "product") else "list"
    if kind != (form if form in ("text", "product") else "list"):
        return ["kind"]
    if kind == "text":
        text = letters(rows[0]["text"]) if rows else ""
        found = [letters(passage) in text for passage in label["with"]]
        return [] if sum(found) >= 0.75 * len(found) else ["passages"]
    if kind == "product":
        return [] if rows and rows[0].get("price") in map(Decimal, label["prices"]) else ["price"]
    pairs = _paired(rows, label["records"])
    prices = [row.get("price") == Decimal(record["price"]) for row, record in pairs if record["price"]]
    stock = [row.get("in_stock") != record["sold_out"] for row, record in pairs if "sold_out" in record]
    checks = {
        "rows": len(pairs) >= ENOUGH * max(len(rows), len(label["records"])),
        "prices": sum(prices) >= ENOUGH * len(prices),
        "stock": sum(stock) >= ENOUGH * len(stock),
    }
    return [name for name, is_met in checks.items() if not is_met]


def _paired(rows, records):
    """Each record with the row that names it best, where one does."""
    left, pairs = list(rows), []
    for record in records:
        price = record["price"] and Decimal(record["price"])
        row = max(left, key=lambda row: (_naming(row, record), row.get("price") == price), default=None)
        if row and _naming(row, record):
            left.remove(row)
            pairs.append((row, record))
    return pairs


def _naming(row, record):
    """From 0 to 1: how nearly one of the row's texts is the record's title."""
    title, best = letters(record["title"]), 0
    for value in row.values():
        short, long = sorted((letters(value) if isinstance(value, str) else "", title), key=len)
        if short and short in long:
            best = max(best, len(short) / len(long))
    return best if best > 0.3 else 0
