"""The whole public Python surface: what a Python source may import. All else can change."""

from scrapewatch.extract.python_sources import Page
from scrapewatch.model.errors import DriftError
from scrapewatch.model.values import Money

__all__ = ["DriftError", "Money", "Page"]
