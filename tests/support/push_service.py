"""A browser's push subscription, whose endpoint is a path on a scripted site."""

import json
import os
from base64 import urlsafe_b64encode

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


class PushBrowser:
    def __init__(self, site, origin=None, path="/push"):
        self._site = site
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._auth = os.urandom(16)
        self.path = path
        site.routes[path] = 201
        public = self._key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        self.subscription = {
            "endpoint": (origin or site.url) + path,
            "keys": {"p256dh": _base64(public), "auth": _base64(self._auth)},
        }

    @property
    def requests(self):
        return [asked for asked in self._site.asked if asked.target == self.path]

    @property
    def messages(self):
        return [
            json.loads(http_ece.decrypt(asked.body, private_key=self._key, auth_secret=self._auth))
            for asked in self.requests
        ]


def _base64(data):
    return urlsafe_b64encode(data).decode().rstrip("=")
