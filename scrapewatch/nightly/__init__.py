"""The nightly job: crawl, gate, diff, commit, deliver."""

from scrapewatch.nightly.night import Night, accept, scrape

__all__ = ["Night", "accept", "scrape"]
