"""An extension without the browser: a key, and requests signed as docs/api.md says."""

import json
import secrets

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from scrapewatch.tracker.actions import installs
from scrapewatch.tracker.storage.accounts import ensure_user

KETTLE = "http://a.test/kettle"


class Install:
    def __init__(self, service, email, trust=0, client=None):
        self.service = service
        self.client = client or service.client()
        self.private_key = Ed25519PrivateKey.generate()
        self.key = self.private_key.public_key().public_bytes_raw().hex()
        with service.tracker.database.write() as connection:
            user = ensure_user(connection, email, service.tracker.now())
        installs.pair(service.tracker, user, self.key)
        if trust:
            service.sql(f"UPDATE installs SET trust = {trust} WHERE public_key = '{self.key}'")

    @property
    def trust(self):
        return self.service.sql(f"SELECT trust FROM installs WHERE public_key = '{self.key}'")[0][0]

    def signed(self, method, target, body=None):
        """The arguments of a request."""
        content = "" if body is None else json.dumps(body)
        time, nonce = int(self.service.tracker.now()), secrets.token_hex(16)
        signature = self.private_key.sign(f"{time}\n{nonce}\n{method}\n{target}\n{content}".encode()).hex()
        headers = {
            "Authorization": f"Signed {self.key}.{time}.{nonce}.{signature}",
            "Content-Type": "application/json",
        }
        return {"method": method, "url": target, "content": content, "headers": headers}

    def signed_report(self, cents, **more):
        self.service.clock.sleep(1)
        seen = {
            "listing_url": KETTLE,
            "price_cents": cents,
            "currency": "EUR",
            "in_stock": True,
            "page_signature": {"market": "de-DE", "currency": "EUR"},
            "observed_at": self.service.tracker.now(),
        }
        return self.signed("POST", "/v1/observations", seen | more)

    def send(self, request):
        return self.client.request(**request)

    def report(self, cents, **more):
        answer = self.send(self.signed_report(cents, **more))
        assert answer.status_code == 202, answer.text
        return answer.json()["status"]
