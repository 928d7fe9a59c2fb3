"""Tests that fail for real, for triage to sort. Each declares its true class with the marker `expected`."""

import subprocess
import sys
from pathlib import Path

from scrapewatch.triage import findings_in, parse_junit

_HERE = Path(__file__).parent


def provoke(name, folder, *options):
    """Runs one of this package's files as a project's tests, and returns the JUnit file."""
    tests = folder / "tests" / "provoked"
    tests.mkdir(parents=True, exist_ok=True)
    (tests / "conftest.py").write_text((_HERE / "servers.py").read_text("utf-8"), "utf-8")
    (tests / f"test_{name}.py").write_text((_HERE / f"{name}.py").read_text("utf-8"), "utf-8")
    command = [sys.executable, "-m", "pytest", "--junitxml=junit.xml", "--continue-on-collection-errors"]
    subprocess.run([*command, *options], cwd=folder, capture_output=True, check=False)
    return folder / "junit.xml"


def missorted(junit):
    """Every test that declares a class, and did not fail or was sorted into another."""
    cases = parse_junit(junit.read_bytes(), junit.name)
    found = {finding.test: finding for finding in findings_in(cases)}
    expected = {case.test: case.properties["expected"] for case in cases if "expected" in case.properties}
    assert len(expected) > 10
    return {
        test: (wanted, found.get(test))
        for test, wanted in expected.items()
        if test not in found or found[test].failure_class != wanted
    }
