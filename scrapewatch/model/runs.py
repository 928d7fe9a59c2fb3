"""What a run finds: changes, problems, and how each source fared."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from scrapewatch.model.errors import FailureClass, with_advice
from scrapewatch.model.values import Value
from scrapewatch.model.web import Traffic

ChangeKind = Literal["added", "removed", "relisted", "sold_out", "reopened", "changed"]
ItemState = Literal["seen", "unchecked", "gone"]
Status = Literal["ok", "failed", "held"]


@dataclass(frozen=True, slots=True)
class Change:
    kind: ChangeKind
    field: str | None = None
    before: Value = None
    after: Value = None
    percent: Decimal | None = None
    """Only where before and after can be compared: two numbers, and for prices one currency."""


@dataclass(frozen=True, slots=True)
class Problem:
    """A value or a page that could not be read. It costs only its item, which keeps its last values."""

    key: str
    page: str
    field: str | None
    message: str


@dataclass(frozen=True)
class Failure:
    failure_class: FailureClass
    cause: str
    advice: str = ""
    status: int | None = None
    """Of the reply, if that is what failed."""

    @property
    def message(self) -> str:
        return with_advice(self.cause, self.advice)


@dataclass
class Check:
    """One source's part in one run."""

    source: str
    door: str
    status: Status = "ok"
    is_held_in_part: bool = False
    """It is held only for a doubt about some items, and the rest of it was stored."""
    baseline: bool = False
    complete: bool = True
    """False when the walk stopped early on purpose, so that absence proves nothing."""
    records: int = 0
    repeats: int = 0
    pages: int = 0
    traffic: Traffic = field(default_factory=Traffic)
    unchanged_pages: int = 0
    saved_bytes: int = 0
    seconds: float = 0
    changes: int = 0
    parse_errors: int = 0
    failure: Failure | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def stored(self) -> bool:
        """Whether its rows go into the history."""
        return self.status == "ok" or (self.status == "held" and self.is_held_in_part)
