"""From JUnit files to what may be printed and published of them."""

import json
import textwrap
from collections.abc import Sequence
from pathlib import Path

from scrapewatch.history import History, test_results
from scrapewatch.history.safeguards import protect_published_copy
from scrapewatch.model.wording import counted
from scrapewatch.project import Project
from scrapewatch.project.files import read_bytes
from scrapewatch.project.workflow import named_secrets
from scrapewatch.triage import (
    FIRST_GUESS,
    MEANINGS,
    JunitCase,
    ResultGroup,
    Results,
    findings_in,
    parse_junit,
    results_of,
)
from scrapewatch.triage.redaction import Redactor

MAX_JUNIT_BYTES = 100_000_000


def triage_as_json(project: Project, files: Sequence[Path]) -> str:
    redact = _redactor(project)
    findings = [
        {
            "test": redact(each.test),
            "class": each.failure_class,
            "message": redact(each.message),
            "rule": each.rule,
            "guessed": each.guessed,
        }
        for each in findings_in(_cases(files), project.settings.triage)
    ]
    return json.dumps(findings, indent=2)


def triage_as_text(project: Project, files: Sequence[Path]) -> str:
    results = _results(project, files)
    counts = [f"{each.name}: {each.tally}" for each in results.layers]
    counts += [f"live {each.source}: {each.outcome}" for each in results.live]
    paragraphs = ["\n".join(counts) or "No tests ran.", *map(_paragraph, results.groups)]
    if results.unlisted:
        paragraphs.append(f"And {counted(results.unlisted, 'more failure')}; --json lists all.")
    if any(group.guessed for group in results.groups):
        paragraphs.append(FIRST_GUESS)
    return "\n\n".join(paragraphs)


def keep_results(project: Project, files: Sequence[Path]) -> None:
    results = _results(project, files)
    protect_published_copy(project.history_file, project.public)
    # Test results alone must not start a history where a restore has left none.
    with History.for_writing(project.history_file, may_start=False) as history:
        test_results.keep(history, results)


def _paragraph(group: ResultGroup) -> str:
    lines = [f"rule: {group.rule}", *group.tests]
    if more := group.count - len(group.tests):
        lines.append(f"and {more:,} more")
    body = textwrap.indent("\n".join([*lines, textwrap.indent(group.message, "| ")]), "  ")
    return f"{group.failure_class} ({group.count}): {MEANINGS[group.failure_class]}\n{body}"


def _results(project: Project, files: Sequence[Path]) -> Results:
    cases = _cases(files)
    return results_of(cases, findings_in(cases, project.settings.triage), _redactor(project))


def _cases(files: Sequence[Path]) -> list[JunitCase]:
    return [
        case for file in files for case in parse_junit(read_bytes(file, file, MAX_JUNIT_BYTES), str(file))
    ]


def _redactor(project: Project) -> Redactor:
    return Redactor(project.environ, named_secrets(project))
