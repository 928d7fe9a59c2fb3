"""Kinds of value that several settings share, each with its check."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Annotated, Any, TypeVar

import jmespath
import regex
from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from scrapewatch.model.secrets import holds_password
from scrapewatch.model.urls import is_web_url
from scrapewatch.sources.base import Section

MAX_PATTERN_LENGTH = 1000
_T = TypeVar("_T")


def split_selector(selector: str) -> tuple[str, str | None]:
    """`css@attribute` as its two parts. An empty first part stands for the row itself."""
    found = re.fullmatch(r"(.*)@([\w:.-]+)", selector, re.DOTALL)
    return (found[1].strip(), found[2]) if found else (selector.strip(), None)


def xpath_in(selector: str) -> str | None:
    """The expression, if a selector for HTML is XPath. No CSS starts in these ways."""
    found = re.fullmatch(r"\s*(?:xpath:|(?=\.{0,2}/|\())(.*)", selector, re.DOTALL)
    return found[1].strip() if found else None


def any_of(selectors: Iterable[str | None]) -> str | None:
    """One selector for a browser to wait for. CSS and XPath cannot be joined, so the first one's kind counts."""
    given = list(filter(None, selectors))
    if given and xpath_in(given[0]):
        return f"xpath:{' | '.join(filter(None, map(xpath_in, given)))}"
    return ", ".join(each for each in given if not xpath_in(each)) or None


def header_named(selector: str) -> str | None:
    """The name in `header:NAME`, which stands for a header of the reply."""
    found = re.fullmatch(r"header:([\w-]+)", selector.strip(), re.ASCII)
    return found[1].lower() if found else None


def check_css(selector: str) -> str:
    css, _ = split_selector(selector)
    try:
        LexborHTMLParser("").css(css or "*")
    except SelectolaxError:
        hint = "; `:contains` is spelled `:lexbor-contains`" if ":contains" in css else ""
        raise ValueError(f"{selector!r} is not a CSS selector{hint}") from None
    return selector


def check_json_path(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except (ValueError, RecursionError):
        raise ValueError(f"{expression!r} is not a JMESPath expression") from None
    return expression


def _check_pattern(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except (regex.error, RecursionError) as error:
        raise ValueError(f"not a regular expression: {error}") from None
    return pattern


def _check_url(url: str) -> str:
    if not is_web_url(re.sub(r"\$?\{\w+\}", "1", url)):
        raise ValueError("should be a whole address, starting with http:// or https://")
    if holds_password(url):
        raise ValueError("holds a password; put it in an environment variable and write ${NAME} here")
    return url.strip()


def _as_list(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


OneOrMore = Annotated[tuple[_T, ...], BeforeValidator(_as_list)]
Css = Annotated[str, AfterValidator(check_css)]
JsonPath = Annotated[str, AfterValidator(check_json_path)]
Pattern = Annotated[str, Field(max_length=MAX_PATTERN_LENGTH), AfterValidator(_check_pattern)]
WebUrl = Annotated[str, AfterValidator(_check_url)]
CurrencyCode = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]
Count = Annotated[int, Field(ge=0, strict=True)]
Positive = Annotated[int, Field(ge=1, strict=True)]


class Margin(Section):
    """An amount, `5`, or a share, `"10%"`."""

    size: Annotated[Decimal, Field(ge=0)]
    percent: bool = False

    @model_validator(mode="before")
    @classmethod
    def _read(cls, given: Any) -> Any:
        if isinstance(given, dict | Margin):
            return given
        if not (found := re.fullmatch(r"(\d+(?:\.\d+)?) *(%?)", str(given).strip())):
            raise ValueError('should be an amount, such as 5, or a percentage, such as "10%"')
        return {"size": found[1], "percent": bool(found[2])}

    def of(self, whole: int | Decimal) -> Decimal:
        return abs(Decimal(whole)) * self.size / 100 if self.percent else self.size


def percent(size: int) -> Margin:
    return Margin.model_construct(size=Decimal(size), percent=True)


def amount(size: int) -> Margin:
    return Margin.model_construct(size=Decimal(size), percent=False)
