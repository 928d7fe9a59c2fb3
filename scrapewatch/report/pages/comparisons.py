"""A comparison's page."""

from scrapewatch.comparing import Suggestion
from scrapewatch.comparing.pairs_file import reference
from scrapewatch.comparing.wording import rounded
from scrapewatch.model.values import to_json
from scrapewatch.report.compare.rows import ProductRow, offer_cell, row_view
from scrapewatch.report.compare.table import ComparisonTable
from scrapewatch.report.gather import ReportData
from scrapewatch.report.pages.writer import PageWriter

ROWS_A_PAGE = 50
ROWS_A_FILE = 500
MOST_SUGGESTIONS = 100


def write_comparison_page(report: ReportData, site: PageWriter, table: ComparisonTable) -> None:
    """The page holds its first rows, so that it opens at once. Its script loads the others, and the charts."""
    comparison, later = table.comparison, _in_files(table.rows[ROWS_A_PAGE:])
    site.write(
        f"{table.folder}/index.html",
        "compare.html",
        table=table,
        comparison=comparison,
        headline=table.headline,
        rows=[row_view(row, comparison.shops) for row in table.rows[:ROWS_A_PAGE]],
        suggestions=[_suggestion_view(each) for each in comparison.suggestions[:MOST_SUGGESTIONS]],
        notices=_notices(report, table),
        facts={
            "columns": [],
            "run": report.runs[-1].id,
            "until": report.latest.moment,
            "pageSize": ROWS_A_PAGE,
            "rowFiles": len(later),
            "rowsAFile": ROWS_A_FILE,
        },
    )
    for number, rows in enumerate(later):
        views = [row_view(row, comparison.shops) for row in rows]
        site.write(f"{table.folder}/rows-{number}.js", "compare-rows.js", rows=views, comparison=comparison)
    for number, rows in enumerate(_in_files(table.rows)):
        charts = [_chart(row, comparison.shops) for row in rows]
        file = site.folder / table.folder / f"charts-{number}.js"
        file.write_text(f"scrapewatchData({to_json(charts)})\n", "utf-8")


def _in_files(rows: list[ProductRow]) -> list[list[ProductRow]]:
    return [rows[start : start + ROWS_A_FILE] for start in range(0, len(rows), ROWS_A_FILE)]


def _suggestion_view(suggestion: Suggestion) -> dict[str, object]:
    one, other, reason = suggestion
    return {
        "offers": [offer_cell(one), offer_cell(other)],
        "reason": reason,
        "line": f"{reference(one)} = {reference(other)}",
    }


def _notices(report: ReportData, table: ComparisonTable) -> list[tuple[str, str]]:
    comparison = table.comparison
    notices = [("bad", mistake) for mistake in comparison.mistakes] + [
        ("warn", note) for note in (*comparison.warnings, *comparison.decided.unused)
    ]
    for shop in comparison.shops:
        source, columns = report.sources.get(shop), comparison.columns.get(shop)
        if shop in report.never_run or (source and not source.last_good):
            notices.append(("warn", f"`{shop}` has had no good run yet, so it has no offers here."))
        elif source and columns and columns.price not in ("", *source.shape.track):
            advice = (
                f"Add `{columns.price}` to its `track` for a chart, and to see since when a price is lower."
            )
            notices.append(("info", f"`{shop}` keeps no history of its prices. {advice}"))
    return notices


def _chart(row: ProductRow, shops: list[str]) -> dict[str, object]:
    lines = [
        {
            "label": shop,
            "style": shops.index(shop),
            "points": [(moment, cost and rounded(cost.figure, cost.unit).amount) for moment, cost in line],
        }
        for (shop, _), line in row.lines.items()
        if any(cost for _, cost in line)
    ]
    product = row.product
    checked = int(min(offer.last_seen for offer in product.offers).timestamp())
    return {
        "currency": product.currency,
        "unit": product.unit,
        "is_converted": any(cost.rate for cost in product.costs.values()),
        "checked": checked,
        "lines": lines,
    }
