"""A comparison as data: matches.json, suggestions.json, prices.csv and a sheet of the workbook."""

from decimal import Decimal
from pathlib import Path

from scrapewatch.comparing import ComparedProduct, ShopOffer
from scrapewatch.comparing.wording import rounded
from scrapewatch.model.clock import timestamp
from scrapewatch.model.values import Row, from_json
from scrapewatch.report.compare.rows import ProductRow
from scrapewatch.report.compare.table import ComparisonTable
from scrapewatch.report.downloads.tables import csv_rows, json_rows
from scrapewatch.report.downloads.workbook import Workbook

_OF_EACH_SHOP = ("price", "currency", "in_stock", "checked")
_OF_EACH_COST = ("ranked_price", "shipping", "rate", "rate_date", "quantity", "remark")
_OF_AN_UNDERCUT = ("undercut_by", "undercut_amount", "undercut_percent", "undercut_since")
_HIGHLIGHTED = ("price", "ranked_price")


def write_comparison_data(table: ComparisonTable, public: Path, workbook: Workbook) -> None:
    folder, comparison = public / table.folder, table.comparison
    folder.mkdir(parents=True)
    with json_rows(folder / "matches.json") as add:
        for product in comparison.products:
            add(
                {
                    "offers": [_offer(offer) for offer in product.offers],
                    "matched_by": product.matched_by,
                    "currency": product.currency,
                    "unit": product.unit,
                    "costs": [{"source": each.source, **_cost(each, product)} for each in product.offers],
                }
            )
    with json_rows(folder / "suggestions.json") as add:
        for one, other, reason in comparison.suggestions:
            add({"offers": [_offer(one), _offer(other)], "reason": reason})
    columns = [
        "name",
        *(f"{shop}.{name}" for shop in comparison.shops for name in _OF_EACH_SHOP),
        *("cheapest", "spread", "currency"),
        *(_OF_AN_UNDERCUT if comparison.settings.mine else ()),
        "matched_by",
        "unit",
        *(f"{shop}.{name}" for shop in comparison.shops for name in _OF_EACH_COST),
        *(f"{shop}.{name}" for shop in comparison.shops for name in ("key", "url")),
    ]
    sheet = workbook.table(f"compare {table.name}", columns)
    with csv_rows(folder / "prices.csv", columns) as to_csv:
        for row in table.rows:
            cells = _cells(row, comparison.shops)
            to_csv(cells)
            sheet.add(
                cells, [f"{each.source}.{name}" for each in row.product.cheapest for name in _HIGHLIGHTED]
            )


def _offer(offer: ShopOffer) -> Row:
    return {
        "source": offer.source,
        "key": from_json(offer.key),
        "name": offer.name,
        "price": offer.price and offer.price.amount,
        "currency": offer.price and offer.price.currency,
        "in_stock": offer.in_stock,
        "url": offer.url,
        "checked": offer.is_checked,
    }


def _cost(offer: ShopOffer, product: ComparedProduct) -> Row:
    cells: Row = dict.fromkeys(_OF_EACH_COST)
    if offer.id in product.unranked:
        cells["remark"] = product.unranked[offer.id].value
    elif cost := product.costs.get(offer.id):
        cells["ranked_price"] = rounded(cost.figure, cost.unit).amount
        cells["shipping"] = cost.delivery or None
        cells["quantity"] = Decimal(f"{cost.quantity.normalize():f}") if cost.unit else None
        cells["remark"] = "; ".join(cost.caveats) or None
        if cost.rate:
            cells["rate"] = Decimal(f"{cost.rate.value:f}")
            cells["rate_date"] = cost.rate.day.isoformat() if cost.rate.day else None
    return cells


def _cells(row: ProductRow, shops: list[str]) -> Row:
    product = row.product
    cells: Row = {
        "name": product.name,
        "cheapest": ", ".join(offer.source for offer in product.cheapest) or None,
        "spread": rounded(product.spread, product.unit).amount if product.spread else None,
        "currency": product.currency,
        "matched_by": product.matched_by,
        "unit": product.unit,
    }
    for offer in filter(None, map(row.offer_of, shops)):
        of_shop = _offer(offer) | _cost(offer, product) | {"key": offer.key_text}
        cells |= {f"{offer.source}.{name}": value for name, value in of_shop.items()}
    if undercut := row.undercut:
        since = timestamp(row.since_time) if row.since_time else None
        gap = rounded(undercut.gap, product.unit).amount
        values = undercut.rival.source, gap, round(undercut.percent, 2), since
        cells |= zip(_OF_AN_UNDERCUT, values, strict=True)
    return cells
