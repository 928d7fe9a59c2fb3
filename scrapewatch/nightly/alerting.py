"""Inside the run's transaction: put a source's rules to what the run found, and queue what fires."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from scrapewatch.alerts import events, health, prices
from scrapewatch.alerts.health import RUNS_UNTIL_DEAD
from scrapewatch.alerts.items import SourceRule
from scrapewatch.alerts.prices import Decision, Memory, ObservedPrice
from scrapewatch.diff.edits import MAY_BE_THE_UPGRADE
from scrapewatch.display import item_name
from scrapewatch.formats.keys import key_of
from scrapewatch.history.findings import Findings
from scrapewatch.history.outbox import Outbox
from scrapewatch.history.runs import RunWriter
from scrapewatch.history.watching import SeenItem, Watching
from scrapewatch.model.clock import timestamp
from scrapewatch.model.notices import Alert
from scrapewatch.model.urls import is_web_url, public_url
from scrapewatch.model.values import Money, Row, currency_column, digest, from_json
from scrapewatch.model.wording import counted
from scrapewatch.nightly.delivery import alert_channels
from scrapewatch.sources.alerts import AlertRule
from scrapewatch.sources.durations import is_within
from scrapewatch.sources.settings import Settings
from scrapewatch.sources.shape import Shape
from scrapewatch.sources.source import Source

_LONGEST_LABEL = 200


class Firing(NamedTuple):
    watch: SourceRule
    reason: str
    key: str = ""
    """The item's, or the failing address's. Empty for the source itself."""
    row: Row | None = None
    variant: str = ""
    details: tuple[str, ...] = ()
    advice: str = ""


class Before(NamedTuple):
    """What the rules must know of the source's last run."""

    shape: Shape | None
    reread: dict[str, tuple[str, ...]]
    """By key, the columns that differ from it by our own doing."""


def queue_alerts(
    run: RunWriter, source: Source, findings: Findings, before: Before, settings: Settings
) -> None:
    """Call this once the source's items are written, whatever its status."""
    queue = AlertQueue(run, source.name, findings.shape, settings)
    for firing in _SourceRules(run, source, findings, before, queue).firings():
        queue.add(firing)


class AlertQueue:
    """Turns what one source's rules fire in one run into alerts, unless the rule is cooling down."""

    def __init__(self, run: RunWriter, source: str, shape: Shape, settings: Settings) -> None:
        self.run, self.source, self._shape = run, source, shape
        self.watching = Watching(run, run.source_id(source, shape))
        self._everyone = alert_channels(settings)

    def add(self, firing: Firing) -> None:
        watch = firing.watch
        if self.is_cooling(watch, firing.key, firing.variant):
            return
        if watch.rule.cooldown:
            memory = Memory(alerted_at=self.run.started)
            self.watching.remember(firing.key, watch.cooldown_id, firing.variant, memory)
        channels = self._everyone if watch.rule.channels is None else watch.rule.channels
        Outbox(self.run.history).queue(
            _alert(firing, self.run, self.source, self._shape), self.run.id, channels
        )

    def is_cooling(self, watch: SourceRule, key: str, variant: str = "") -> bool:
        if not (cooldown := watch.rule.cooldown):
            return False
        last = self.watching.recall(key, watch.cooldown_id, variant).alerted_at
        return last is not None and is_within(cooldown, self.run.started - last)


@dataclass(frozen=True)
class _SourceRules:
    run: RunWriter
    source: Source
    findings: Findings
    before: Before
    queue: AlertQueue

    @property
    def watching(self) -> Watching:
        return self.queue.watching

    @cached_property
    def watches(self) -> list[SourceRule]:
        return [SourceRule(rule, self.source.all_fields) for rule in self.source.alerts]

    def firings(self) -> Iterator[Firing]:
        yield from self._source_health()
        if self.findings.check.stored:
            yield from self._address_health()
            notes = [note for note in self.findings.check.notes if note == MAY_BE_THE_UPGRADE]
            for firing in chain(self._prices(), self._events()):
                yield firing._replace(details=(*firing.details, *notes))

    def _source_health(self) -> Iterator[Firing]:
        check, outage = self.findings.check, self.watching.outage()
        reason, advice = f"works again, with {counted(check.records, 'row')}", ""
        if failure := check.failure:
            state = "is held" if check.status == "held" else "failed"
            if outage:
                state = f"has {'been held' if check.status == 'held' else 'failed'} {health.how_long(outage)}"
            reason, advice = f"{state} ({failure.failure_class}): {failure.cause}", failure.advice
        for watch in self.watches:
            if health.is_news(watch.rule, outage, check.status != "ok", self.run.started):
                yield Firing(watch, reason, advice=advice)

    def _address_health(self) -> Iterator[Firing]:
        """A source stays well when a few of its listed addresses fail, so these are followed apart."""
        if self.source.key_fields != ("url",):
            return
        listed = {_key_of_address(url) for url in self.source.start_urls}
        errors = {each.key: each.message for each in self.findings.problems if each.key in listed}
        outages = self.watching.address_outages()
        for key in sorted(errors.keys() | outages.keys()):
            outage, is_broken = outages.get(key), key in errors
            if key in listed and not is_broken and not self.watching.is_seen(key):
                continue
            self.watching.record_address(key, is_broken)
            if key not in listed or not outage:
                continue
            reason, advice = "can be read again", ""
            if is_broken:
                reason = f"could not be read {health.how_long(outage)}: {errors[key]}"
                advice = f"correct the address in {self.source.urls_file or self.source.file}, or take it out"
            for watch in self.watches:
                if health.is_news(watch.rule, outage, is_broken, self.run.started, RUNS_UNTIL_DEAD):
                    yield Firing(watch, reason, key, advice=advice)

    def _events(self) -> Iterator[Firing]:
        watches = [watch for watch in self.watches if watch.rule.when in events.RULES]
        if watches and not self.findings.check.baseline:
            for key, event in self.watching.events():
                for watch in watches:
                    for variant, row, (reason, details) in events.judge(watch, event):
                        yield Firing(watch, reason, key, row, variant, details)

    def _prices(self) -> Iterator[Firing]:
        shared = [watch for watch in self.watches if watch.rule.is_about_prices]
        by_key = _listed_targets(self.source)
        in_use = {watch.id for group in (self.watches, *by_key.values()) for watch in group}
        self.watching.forget_all_but(in_use | {watch.cooldown_id for watch in self.watches})
        if not shared and not by_key:
            return
        for item in self.watching.seen_items(only_changed=self._has_judged_the_rest()):
            for watch in (*shared, *by_key.get(item.key, ())):
                for variant, row in watch.variants(item.row).items():
                    applies = watch.applies_to(row) and watch.accepts_words_of(row)
                    if applies and (reason := self._judge(watch, item, variant, row)):
                        yield Firing(watch, reason, item.key, row, variant)

    def _has_judged_the_rest(self) -> bool:
        """Whether the rules have nothing new to say of an item that is as it was. One may wait for a cooldown."""
        old, new = self.before.shape, self.findings.shape
        is_alike = old and (old.rules, old.method, old.track) == (new.rules, new.method, new.track)
        return bool(is_alike) and not any(watch.rule.cooldown for watch in self.watches)

    def _judge(self, watch: SourceRule, item: SeenItem, variant: str, row: Row) -> str | None:
        rule, edit, stored = watch.rule, self.findings.edit, item.memory(watch.id, variant)
        memory = stored or _implied_memory(watch, watch.variants(item.earlier).get(variant, row))
        # Whatever differs tonight may then be the doing of an edit or an upgrade, and not of the shop.
        columns = {rule.field, currency_column(rule.field), watch.variant_list}
        is_reread = edit.baseline or bool(columns & {*edit.adopted, *self.before.reread.get(item.key, ())})
        if is_reread:
            memory = replace(memory, currency=None) if rule.target is not None else Memory()
        decision = self._decide(watch, memory, item, variant, row)
        if decision.reason and self.queue.is_cooling(watch, item.key, variant):
            # Left as it was, the rule fires after the cooldown if the price still deserves it.
            decision = Decision(memory)
        kept = None if decision.memory == _implied_memory(watch, row) else decision.memory
        if kept != stored:
            self.watching.remember(item.key, watch.id, variant, kept)
        return None if is_reread and rule.target is None else decision.reason

    def _decide(self, watch: SourceRule, memory: Memory, item: SeenItem, variant: str, row: Row) -> Decision:
        rule, price = watch.rule, watch.price(row)
        if not price or (rule.currency and price.currency not in (None, rule.currency)):
            return Decision(memory)
        offer = ObservedPrice(price, watch.in_stock(row), self.run.started)
        if rule.target is not None:
            reached = prices.at_or_above if rule.when == "at_or_above" else prices.at_or_below
            return reached(Money(rule.target, rule.currency), memory, offer)
        if rule.by:
            return prices.moved("down" if rule.when == "down" else "up", rule.by, memory, offer)
        points = self.watching.prices(item.id, rule.field, "" if rule.field in item.row else variant)
        return prices.lowest(rule.days or 0, points, memory, offer)


def _implied_memory(watch: SourceRule, row: Row) -> Memory:
    """What a rule knows of an item from its values alone. Only a memory that differs from this is stored."""
    rule, price = watch.rule, watch.price(row)
    if price and rule.target is not None:
        return Memory(currency=rule.currency or price.currency)
    if price and rule.by and watch.in_stock(row) is not False:
        return Memory(price=price.amount, currency=price.currency)
    return Memory()


def _key_of_address(url: str) -> str:
    return key_of({"url": public_url(url)}, ("url",))


def _listed_targets(source: Source) -> dict[str, list[SourceRule]]:
    """A target beside a product's URL is a rule for that product."""
    watches = defaultdict(list)
    for watched in source.urls:
        if watched.target:
            rule = AlertRule(when="at_or_below", target=watched.target, currency=watched.currency)
            watches[_key_of_address(watched.url)].append(SourceRule(rule, source.all_fields))
    return watches


def _alert(firing: Firing, run: RunWriter, name: str, shape: Shape) -> Alert:
    when = firing.watch.rule.when
    # A failure's words may differ between two tries of one night; an item's reason may not.
    about = [firing.key or None, firing.row and firing.reason, *filter(None, [firing.variant])]
    alert = Alert(
        digest(run.id_seed, name, when, *about), name, timestamp(run.started), when, name, firing.reason
    )
    alert = replace(alert, details=firing.details, advice=firing.advice or None)
    if not firing.key:
        return alert
    row, key = firing.row, from_json(firing.key)
    if row is None:
        return replace(alert, label=key["url"], url=key["url"])
    label = " ".join(str(row.get(shape.label or "") or ", ".join(map(str, key.values()))).split())
    if len(label) > _LONGEST_LABEL:
        # A whole document is no name, so it goes by its key, as in the report.
        label = " ".join(item_name(shape, key, row).split())
    links = (str(row.get(column)) for column, kind in shape.columns.items() if kind == "url")
    price = firing.watch.price(row)
    return replace(
        alert,
        label=label[:_LONGEST_LABEL] + (f" ({firing.variant[:_LONGEST_LABEL]})" if firing.variant else ""),
        key=key,
        url=next(filter(is_web_url, links), None),
        price=price.amount if price else None,
        currency=price.currency if price else None,
    )
