"""A failed or held check as a reader needs it: the cause, who must act, and what to do."""

import re
from dataclasses import dataclass

from scrapewatch.model.errors import FailureClass
from scrapewatch.model.records import Run
from scrapewatch.model.runs import Check, Failure
from scrapewatch.report.gather import SourceState

WHO_ACTS: dict[FailureClass, str] = {
    "drift": "Whoever keeps the source’s file.",
    "timeout": "Nobody, unless it goes on.",
    "infra": "Whoever runs the machine or the account, unless the site itself is down.",
    "defect": "A developer.",
}
_SITE_FAULTS = range(500, 600)
_WHO_ACTS_FOR_THE_SITE = "Nobody, unless it goes on; then the site’s owner."
_USUAL_ADVICE = {
    "held": "Look at the site. If it really has changed so much, run `scrapewatch accept {name}`; "
    "if not, `scrapewatch try {name}` shows what is missed.",
    "drift": "The page has changed. `scrapewatch try {name}` shows what is found now, "
    "and `scrapewatch repair {name}` looks for new selectors.",
    "timeout": "The site was too slow to answer. The next run tries again; "
    "if this goes on, raise the source’s `timeout`.",
    "infra": "The site could not be reached, or turned us away. The next run tries again; "
    "if this goes on, check the machine and the site.",
    "defect": "The site or the code is at fault. Run `scrapewatch try {name}`, "
    "and report it if the site works in a browser.",
}
# Alerts, and the failures of older histories, hold the cause and the advice as one text.
_ADVICE_TO_ACCEPT = re.compile(r"[.;] (?:(?![.;] ).)*`scrapewatch accept .*", re.DOTALL)


@dataclass(frozen=True)
class Trouble:
    check: Check
    cause: str
    who_acts: str
    advice: str
    last_good: Run | None
    ended_by: Run | None
    """The first good run after it. From then on there is nothing to do."""
    was_accepted: bool


def trouble_of(source: SourceState, run: Run) -> Trouble:
    place = next(place for place, (each, _) in enumerate(source.checks) if each.id == run.id)
    check = source.checks[place][1]
    failure = check.failure or Failure("defect", "")
    earlier = [each for each, check in source.checks[:place] if check.stored]
    later = [each for each, check in source.checks[place:] if check.status == "ok"]
    return Trouble(
        check,
        cause=without_advice_to_accept(failure.cause),
        who_acts=_WHO_ACTS_FOR_THE_SITE
        if failure.status in _SITE_FAULTS
        else WHO_ACTS[failure.failure_class],
        advice=_advice(check, failure),
        last_good=earlier[-1] if earlier else None,
        ended_by=later[0] if later else None,
        was_accepted=check.status == "held" and bool(later) and later[0].started == run.started,
    )


def without_advice_to_accept(message: str) -> str:
    return _ADVICE_TO_ACCEPT.sub(".", message)


def _advice(check: Check, failure: Failure) -> str:
    name = f'"{check.source}"' if " " in check.source else check.source
    if check.status == "held":
        return _USUAL_ADVICE["held"].format(name=name)
    if own := failure.advice:
        return f"{own[0].upper()}{own[1:].rstrip('.')}."
    return _USUAL_ADVICE[failure.failure_class].format(name=name)
