"""From the doubts, the items' own pages and the source's past to what is believed tonight."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from scrapewatch.gate.evidence import FEW, THIRD_RUN, Doubt, Evidence, Patience
from scrapewatch.gate.groups import Difference, Group, item
from scrapewatch.gate.item_pages import ItemPageFacts, agrees
from scrapewatch.gate.pages import OLD_COPY
from scrapewatch.model.doubts import DoubtedItem, DoubtRecord, Outcome
from scrapewatch.model.values import digest
from scrapewatch.model.wording import counted

ITEMS_ASKED_A_DOUBT = 5
_KEYS_NAMED = 20
Ask = Callable[[Difference], ItemPageFacts]
"""Fetches an item's own page."""


@dataclass
class Verdict:
    records: list[DoubtRecord] = field(default_factory=list)
    withheld: dict[str, DoubtedItem] = field(default_factory=dict)
    usual: list[str] = field(default_factory=list)
    """The source's habits that showed again."""
    reasons_to_hold: list[str] = field(default_factory=list)


@dataclass(eq=False)
class _Case:
    """A doubt, with the differences that it covers."""

    doubt: Doubt
    subject: str
    trouble: str
    keys: list[str] = field(default_factory=list)
    known: int = 0
    """How many of its items are not new."""
    stood: int = 0
    """How many of those have waited long enough."""
    overlaps: Counter[tuple["_Case", ...]] = field(default_factory=Counter)
    """How many of its items each combination of cases covers."""
    sample: list[tuple[bool, str, Difference]] = field(default_factory=list)
    answers: dict[str, bool | None] = field(default_factory=dict)
    record: DoubtRecord | None = None

    def add(self, difference: Difference, covering: tuple["_Case", ...], seed: str) -> None:
        self.overlaps[covering] += 1
        if len(self.keys) < _KEYS_NAMED:
            self.keys.append(difference.key)
        # That a new item has a page says nothing about the listing that showed it.
        if difference.before is not None:
            self.known += 1
            self.stood += self.has_waited(difference, covering)
            is_aside = self.doubt.group not in difference.groups
            if self.doubt.patience or not is_aside:
                drawn = [*self.sample, (is_aside, digest(seed, difference.key), difference)]
                self.sample = sorted(drawn, key=lambda each: each[:2])[:ITEMS_ASKED_A_DOUBT]

    @property
    def is_contradicted(self) -> bool:
        return bool(self.record and self.record.outcome == "contradicted")

    @property
    def has_stood(self) -> bool:
        return self.stood > self.known / 2

    def has_waited(self, difference: Difference, covering: Sequence["_Case"]) -> bool:
        """A value that moves may raise a second doubt about its field. The wait does not start again for that."""
        troubles, name = difference.earlier.troubles if difference.earlier else {}, self.doubt.group.field
        alike = [self, *(each for each in covering if each.doubt.patience and each.doubt.group.field == name)]
        runs = max(troubles.get(each.trouble, 0) for each in alike)
        return self.doubt.patience <= THIRD_RUN and runs >= (self.doubt.patience or THIRD_RUN)

    def is_explained_by(self, others: Collection["_Case"]) -> bool:
        """One page of placeholders also looks like a rise in prices. The few true rises must not wait for it."""
        left = sum(size for cases, size in self.overlaps.items() if not any(each in others for each in cases))
        if self.doubt.patience is Patience.AT_ONCE:
            return left <= min(FEW, self.overlaps.total() / 2)
        return not left

    def withholds(self, difference: Difference, covering: Sequence["_Case"]) -> bool:
        # An item's own page frees it, unless it is under a further doubt that the page was not asked about.
        is_alone = not difference.after or not any(each.doubt.patience for each in covering if each != self)
        if not (self.record and self.record.is_open) or (self.answers.get(difference.key) and is_alone):
            return False
        return self.is_contradicted or not self.has_waited(difference, covering)


def settle(doubts: Iterable[Doubt], evidence: Evidence, ask: Ask, seed: str) -> Verdict:
    """`seed` varies the samples from night to night."""
    cases, verdict = _gravest_first(doubts), Verdict()
    for difference, covering in _covered(cases, evidence.differences):
        for case in covering:
            case.add(difference, covering, seed)
    for case in cases:
        if case.keys:
            verdict.usual += _try(case, cases, evidence, ask)
    verdict.records = [case.record for case in cases if case.record]
    for difference, covering in _covered(cases if verdict.records else [], evidence.differences):
        _withhold(difference, covering, verdict)
    return verdict


def _gravest_first(doubts: Iterable[Doubt]) -> list[_Case]:
    cases: dict[str, _Case] = {}
    for doubt in sorted(doubts, key=lambda doubt: -doubt.patience):
        subject = digest(doubt.trouble, doubt.group.place)
        if first := cases.get(subject):
            first.doubt = replace(first.doubt, also=(*first.doubt.also, doubt.group, *doubt.also))
        else:
            cases[subject] = _Case(doubt, subject, digest(doubt.trouble))
    return list(cases.values())


def _covered(
    cases: Sequence[_Case], differences: Iterable[Difference]
) -> Iterator[tuple[Difference, tuple[_Case, ...]]]:
    by_group: dict[Group, list[int]] = {}
    for number, case in enumerate(cases):
        for group in (case.doubt.group, *case.doubt.also):
            by_group.setdefault(group, []).append(number)
    for difference in differences if cases else ():
        groups = (*difference.groups, item(difference.key))
        if numbers := {number for group in groups for number in by_group.get(group, ())}:
            yield difference, tuple(cases[number] for number in sorted(numbers))


def _try(case: _Case, cases: Sequence[_Case], evidence: Evidence, ask: Ask) -> tuple[str, ...]:
    """Gives the case its record, if it needs one of its own. Returns the habits that it shows."""
    doubt, size = case.doubt, case.overlaps.total()
    signs = tuple(map(digest, doubt.signs or [doubt.trouble]))
    may_pass = not doubt.patience or case.has_stood
    graver = {each: each.record for each in cases if each.record and (each.record.is_open or may_pass)}
    if case.is_explained_by(graver):
        for other in graver.keys() & {each for covering in case.overlaps for each in covering}:
            other.record = replace(graver[other], signs=(*graver[other].signs, *signs))
        return ()
    most = min(evidence.habits.get(sign, 0) for sign in signs)
    is_usual = most > 0 and doubt.patience <= THIRD_RUN and size <= max(2 * most, most + FEW)
    case.answers = {each.key: agrees(each, ask(each), doubt.group.field) for _, _, each in case.sample}
    if settled := _outcome(case, is_usual):
        facts = (doubt.reason, doubt.group.field or None, size, *settled, (*case.keys,), signs)
        case.record = DoubtRecord(case.subject, *facts)
    return signs if is_usual and not settled else ()


def _outcome(case: _Case, is_usual: bool) -> tuple[Outcome, str] | None:
    answers, patience = list(case.answers.values()), case.doubt.patience
    agreeing = answers.count(True)
    # That a missing item is still on sale says nothing of its place in this list.
    against = sum(case.answers[each.key] is False for _, _, each in case.sample if each.after)
    pages = f"of {counted(len(answers), 'item page')} that we asked for"
    if against > agreeing:
        return "contradicted", f"{against} {pages} did not show it"
    if is_usual and not against:
        return None
    # An old copy has true and false changes side by side, so a sample cannot speak for the rest.
    needed = case.overlaps.total() if case.doubt.trouble == OLD_COPY else len(answers) // 2 + 1
    if agreeing >= needed and False not in answers:
        return "confirmed", f"{agreeing} {pages} showed it too"
    if patience > THIRD_RUN:
        return "waiting", "repeating does not prove it"
    if patience is Patience.AT_ONCE and False not in answers:
        return None
    runs = (patience or THIRD_RUN) + 1
    if case.has_stood:
        return "stood", f"the site showed it in {runs} runs in a row"
    return "waiting", f"it will be believed once the site has shown it in {runs} runs in a row"


def _withhold(difference: Difference, covering: Sequence[_Case], verdict: Verdict) -> None:
    """No item stays in doubt for a third run unless the run is held, so that someone hears of it."""
    if not (first := next((case for case in covering if case.withholds(difference, covering)), None)):
        return
    earlier, mark = difference.earlier or DoubtedItem("", "", runs=0), difference.digest
    # A run counts toward belief only if nothing in it was known to be broken.
    is_sound = first.doubt.patience <= THIRD_RUN and not first.is_contradicted
    troubles = {case.trouble: earlier.troubles.get(case.trouble, 0) + is_sound for case in covering}
    since = earlier.since_run if earlier.digest == mark else None
    verdict.withheld[difference.key] = DoubtedItem(first.subject, mark, earlier.runs + 1, since, troubles)
    is_overdue = earlier.runs >= THIRD_RUN or first.doubt.patience is Patience.UNTIL_ACCEPTED
    if is_overdue and first.doubt.reason not in verdict.reasons_to_hold:
        verdict.reasons_to_hold.append(first.doubt.reason)
