"""Where I am undercut, for a digest."""

from collections.abc import Sequence

from scrapewatch.comparing import ComparedProduct, ShopOffer, Undercut
from scrapewatch.comparing.wording import amount_in_words, rounded
from scrapewatch.digests.content import Price, Standing, UndercutRow
from scrapewatch.model.values import digest
from scrapewatch.model.wording import clipped
from scrapewatch.report.compare.rows import ProductRow, offer_cell
from scrapewatch.report.compare.table import ComparisonTable

# Some mail programs cut a message off at 100 KB.
MOST_UNDERCUTS = 50
_MOST_WARNINGS = 10


def standings(
    tables: Sequence[ComparisonTable], earlier: frozenset[str] | None
) -> tuple[list[Standing], frozenset[str]]:
    """With the ids of all undercuts. One is new if it is not among the `earlier`; in a first digest none is."""
    found, ids = [], set()
    for table in tables:
        rows = []
        for row in table.rows:
            if undercut := row.undercut:
                undercut_id = digest(table.name, undercut.mine.key)
                ids.add(undercut_id)
                rows.append((row, undercut, earlier is not None and undercut_id not in earlier))
        comparison = table.comparison
        standing = Standing(
            name=table.name,
            headline=table.headline,
            undercuts=[_undercut_row(*each) for each in rows[:MOST_UNDERCUTS]],
            total=len(rows),
            new=sum(is_new for _, _, is_new in rows),
            warnings=[*comparison.warnings, *comparison.mistakes][:_MOST_WARNINGS],
            terms=comparison.terms,
        )
        found.append(standing)
    return found, frozenset(ids)


def _undercut_row(row: ProductRow, undercut: Undercut, is_new: bool) -> UndercutRow:
    product = row.product
    return UndercutRow(
        name=clipped(product.name),
        is_new=is_new,
        mine=_price(undercut.mine, product),
        rival=_price(undercut.rival, product),
        other_rivals=len(product.undercuts) - 1,
        gap=amount_in_words(undercut.gap, product.unit),
        percent=-float(f"{undercut.percent:.4g}"),
        since=row.since_in_words,
    )


def _price(offer: ShopOffer, product: ComparedProduct) -> Price:
    cell, figure = offer_cell(offer, product), rounded(product.costs[offer.id].figure, product.unit)
    remarks = [text for tone, text in cell.remarks if tone]
    return Price(
        offer.source,
        offer.key_text,
        offer.url,
        figure.amount,
        figure.currency,
        cell.price,
        cell.shelf,
        remarks,
    )
