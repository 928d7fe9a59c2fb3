"""Requests and responses, free of any HTTP library."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from w3lib.encoding import html_body_declared_encoding, html_to_unicode, http_content_type_encoding

_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_IS_NEXT = re.compile(r"""\brel\s*=\s*(["'][^"']*?)?(?<![\w-])next(?![\w-])""", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    url: str
    method: str = "GET"
    body: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Response:
    url: str
    """Where the answer came from, after any redirects."""
    body: bytes
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)
    """By lower-case name. Set-Cookie, which cannot be joined with commas, has a line per cookie."""
    size: int = 0
    """The body's bytes as they travelled, before decompression."""
    assumed_encoding: str | None = None
    """The source's `encoding`, which counts where the reply names none."""

    @classmethod
    def of_html(cls, url: str, html: str) -> "Response":
        body = html.encode(errors="replace")
        return cls(url, body, headers={"content-type": "text/html; charset=utf-8"}, size=len(body))

    def header(self, name: str) -> str:
        """For APIs that give their next page or their total so. Of `Link`, only the next page's address."""
        value = self.headers.get(name, "")
        if name == "link":
            return next((url for url, about in _LINK.findall(value) if _IS_NEXT.search(about)), "")
        return value

    def assuming(self, encoding: str | None) -> "Response":
        return replace(self, assumed_encoding=encoding) if encoding else self

    @property
    def text(self) -> str:
        return self._decoded[1]

    @property
    def encoding(self) -> str:
        return self._decoded[0]

    @cached_property
    def _decoded(self) -> tuple[str, str]:
        label = self.headers.get("content-type")
        if self.assumed_encoding and not (
            http_content_type_encoding(label) or html_body_declared_encoding(self.body)
        ):
            label = f"text/plain; charset={self.assumed_encoding}"
        return html_to_unicode(label, self.body)


@dataclass
class Traffic:
    """What one source cost the sites that it visited."""

    requests: int = 0
    retries: int = 0
    bytes: int = 0
