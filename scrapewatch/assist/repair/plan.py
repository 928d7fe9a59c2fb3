"""The edit that makes a source read today's pages, with the evidence for each setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from selectolax.lexbor import LexborNode

from scrapewatch.assist.guess.fields import guess_fields
from scrapewatch.assist.guess.paging import done_marker, next_link, stated_totals
from scrapewatch.assist.repair.candidates import CandidateValues, row_tables
from scrapewatch.assist.repair.matching import Outcome, Pairing, match_field, pair_up, recognised
from scrapewatch.assist.source_text import Setting
from scrapewatch.formats import format_of, format_with_fields
from scrapewatch.model.values import Row
from scrapewatch.model.web import Response
from scrapewatch.model.wording import counted
from scrapewatch.sources.fields import FieldSpec
from scrapewatch.sources.source import Source


class RepairFinding(NamedTuple):
    setting: str
    outcome: Outcome
    selector: str
    evidence: str


@dataclass
class RepairPlan:
    findings: list[RepairFinding] = field(default_factory=list)
    edits: dict[Setting, Any] = field(default_factory=dict)

    def settle(self, setting: Setting, old: str, new: str | None, evidence: str) -> None:
        outcome: Outcome = "lost" if new is None else "kept" if new == old else "mended"
        name = ".".join(map(str, setting)).removesuffix(".select")
        self.findings.append(RepairFinding(name, outcome, new or old, evidence))
        if outcome == "mended":
            self.edits[setting] = new


class _Option(NamedTuple):
    merit: tuple[float, ...]
    plan: RepairPlan


def plan_listing(source: Source, page: Response, known: Sequence[Row], was_paged: bool) -> RepairPlan | None:
    """None if no rows on the page are known items."""
    reader, options = format_with_fields(source).reader(source, page), []
    for selector, count, table in row_tables(source, reader):
        pairing = pair_up(table, source.fields, known)
        if (found := recognised(pairing)) >= min(2, len(known)):
            plan = RepairPlan()
            among = f"the first {len(pairing)} of {count:,}" if count > len(pairing) else f"its {count}"
            plan.settle(("rows",), source.rows or "", selector, f"{found} of {among} rows are known items")
            agreement = plan_fields(
                plan, ("fields",), source.fields, table, pairing, source.identifying_fields
            )
            options.append(_Option((round(agreement), selector == source.rows, -count), plan))
    if not options:
        return None
    plan = max(options, key=lambda option: option.merit).plan
    if source.format == "html":
        _plan_paging(plan, source, page, reader.document.root.root, was_paged)
        _plan_total(plan, source, page, reader.document.root.root)
    return plan


def plan_fields(
    plan: RepairPlan,
    place: Setting,
    fields: Mapping[str, FieldSpec],
    table: CandidateValues,
    pairing: Pairing,
    key: Sequence[str],
) -> float:
    """Returns how many known values the fields then give."""
    agreement = 0
    for name, spec in fields.items():
        match = match_field(table, pairing, name, spec, name in key)
        edit, outcome = match.edit, match.outcome
        evidence = f"{match.agreeing} of {match.compared} values are as before"
        if outcome == "lost" and name not in key and (link := _own_link(table, spec)):
            edit, outcome, evidence = {"select": link}, "mended", "each row's own link; the addresses are new"
        elif outcome == "lost":
            evidence = "no selector gives the known values"
        elif not match.compared:
            evidence = "these rows had no value for it"
        plan.findings.append(
            RepairFinding(
                ".".join(map(str, [*place, name])), outcome, edit.get("select", spec.select), evidence
            )
        )
        plan.edits |= {
            (*place, name, option): value for option, value in edit.items() if value != getattr(spec, option)
        }
        agreement += match.agreeing
    return agreement


def _own_link(table: CandidateValues, spec: FieldSpec) -> str | None:
    is_link = spec.type == "url" and "@src" not in spec.select and table.columns
    return guess_fields(table.columns).said.get("url", {}).get("select") if is_link else None


def _plan_paging(plan: RepairPlan, source: Source, page: Response, root: LexborNode, was_paged: bool) -> None:
    pages = source.pages
    if pages.next and not pages.next_param:
        selector = pages.next if format_of(source).read(source, page).next else next_link(root, page.url)
        if selector:
            link = (
                format_of(source)
                .read(source.edited(pages=pages.model_copy(update={"next": selector})), page)
                .next
            )
            plan.settle(("pages", "next"), pages.next, selector, f"leads to {link}")
        elif was_paged:
            plan.settle(("pages", "next"), pages.next, None, "the page has no next link")
    if pages.done and (done := done_marker(root)) and done.partition("=")[0] not in pages.done:
        plan.settle(("pages", "done"), pages.done, done, "the list says that it is not yet done")
    if source.wait_for and not root.css_first(source.wait_for):
        rows = plan.findings[0].selector
        plan.settle(("wait_for",), source.wait_for, rows, "the rows are what is worth waiting for")


def _plan_total(plan: RepairPlan, source: Source, page: Response, root: LexborNode) -> None:
    if not (spec := source.expect.total):
        return
    selector, total = spec.select, format_of(source).read(source, page).total
    if total is None:
        said, total = next(stated_totals(root), ({"select": ""}, None))
        if (selector := said["select"]) and spec.pattern != said.get("pattern"):
            plan.edits["expect", "total", "pattern"] = said.get("pattern")
    evidence = "the page states no total" if total is None else f"states {counted(total, 'row')}"
    plan.settle(("expect", "total", "select"), spec.select, selector or None, evidence)
