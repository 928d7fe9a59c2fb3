"""One source's secrets: taken from the environment, learned from the site, and kept out of all output."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Mapping
from http.cookiejar import Cookie
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from scrapewatch.model.errors import InfraError
from scrapewatch.model.secrets import VARIABLE, Secrets, is_plain_word, variable
from scrapewatch.model.tokens import SESSION_COOKIE
from scrapewatch.model.urls import host_of, secrets_in, with_public_urls
from scrapewatch.sources.proxy import proxy_url


class Credentials(Secrets):
    def __init__(self, environ: Mapping[str, str]) -> None:
        super().__init__()
        self._environ = environ
        self._login_cookies: set[str] = set()

    def fill(self, setting: Any, escape: Callable[[str], str] = str) -> Any:
        """Only for what the source's own file says: a link that holds `${NAME}` must stay as it is."""
        if isinstance(setting, dict):
            return {name: self.fill(each) for name, each in setting.items()}
        if isinstance(setting, list):
            return [self.fill(each) for each in setting]
        if isinstance(setting, str):
            return VARIABLE.sub(lambda found: escape(self._variable(found[1])), setting)
        return setting

    def fill_url(self, url: str) -> str:
        filled: str = self.fill(url, lambda secret: quote(secret, safe=""))
        for found in VARIABLE.finditer(url):
            before, after = self.fill(url[: found.start()]), self.fill(url[found.end() :])
            self.add_given(self._variable(found[1]), before, after)
        self.learn_from_url(filled)
        return filled

    def fill_headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        filled = {name: self.fill(value).strip() for name, value in headers.items()}
        for name, value in filled.items():
            if not (value.isascii() and value.isprintable()):
                raise InfraError(
                    f"the header `{name}` has a character that HTTP does not allow", f"check {headers[name]}"
                )
        return filled

    def fill_proxy(self, setting: str) -> str:
        """A proxy may repeat its login on an error page, also as the header that carried it."""
        parts = urlsplit(url := proxy_url(setting, self._environ))
        if password := unquote(parts.password or ""):
            self.add_given(password)
            self.add(b64encode(f"{unquote(parts.username or '')}:{password}".encode()).decode())
        return url

    def learn_from_url(self, url: str, paging_parameter: str | None = None) -> None:
        for name, secret in [*secrets_in(url), ("password", urlsplit(url).password or "")]:
            if secret and name != paging_parameter:
                self.add(secret, f"{name} of {host_of(url)}")

    def learn_from_cookies(self, cookies: Iterable[Cookie], after_login: bool = False) -> None:
        """A cookie such as `last_viewed=blue-kettle` is no secret, and masking it would alter the data."""
        for cookie in cookies:
            value = cookie.value or ""
            if after_login:
                self._login_cookies.add(cookie.name)
            is_private = cookie.name in self._login_cookies or SESSION_COOKIE.search(cookie.name)
            if is_private and not is_plain_word(value):
                self.add(value, f"{cookie.name} of {cookie.domain}")

    def safe(self, message: str) -> str:
        return self.mask_message(with_public_urls(message))

    def _variable(self, name: str) -> str:
        self.add_given(secret := variable(name, self._environ))
        return secret
