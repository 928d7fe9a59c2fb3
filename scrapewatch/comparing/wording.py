"""Costs and undercuts in words, for pages, messages and alerts alike."""

from collections.abc import Callable
from datetime import datetime, time
from decimal import Context, Decimal

from scrapewatch.comparing.costs import Cost, to_the_cent
from scrapewatch.comparing.offers import Undercut
from scrapewatch.comparing.rates import Rate
from scrapewatch.display import day
from scrapewatch.matching.sizes import Unit
from scrapewatch.model.values import Money
from scrapewatch.values.prices import format_money, plain_money

_PER_UNIT: dict[Unit | None, str] = {None: "", "piece": " each", "kg": " per kg", "litre": " per litre"}
_SMALL_AMOUNT = Context(prec=3)

Spelling = Callable[[Money], str]


def rounded(money: Money, unit: Unit | None) -> Money:
    """A price for one unit is cut to the cent, but keeps three digits if it is small."""
    if unit is None:
        return money
    if money.amount < 1:
        return Money(_SMALL_AMOUNT.normalize(money.amount), money.currency)
    return Money(to_the_cent(money.amount, money.currency), money.currency)


def amount_in_words(money: Money, unit: Unit | None, spell: Spelling = format_money) -> str:
    return spell(rounded(money, unit)) + _PER_UNIT[unit]


def shelf_in_words(cost: Cost, spell: Spelling = format_money) -> str:
    """What the figure is made from, as in "€12.00 + €4.95 delivery for 40"."""
    words = spell(cost.shelf)
    if cost.delivery:
        words += f" + {spell(Money(cost.delivery, cost.shelf.currency))} delivery"
    if cost.unit:
        symbol = {"piece": "", "kg": " kg", "litre": " l"}[cost.unit]
        words += f" for {_SMALL_AMOUNT.normalize(cost.quantity) if symbol else cost.quantity.normalize():f}{symbol}"
    return words


def rate_in_words(rate: Rate) -> str:
    when = f"rate of {day(datetime.combine(rate.day, time()))}" if rate.day else "fixed rate"
    return f"1 {rate.of} = {plain_money(Money(rate.value, rate.into))}, {when}"


def undercut_in_words(undercut: Undercut) -> str:
    gap = rounded(undercut.gap, undercut.my_cost.unit).amount
    share = f"{undercut.percent:.1f}%".replace(".0%", "%")
    if undercut.percent < Decimal("0.1"):
        share = "less than 0.1%"
    theirs, mine = _cost_in_words(undercut.rival_cost), _cost_in_words(undercut.my_cost)
    return f"{undercut.rival.source} asks {theirs}, which is {gap:f} ({share}) below your {mine}"


def _cost_in_words(cost: Cost) -> str:
    notes = [] if cost.is_shelf_price else [shelf_in_words(cost, plain_money)]
    if cost.rate:
        notes.append(rate_in_words(cost.rate))
    notes += [caveat.lower() for caveat in cost.caveats]
    figure = amount_in_words(cost.figure, cost.unit, plain_money)
    return f"{figure} ({'; '.join(notes)})" if notes else figure
