"""data/run.json: the run that was stored last, and how each source stands, for scripts and monitors."""

from scrapewatch.model.clock import timestamp
from scrapewatch.model.doubts import LoggedDoubt
from scrapewatch.model.runs import Check
from scrapewatch.model.values import from_json
from scrapewatch.report.gather import ReportData, SourceState

_OF_A_DOUBT = ("field", "reason", "items", "first_seen", "outcome", "settlement")


def run_summary(report: ReportData) -> dict[str, object]:
    run = report.runs[-1]
    sources = [_check_summary(check, run.doubts_of(check.source)) for check in run.checks]
    states = list(map(_state, report.sources.values()))
    return {"started": timestamp(run.started), "sources": sources, "states": states}


def _state(source: SourceState) -> dict[str, object]:
    """The latest run may be of one source alone, and says nothing of the others."""
    return {
        "name": source.name,
        "status": source.status,
        "checked": timestamp(source.run.started),
        "failure": _failure(source.check),
        "in_doubt": sum(doubt.items for doubt in source.open_doubts),
    }


def _failure(check: Check) -> dict[str, str] | None:
    failure = check.failure
    return {"class": failure.failure_class, "message": failure.message} if failure else None


def _check_summary(check: Check, doubts: list[LoggedDoubt]) -> dict[str, object]:
    return {
        "name": check.source,
        "door": check.door,
        "status": check.status,
        "baseline": check.baseline,
        "records": check.records,
        "pages": check.pages,
        "requests": check.traffic.requests,
        "retries": check.traffic.retries,
        "bytes": check.traffic.bytes,
        "seconds": round(check.seconds, 3),
        "changes": check.changes,
        "parse_errors": check.parse_errors,
        "failure": _failure(check),
        "stored": check.stored,
        "doubts": [
            {name: getattr(doubt, name) for name in _OF_A_DOUBT} | {"keys": list(map(from_json, doubt.keys))}
            for doubt in doubts
        ],
    }
