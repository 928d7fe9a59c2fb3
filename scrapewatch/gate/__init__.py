"""The gate decides what of a night to believe. It fetches nothing: it names the items to ask about."""

from collections.abc import Callable, Iterable

from scrapewatch.gate import objections, pages, removals, values
from scrapewatch.gate.evidence import Doubt, Evidence, Objection

CHECKS: tuple[Callable[[Evidence], Iterable[Objection | Doubt]], ...] = (
    objections.unmet_expectations,
    objections.collapsed_fields,
    objections.uncompared_losses,
    objections.capped_results,
    pages.old_copies,
    pages.new_redirects,
    pages.other_pages,
    pages.cut_files,
    pages.replaced_texts,
    removals.whole_walk,
    values.new_currencies,
    values.steep_moves,
    values.shared_values,
    values.moves_in_step,
    values.undone_changes,
    values.unconfirmed_moves,
)


def examine(evidence: Evidence) -> tuple[list[Objection], list[Doubt]]:
    found = [each for check in CHECKS for each in check(evidence)]
    return (
        [each for each in found if isinstance(each, Objection)],
        [each for each in found if isinstance(each, Doubt)],
    )
