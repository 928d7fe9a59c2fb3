"""Each field of each page in fixtures/."""

from scrapewatch.testing import pytest_generate_tests, test_fixture

__all__ = ["pytest_generate_tests", "test_fixture"]
