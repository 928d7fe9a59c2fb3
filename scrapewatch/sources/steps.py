"""`steps`: what the browser does on a page before its rows are read."""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, PlainValidator, model_validator

from scrapewatch.sources.base import Section
from scrapewatch.sources.types import check_css, xpath_in

_ACTIONS = ("fill", "click", "select", "press", "wait")
_LONGEST_WAIT = 600


def _as_text(given: Any) -> Any:
    return str(given) if type(given) is int else given


def text_in(selector: str) -> str | None:
    """The words in `text:Accept all`, which stands for the element that shows them."""
    return selector.removeprefix("text:").strip() if selector.startswith("text:") else None


def _check_target(selector: str) -> str:
    if (expression := xpath_in(selector)) is not None:
        from lxml import etree  # noqa: PLC0415 - few sources need lxml

        try:
            etree.XPath(expression)
        except etree.XPathError:
            raise ValueError(f"{selector!r} is not an XPath 1.0 expression") from None
    elif not text_in(selector):
        check_css(selector)
    return selector


Target = Annotated[str, AfterValidator(_check_target)]
"""CSS, XPath, or `text:` and the element's words."""


def _selector_or_seconds(given: Any) -> str | float:
    if isinstance(given, str):
        return _check_target(given)
    if type(given) not in (int, float) or not 0 < given <= _LONGEST_WAIT:
        raise ValueError(f"should be a selector, or up to {_LONGEST_WAIT} seconds")
    return float(given)


class Step(Section):
    fill: Target | None = None
    click: Target | None = None
    select: Target | None = None
    press: str | None = None
    """A key for the element that has the focus. With a `value`, it is a selector, and the value is the key."""
    wait: Annotated[str | float, PlainValidator(_selector_or_seconds, str | float)] | None = None
    value: Annotated[str, BeforeValidator(_as_text)] | None = None
    optional: bool = False
    """Passed over if it finds nothing."""

    @model_validator(mode="after")
    def _has_one_action(self) -> Self:
        if len(actions := [name for name in _ACTIONS if getattr(self, name)]) != 1:
            raise ValueError(f"a step needs exactly one of {', '.join(_ACTIONS)}")
        if (self.fill or self.select) and self.value is None:
            raise ValueError(f"`{actions[0]}` needs a `value`")
        if (self.click or self.wait) and self.value is not None:
            raise ValueError(f"`{actions[0]}` takes no `value`")
        if self.press and self.value:
            _check_target(self.press)
        return self

    @property
    def selector(self) -> str | None:
        awaited = self.wait if isinstance(self.wait, str) else None
        return self.fill or self.click or self.select or awaited or (self.press if self.value else None)

    @property
    def described(self) -> str:
        """Without its value, which may be a secret."""
        action = next(name for name in _ACTIONS if getattr(self, name))
        return (
            f"wait {self.wait:g} s" if isinstance(self.wait, float) else f"{action} `{getattr(self, action)}`"
        )


def first_step_due(steps: Sequence[Step], is_shown: Callable[[str], bool]) -> int:
    """On a later page the site may remember its banner, postcode or login. Final waits are always due."""
    due = 0
    for place, step in enumerate(steps):
        if not step.wait:
            if step.selector and is_shown(step.selector):
                return place
            due = place + 1
    return due
