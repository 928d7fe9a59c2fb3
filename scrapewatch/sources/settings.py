"""scrapewatch.toml: what holds for the whole project."""

from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from scrapewatch.sources.base import Section, nearest
from scrapewatch.sources.channels import Channel, DigestSettings
from scrapewatch.sources.comparisons import CompareSettings
from scrapewatch.sources.proxy import Proxy
from scrapewatch.sources.shops import Shop
from scrapewatch.sources.triage import TriageRule
from scrapewatch.sources.types import Positive, WebUrl


class Retention(Section):
    snapshots: Positive | None = None
    """How many good runs of each source can be reconstructed. Default: 30 days, or 30 runs if that is longer."""
    points_days: Positive | None = None
    """How long tracked values and the versions of texts are kept. Default: for ever."""


class Settings(Section):
    title: str = "scrapewatch"
    contact: Annotated[str, Field(pattern=r"^(https?://|mailto:)\S+$")] | None = None
    """Goes into the User-Agent, so that a site's owner can reach you."""
    site_url: WebUrl | None = None
    """Where the report is published."""
    public_report: bool = False
    """Whether a private repository may publish on a Pages site that anyone can read."""
    stale_after_hours: Annotated[float, Field(gt=0)] = 36
    max_gap_days: Positive = 400
    """A run that is dated further after the latest one is refused, since the clock is probably wrong."""
    browser: str | None = None
    """A Chromium, Chrome or Edge to use, by path or by command."""
    proxy: Proxy = ""
    retention: Retention = Field(default_factory=Retention)
    channels: dict[str, Channel] = Field(default_factory=dict)
    usage_channel: str | None = None
    shops: tuple[Shop, ...] = ()
    triage: tuple[TriageRule, ...] = ()
    compare: tuple[CompareSettings, ...] = ()
    digests: tuple[DigestSettings, ...] = ()

    @field_validator("compare")
    @classmethod
    def _named_apart(cls, comparisons: tuple[CompareSettings, ...]) -> tuple[CompareSettings, ...]:
        if len({each.name.casefold() for each in comparisons}) < len(comparisons):
            raise ValueError("two comparisons have the same name")
        return comparisons

    @model_validator(mode="after")
    def _digests_have_channels(self) -> Self:
        for name in (each.channel for each in self.digests):
            if name not in self.channels:
                raise ValueError(f"digests: there is no channel `{name}`{nearest(name, list(self.channels))}")
        if len(set(self.digests)) < len(self.digests):
            raise ValueError("digests: two have the same `channel` and `every`")
        return self

    @model_validator(mode="after")
    def _usage_goes_to_a_webhook(self) -> Self:
        webhooks = [name for name, channel in self.channels.items() if channel.kind == "webhook"]
        if self.usage_channel and self.usage_channel not in webhooks:
            raise ValueError(f"usage_channel: should name a webhook{nearest(self.usage_channel, webhooks)}")
        return self
