"""Test results, with each failure sorted by who must pick it up."""

from scrapewatch.triage.junit import Case, parse_junit
from scrapewatch.triage.results import Group, Layer, LiveCheck, Results, results_of
from scrapewatch.triage.sorting import FIRST_GUESS, MEANINGS, Finding, findings_in

__all__ = [
    "FIRST_GUESS",
    "MEANINGS",
    "Case",
    "Finding",
    "Group",
    "Layer",
    "LiveCheck",
    "Results",
    "findings_in",
    "parse_junit",
    "results_of",
]
