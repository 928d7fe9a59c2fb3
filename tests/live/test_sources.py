"""Each real source on its first page. These run only at night: `pytest -m live`."""

from scrapewatch.testing import pytest_generate_tests, test_live

__all__ = ["pytest_generate_tests", "test_live"]
