"""The gate decides what of a night to believe. It fetches nothing: it names the items to ask about."""

from collections.abc import Callable, Iterable

from scrapewatch.gate import objections, pages, removals, values
from scrapewatch.gate.evidence import Doubt, Evidence, Objection
from scrapewatch.sources.policy import CELLS, TEXTS, Policy

Check = Callable[[Evidence], Iterable[Objection | Doubt]]

CHECKS: tuple[Check, ...] = (
    objections.unmet_expectations,
    objections.collapsed_fields,
    objections.uncompared_losses,
    objections.capped_results,
    pages.partial_answers,
    pages.old_copies,
    pages.new_redirects,
    pages.other_pages,
    pages.cut_files,
    removals.whole_walk,
    values.new_currencies,
    values.new_names,
    values.steep_moves,
    values.moves_in_step,
    values.undone_changes,
    values.unconfirmed_moves,
)
# Texts and cells have a check of their own in place of `shared_values`.
_OWN_CHECKS: dict[Policy, Check] = {TEXTS: pages.replaced_texts, CELLS: objections.empty_grid}


def examine(evidence: Evidence) -> tuple[list[Objection], list[Doubt]]:
    checks = (*CHECKS, _OWN_CHECKS.get(evidence.source.policy, values.shared_values))
    found = [each for check in checks for each in check(evidence)]
    doubts = [each for each in found if isinstance(each, Doubt)]
    return [each for each in found if isinstance(each, Objection)], doubts
