"""A shop's recipe: where its product pages, or its feed, keep each value."""

import re
from typing import Annotated, Self

import regex
from pydantic import AfterValidator, Field, model_validator

from scrapewatch.sources.base import Section
from scrapewatch.sources.locales import check_locale
from scrapewatch.sources.types import Css, CurrencyCode, JsonPath, OneOrMore, Pattern, WebUrl, split_selector


def _names_an_element(selector: str) -> str:
    if not split_selector(selector)[0]:
        raise ValueError('should name an element, as in ".price" or "meta.price@content"')
    return selector


def _has_a_group(pattern: str) -> str:
    if not regex.compile(pattern).groups:
        raise ValueError(r"needs a group around the id, as in '/item/(\d+)'")
    return pattern


def _domain(domain: str) -> str:
    if not re.fullmatch(r"[\w-]+(\.[\w-]+)*(\.\*)?", domain):
        raise ValueError(f'{domain!r} is not a domain such as "shop.example" or "shop.*"')
    return domain.lower().removeprefix("www.")


def _has_an_id(template: str) -> str:
    if "{id}" not in template:
        raise ValueError("should hold {id}, which stands for the product's id")
    return template


Selectors = OneOrMore[Annotated[Css, AfterValidator(_names_an_element)]]


class Feed(Section):
    """An API or affiliate feed that answers with one product as JSON."""

    url: Annotated[WebUrl, AfterValidator(_has_an_id)]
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

    domain: Annotated[OneOrMore[Annotated[str, AfterValidator(_domain)]], Field(min_length=1)]
    """Subdomains count too, and "shop.*" is the shop in every country."""
    product_id: Annotated[Pattern, AfterValidator(_has_a_group)] | None = None
    """Finds the store's own id of a product in its URL."""
    locale: Annotated[str, AfterValidator(check_locale)] | None = None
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

    def covers(self, domain: str) -> bool:
        in_any_country = (re.escape(each).replace(r"\*", r"(com|(com?\.)?[a-z]{2})") for each in self.domain)
        return any(re.search(rf"(^|\.){pattern}$", domain) for pattern in in_any_country)

    @model_validator(mode="after")
    def _feed_has_an_id(self) -> Self:
        if self.feed and not self.product_id:
            raise ValueError("a feed needs `product_id`, which finds {id} in a product's URL")
        return self
