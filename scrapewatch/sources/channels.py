"""The `[channels.NAME]` and `[[digests]]` tables of scrapewatch.toml: where messages go, and how often."""

from datetime import timedelta
from typing import Literal, Self

from pydantic import Field, field_validator, model_validator

from scrapewatch.model.secrets import holds_password
from scrapewatch.sources.base import Section
from scrapewatch.sources.durations import Duration

ChannelKind = Literal["email", "webhook", "apprise"]

_KINDS: tuple[ChannelKind, ...] = ("email", "webhook", "apprise")
_OPTIONS: dict[str, ChannelKind] = {"smtp": "email", "sender": "email", "headers": "webhook"}


class Channel(Section):
    """Each text may hold `${NAME}`, which is read from the environment when something is sent."""

    email: str | None = None
    webhook: str | None = None
    apprise: str | None = None
    smtp: str = "${SCRAPEWATCH_SMTP_URL}"
    sender: str | None = None
    headers: dict[str, str] = Field(default_factory=dict)

    @field_validator("smtp", "webhook", "apprise")
    @classmethod
    def _is_a_url_without_a_password(cls, url: str) -> str:
        if "://" not in url and "${" not in url:
            raise ValueError("should be a URL, or ${NAME} for an environment variable that holds one")
        if holds_password(url):
            raise ValueError("holds a password; put it in an environment variable and write ${NAME} here")
        return url

    @field_validator("email", "sender")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        if "@" not in address and "${" not in address:
            raise ValueError("should be an address, or ${NAME} for an environment variable that holds one")
        return address

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> Self:
        if sum(getattr(self, kind) is not None for kind in _KINDS) != 1:
            raise ValueError("a channel needs exactly one of `email`, `webhook` and `apprise`")
        for option, kind in _OPTIONS.items():
            if option in self.model_fields_set and kind != self.kind:
                raise ValueError(f"`{option}` has a meaning only beside `{kind}`")
        return self

    @property
    def kind(self) -> ChannelKind:
        return next(kind for kind in _KINDS if getattr(self, kind) is not None)

    @property
    def address(self) -> str:
        return self.email or self.webhook or self.apprise or ""


class DigestSettings(Section):
    channel: str
    every: Duration = timedelta(days=1)

    @field_validator("every")
    @classmethod
    def _is_whole_days(cls, every: timedelta) -> timedelta:
        if every % timedelta(days=1):
            raise ValueError('should be whole days, such as "1d" or "7d"')
        return every
