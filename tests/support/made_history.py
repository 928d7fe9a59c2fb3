"""Histories for the report's tests: given rows go through the real diff and writer, with no site to crawl."""

from datetime import UTC, datetime, timedelta
from decimal import Decimal

from scrapewatch.diff.edits import Edit
from scrapewatch.diff.items import Differ
from scrapewatch.diff.streams import Seen, merge
from scrapewatch.history import History
from scrapewatch.history.findings import Findings
from scrapewatch.history.past import Past
from scrapewatch.history.retention import Pruner
from scrapewatch.history.runs import RunWriter
from scrapewatch.model.runs import Check, Failure
from scrapewatch.model.values import to_json
from scrapewatch.project import Project
from scrapewatch.sources.shape import shape_of

FIRST_NIGHT = datetime(2026, 3, 1, 4, tzinfo=UTC)
SOURCE = """
url = "https://shop.example/"
rows = "li"
key = ["sku"]
keep = true
track = ["price", "in_stock"]

[fields]
sku = "@id"
name = "h2"
url = { select = "a@href", type = "url" }
price = { select = ".price", type = "price" }
in_stock = { select = ".stock", type = "bool" }
"""


def product(sku, price="10.00", **fields):
    usual = {"sku": sku, "name": f"Kettle {sku}", "url": f"https://shop.example/{sku}"}
    return usual | {"price": Decimal(price), "price_currency": "GBP", "in_stock": True} | fields


class MadeHistory:
    def __init__(self, root):
        self.root = root
        self.nights = 0
        (root / "scrapers").mkdir(parents=True, exist_ok=True)

    @property
    def project(self):
        return Project.open(self.root, {})

    def night(self, problems=(), **found):
        """For each source: its rows, or the `Failure` that it ended with."""
        with History.for_writing(self.project.history_file) as history, history.transaction():
            run = RunWriter(history, FIRST_NIGHT + timedelta(self.nights))
            for name, rows in found.items():
                self._record(run, self._source(name), rows, list(problems))
        self.nights += 1

    def _source(self, name):
        file = self.root / "scrapers" / f"{name}.toml"
        if not file.exists():
            file.write_text(SOURCE)
        return self.project.sources([name])[0]

    def _record(self, run, source, rows, problems):
        shape, check = shape_of(source), Check(source.name, source.door, parse_errors=len(problems))
        number = run.source_id(source.name, shape)
        if isinstance(rows, Failure):
            check.status, check.failure = "failed", rows
        else:
            past = Past(run.history, source.name)
            check.baseline, check.records = past.shape is None, len(rows)
            seen = sorted(Seen(to_json({"sku": row["sku"]}), to_json(row)) for row in rows)
            updates = list(
                Differ(source, Edit(baseline=check.baseline), True).updates(merge(past.items(), seen))
            )
            check.changes = sum(len(update.changes) for update in updates)
            run.write_items(number, shape, updates)
            run.history.db.execute(
                "UPDATE sources SET coverage = ? WHERE id = ?",
                [to_json(Findings(check, shape).coverage), number],
            )
        run.write_check(number, Findings(check, shape, problems=problems))
        Pruner(run.history, self.project.settings.retention, run.started).prune(number)
