"""The job that turns the history into the published site."""

from scrapewatch.report.publishing import publish

__all__ = ["publish"]
