"""`[[digests]]`: the state of things, sent each day or week whether or not an alert fired."""

from scrapewatch.digests.sending import Digests

__all__ = ["Digests"]
