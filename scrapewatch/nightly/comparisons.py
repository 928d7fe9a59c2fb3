"""Inside the run's transaction, after every source: store each comparison's matches, and tell of undercuts."""

from collections.abc import Collection
from dataclasses import replace

from scrapewatch.alerts.items import SourceRule
from scrapewatch.alerts.prices import Memory, may_alert
from scrapewatch.comparing import ComparedProduct, Comparison, Undercut, compare_shops
from scrapewatch.comparing.wording import undercut_in_words
from scrapewatch.history import reading
from scrapewatch.history.matches import replace_links
from scrapewatch.history.runs import RunWriter
from scrapewatch.nightly.alerting import AlertQueue, Firing
from scrapewatch.project import Project


def update_comparisons(
    run: RunWriter, project: Project, scraped: Collection[str]
) -> tuple[list[str], list[str]]:
    """Those that have a source among the `scraped`. Returns the mistakes in their files, and warnings."""
    mistakes, warnings = [], []
    for settings in project.settings.compare:
        if any(name in scraped for name in settings.all_sources):
            comparison = compare_shops(project, run.history, settings, run.started)
            replace_links(run.history, settings.name, comparison.links)
            _queue_undercuts(run, project, comparison)
            mistakes += comparison.mistakes
            warnings += [f"compare `{settings.name}`: {warning}" for warning in comparison.warnings]
    return mistakes, warnings


def _queue_undercuts(run: RunWriter, project: Project, comparison: Comparison) -> None:
    """My shop need not have run tonight."""
    mine = comparison.sources.get(comparison.settings.mine or "")
    if not mine or mine.name not in comparison.columns:
        return
    queue = AlertQueue(run, mine.name, reading.shapes(run.history)[mine.name], project.settings)
    for watch in (SourceRule(rule, mine.all_fields) for rule in mine.alerts if rule.when == "undercut"):
        for product in comparison.products:
            _judge(queue, watch, comparison, product)


def _judge(queue: AlertQueue, watch: SourceRule, comparison: Comparison, product: ComparedProduct) -> None:
    """An offer that was not checked neither fires the rule nor re-arms it."""
    found = [each for each in product.undercuts if _is_wide_enough(each, watch)]
    if not found and product.offers[0].source == queue.source:
        queue.watching.remember(product.offers[0].key, watch.id, comparison.settings.name, None)
    for undercut in found:
        mine = undercut.mine
        is_wanted = watch.applies_to(mine.row) and watch.accepts_words_of(mine.row)
        if (
            is_wanted
            and mine.is_checked
            and undercut.rival.is_checked
            and not queue.is_cooling(watch, mine.key)
        ):
            _fire_if_news(queue, watch, comparison, undercut)
            return


def _is_wide_enough(undercut: Undercut, watch: SourceRule) -> bool:
    """An amount in `by` is for my whole pack."""
    margin, pack = watch.rule.by, undercut.my_cost.quantity
    return not margin or undercut.gap.amount * pack >= margin.of(undercut.my_cost.figure.amount * pack)


def _fire_if_news(queue: AlertQueue, watch: SourceRule, comparison: Comparison, undercut: Undercut) -> None:
    """Once, and again at each further fall of 5%. That is measured in the rival's currency, so no rate causes it."""
    mine, rival, my_cost, cost = undercut
    place, now = (mine.key, watch.id, comparison.settings.name), queue.run.started
    price, currency = cost.delivered * my_cost.quantity / cost.quantity, cost.shelf.currency
    memory = queue.watching.recall(*place)
    last = memory.price and comparison.pricing.rates.convert(memory.price, memory.currency, currency)
    if last is None or may_alert(replace(memory, price=last), price):
        queue.watching.remember(*place, Memory(armed=False, price=price, alerted_at=now, currency=currency))
        details = (rival.url,) if rival.url else ()
        queue.add(Firing(watch, undercut_in_words(undercut), mine.key, mine.row, details=details))
