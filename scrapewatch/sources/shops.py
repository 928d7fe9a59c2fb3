"""A shop's recipe: where its product pages, or its feed, keep each value."""

import re
from typing import Annotated, Any, Self

import jmespath
from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from scrapewatch.sources.base import Section


def _listed(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


def split_selector(selector: str) -> tuple[str, str | None]:
    """`css@attribute` as its two parts."""
    match = re.fullmatch(r"(.+)@([\w:-]+)", selector, re.DOTALL)
    return (match[1], match[2]) if match else (selector, None)


def _selector(selector: str) -> str:
    try:
        LexborHTMLParser("").css(split_selector(selector)[0])
    except SelectolaxError:
        raise ValueError(f"{selector!r} is not a CSS selector") from None
    return selector


def _path(expression: str) -> str:
    try:
        jmespath.compile(expression)
    except (ValueError, RecursionError):
        raise ValueError(f"{expression!r} is not a JMESPath expression") from None
    return expression


def _id_pattern(pattern: str) -> str:
    try:
        groups = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"not a regular expression: {error}") from None
    if not groups:
        raise ValueError(r"needs a group around the id, as in '/item/(\d+)'")
    return pattern


def _domain(domain: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*(\.\*)?", domain):
        raise ValueError(f'{domain!r} is not a domain such as "shop.example" or "shop.*"')
    return domain.lower().removeprefix("www.")


def _feed_url(template: str) -> str:
    if not re.match(r"https?://.*\{id\}", template):
        raise ValueError("should start with http:// or https:// and hold {id}")
    return template


Selectors = Annotated[tuple[Annotated[str, AfterValidator(_selector)], ...], BeforeValidator(_listed)]
JsonPath = Annotated[str, AfterValidator(_path)]
CurrencyCode = Annotated[str, Field(pattern=r"^[A-Z]{3}$")]


class Feed(Section):
    """An API or affiliate feed that answers with one product as JSON."""

    url: Annotated[str, AfterValidator(_feed_url)]
    """`{id}` stands for the product's id, and `${NAME}` for an environment variable."""
    price: JsonPath
    minor_units: bool = False
    """The feed counts in cents."""
    currency: JsonPath | None = None
    in_stock: JsonPath | None = None
    name: JsonPath | None = None
    sku: JsonPath | None = None
    gtin: JsonPath | None = None
    brand: JsonPath | None = None
    model: JsonPath | None = None


class Shop(Section):
    """Each value lists selectors, "css" or "css@attribute"; the first that finds something wins."""

    domain: Annotated[
        tuple[Annotated[str, AfterValidator(_domain)], ...], BeforeValidator(_listed), Field(min_length=1)
    ]
    """Subdomains count too, and "shop.*" is the shop in every country."""
    product_id: Annotated[str, AfterValidator(_id_pattern)] | None = None
    """Finds the store's own id of a product in its URL."""
    locale: str | None = None
    currency: CurrencyCode | None = None
    name: Selectors = ()
    price: Selectors = ()
    in_stock: Selectors = ()
    out_of_stock: Selectors = ()
    sku: Selectors = ()
    gtin: Selectors = ()
    brand: Selectors = ()
    model: Selectors = ()
    feed: Feed | None = None

    @model_validator(mode="after")
    def _feed_has_an_id(self) -> Self:
        if self.feed and not self.product_id:
            raise ValueError("a feed needs `product_id`, which finds {id} in a product's URL")
        return self
