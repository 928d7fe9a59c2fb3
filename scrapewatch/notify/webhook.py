"""JSON webhooks."""

from collections.abc import Callable, Mapping

from scrapewatch.model.errors import FailureError
from scrapewatch.model.values import to_json
from scrapewatch.notify.errors import DeliveryError

Post = Callable[[str, bytes, Mapping[str, str]], int]
"""Sends a body to a URL and returns the status. Raises FailureError when there is no answer."""


def send_webhook(
    post: Post, url: str, payload: object, key: str, headers: Mapping[str, str] | None = None
) -> None:
    """Returns once the receiver has answered 2xx; else raises DeliveryError."""
    ours = {"Content-Type": "application/json", "Idempotency-Key": key}
    try:
        status = post(url, to_json(payload).encode(), {**(headers or {}), **ours})
    except FailureError as error:
        raise DeliveryError(f"the webhook could not be reached ({error.failure_class})") from None
    if not 200 <= status < 300:
        raise DeliveryError(f"the webhook answered HTTP {status}", status=status)
