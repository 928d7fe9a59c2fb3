"""Find the price tags on a page: each displayed amount, with the words that belong to it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from scrapewatch.formats.product import hints, vocabulary
from scrapewatch.formats.product.layout import Layout
from scrapewatch.formats.product.values import money_in
from scrapewatch.model.values import Money
from scrapewatch.values.prices import words
from scrapewatch.values.prices.currencies import sign_regex
from scrapewatch.values.prices.elements import is_cents, joined
from scrapewatch.values.prices.mentions import Mention, mentions
from scrapewatch.values.prices.places import PriceLocale

MAX_TAGS = 200
_REACH = 2_000
_LARGE_OPTION = 16
"""In texts."""
_SETS_APART = hints.STRUCK | hints.HIDDEN | hints.CONTROL | hints.HEADING
_DIGIT = re.compile(r"\d")
_OPEN_NUMBER = re.compile(r"(?<![\d.,])(\d{1,3}([., ]\d{3})+|\d+)( ?€| ?[.,])?$")
_REST_OF_NUMBER = re.compile(r"[.,]|[.,] ?[-–]+|[.,] ?\d\d( ?[^\d%]{1,4})?|[.,]\d{3}([.,]\d\d)?")
_LABEL_OR_AMOUNT = re.compile(r":|\d[.,]\d\d\b|[$€£] ?\d")
_ALSO_A_NAME = re.compile(r"[A-Z][A-Za-z]?|ALL|AMD|BAM|BOB|CUP|DIN|GEL|MAD|MOP|PEN|SOS|TOP|TRY")
_PENCE = re.compile(r"(?<![\w.,])\d\d?p\b")
_BARE_NUMBER = re.compile(r"[\d.,' ]+([-–*]| ?[^\W\d]{1,5}\.?)?")


Plan = Literal["once", "recurring"]
"""A single purchase by anyone; or a subscription, or a membership."""


@dataclass(eq=False)
class Tag:
    money: Money
    mention: Mention
    place: int
    hints: int
    length: int
    """Of the text that it stands in."""
    plan: Plan | None

    @cached_property
    def is_aside(self) -> bool:
        """Whether it is marked as something other than the price."""
        mention = self.mention
        by_class = self.hints & hints.ASIDE and not self.hints & hints.CURRENT
        # Shopify and Magento call a price that is not reduced "Regular price".
        by_label = mention.is_aside and mention.before.lower().rstrip(": ") != "regular price"
        is_surcharge = mention.start > 0 and mention.before.lstrip("(") == "+"
        return bool(self.hints & hints.STRUCK or by_class or by_label or is_surcharge)

    @property
    def seems_former(self) -> bool:
        return bool(self.hints & (hints.STRUCK | hints.FORMER)) or words.FORMER.within(
            self.mention.before[-30:]
        )

    @property
    def named_currency(self) -> str | None:
        """Unless its sign stands for several."""
        return None if self.mention.sign in (None, "$", "¥", "kr") else self.money.currency

    @property
    def is_net(self) -> bool:
        return bool(self.hints & hints.NET) or self.mention.is_before_tax

    @cached_property
    def has_condition(self) -> bool:
        return self.mention.is_restricted or vocabulary.APPROXIMATE.within(self.mention.own_words)

    @cached_property
    def unknown_words(self) -> int:
        """In its label. Such words, as in "Spare lid", more likely name something else."""
        is_known = self.mention.is_current or self.plan == "once"
        label = [] if is_known else re.findall(r"[^\W\d]{3,}", self.mention.before)
        return sum(not vocabulary.PRICE_LABEL.within(word) for word in label)


def price_tags(layout: Layout, place: PriceLocale) -> list[Tag]:
    tags: list[Tag] = []
    done = 0
    for index in range(max(layout.anchor - 300, 0), min(layout.anchor + _REACH, len(layout.texts))):
        text = layout.texts[index]
        if index >= done and len(text) <= 200 and _DIGIT.search(text):
            start, end = _extent(layout, index, done)
            if found := list(_tags_in(layout, place, index, range(start, end), done)):
                tags += found
                done = end
            if len(tags) >= MAX_TAGS:
                break
    return tags


def _extent(layout: Layout, index: int, done: int) -> tuple[int, int]:
    """The run of texts that spell one price, as "$", "19" and "99" do."""
    texts, start, end = layout.texts, index, index + 1
    if (
        index > done
        and texts[index][0].isdigit()
        and _ends_in_sign(texts[index - 1])
        and _are_close(layout, index, index - 1)
    ):
        start -= 1
    while end < index + 6 and _are_close(layout, index, end):
        so_far = joined(texts[start:end])
        # Bare digits could as well count reviews, unless they are raised or follow a mark.
        is_bare = texts[end].isdigit() and layout.owners[end].node.tag != "sup" and so_far[-1] not in ".,"
        is_apart = is_bare and len(texts[end]) == 2 and not _are_close(layout, index, end, end - start + 3)
        if is_apart or (is_bare and _is_own_entry(layout, index, end)) or not _continues(so_far, texts[end]):
            break
        end += 1
    return start, end


def _is_own_entry(layout: Layout, first: int, place: int) -> bool:
    """In a list or a table, as the 60 of "Show 32 60 96" is."""
    return any(
        box.node.tag in ("li", "td", "option") and box.start > first
        for box in layout.owners[place].outwards(3)
    )


def _is_among_counts(layout: Layout, place: int) -> bool:
    neighbours = (other for other in (place - 1, place + 1) if _are_close(layout, place, other))
    return any(
        layout.texts[other].isdigit() and _is_own_entry(layout, *sorted([place, other]))
        for other in neighbours
    )


def _ends_in_sign(text: str) -> bool:
    return not _DIGIT.search(text) and sign_regex().fullmatch(text.rpartition(" ")[2]) is not None


def _continues(so_far: str, text: str) -> bool:
    if _REST_OF_NUMBER.fullmatch(text) or is_cents(text):
        return _OPEN_NUMBER.search(so_far) is not None
    if re.fullmatch(r"\d{3}", text):
        return re.search(r"^\d\d?$|\d[.,]$", so_far) is not None
    if re.fullmatch(r"€ ?\d\d", text):
        return so_far.isdigit()
    sign = sign_regex().match(text) if so_far[-1] in "0123456789-–,." else None
    return (
        sign is not None
        and not _DIGIT.search(text[: sign.end() + 2])
        and (text.isalpha() or not sign_regex().search(so_far))
    )


def _are_close(layout: Layout, place: int, other: int, most_texts: int = 8) -> bool:
    if not 0 <= other < len(layout.texts):
        return False
    box = layout.owners[place]
    if (box.context ^ layout.owners[other].context) & _SETS_APART:
        return False
    shared = next((each for each in box.outwards(4) if each.start <= other < each.end), None)
    return (
        shared is not None
        and (shared is box or shared.end - shared.start <= most_texts)
        and shared.parent is not None
    )


def _tags_in(layout: Layout, place: PriceLocale, index: int, run: range, done: int) -> Iterator[Tag]:
    text = joined(layout.texts[run.start : run.stop]) if len(run) > 1 else layout.texts[index]
    has_sign = "¢" in text or bool(sign_regex().search(text) or _PENCE.search(text))
    if not has_sign and not _BARE_NUMBER.fullmatch(text):
        return
    close_hints = layout.owners[index].close_hints(most_texts=len(run) + 2)
    close_hints |= layout.owners[index].close_hints(most_texts=12) & hints.PRICE
    label = layout.texts[run.start - 1] if run.start > done else ""
    if text.isdigit() and _is_among_counts(layout, index):
        return
    if not has_sign and not _is_unsigned_price(text, label, close_hints):
        return
    for mention in mentions(text):
        if mention.sign or _BARE_NUMBER.fullmatch(text):
            lead = "" if mention.before.strip() else _label(layout, index, run, label)
            tail = "" if mention.after.strip() else _tail(layout, index, run)
            mention.before, mention.after = lead or mention.before.strip(), tail or mention.after.strip()
            mention.own_words = f"{lead} {mention.own_words} {tail}"
            money = money_in(mention, place)
            if money and (close_hints & hints.PRICE or not _is_a_name(mention, money, place)):
                yield Tag(money, mention, index, close_hints, len(text), _plan(layout, index, mention))


def _plan(layout: Layout, place: int, mention: Mention) -> Plan | None:
    """By its own words, or else by the class or the label of the option that it stands in."""
    if plan := _plan_named(mention.own_words):
        return plan
    for box in layout.owners[place].outwards(6):
        if box.end - box.start > _LARGE_OPTION or box.start <= layout.anchor < box.end:
            break
        # A label comes before its price. One that follows it may be the next option's.
        for text in reversed(layout.texts[box.start : place]):
            if plan := _plan_named(text):
                return plan
        if box.hints & (hints.ONCE | hints.RECURRING) and box.end - box.start <= _LARGE_OPTION / 2:
            return "once" if box.hints & hints.ONCE else "recurring"
    return None


@lru_cache(maxsize=1024)
def _plan_named(text: str) -> Plan | None:
    if len(text) > 80:
        return None
    if words.ONCE.within(text):
        return "once"
    return "recurring" if words.MEMBERS.within(text) else None


def _is_a_name(mention: Mention, money: Money, place: PriceLocale) -> bool:
    """Away from its currency's home, "R15", "DT 770" or "TOP 10" is no price."""
    is_at_home = money.currency in (place.currency, *place.local_currencies)
    return not is_at_home and mention.spelling.isdigit() and bool(_ALSO_A_NAME.fullmatch(mention.sign or ""))


def _is_unsigned_price(text: str, label: str, close_hints: int) -> bool:
    if len(text) < 2:
        return False
    if re.search(r"\d[.,][-–]$", text):
        return True
    return bool(close_hints & hints.PRICE) or (len(label) < 20 and vocabulary.PRICE_LABEL.within(label))


def _label(layout: Layout, index: int, run: range, text: str) -> str:
    belongs = re.search(r":$|\d ?[x×]$", text) or _are_close(layout, index, run.start - 1, len(run) + 2)
    return text if belongs and len(text) <= 40 else ""


def _tail(layout: Layout, index: int, run: range) -> str:
    text = layout.texts[run.stop][:40] if _are_close(layout, index, run.stop) else ""
    is_its_own = _are_close(layout, index, run.stop, len(run) + 2) or words.BEFORE_TAX.begin(text.lstrip("("))
    is_about_another = _LABEL_OR_AMOUNT.search(text.partition(" (")[0])
    return text if is_its_own and not is_about_another else ""
