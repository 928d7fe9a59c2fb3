"""A digest as a subject, as plain text and as HTML."""

from collections.abc import Iterator, Sequence

from jinja2 import Environment, PackageLoader, StrictUndefined

from scrapewatch.diff.words import marked
from scrapewatch.digests.content import Digest, MoveGroup, Price, Standing, UndercutRow
from scrapewatch.display import day, day_and_time, percentage
from scrapewatch.model.wording import counted

_WIDEST_NAME = 34


def title_of(digest: Digest) -> str:
    kind = {1: "Daily", 7: "Weekly"}.get(digest.days, f"{digest.days}-day")
    return f"{kind} digest, {day(digest.at)}"


def summary_of(digest: Digest) -> str:
    parts = []
    if undercuts := sum(each.total for each in digest.comparisons):
        new = sum(each.new for each in digest.comparisons)
        parts.append(f"undercut on {counted(undercuts, 'product')}" + (f" ({new:,} new)" if new else ""))
    if any(each.warnings for each in digest.comparisons):
        parts.append("a comparison needs a look")
    if changes := sum(group.total for group in digest.changes):
        parts.append(counted(changes, "change"))
    if troubled := len({each.source for each in digest.troubles}):
        parts.append(f"{counted(troubled, 'source')} in trouble or doubt")
    return ", ".join(parts) or "nothing to report"


def as_html(digest: Digest, project: str, site_url: str | None, workbook_note: str) -> str:
    loader = PackageLoader("scrapewatch.digests", ".")
    environment = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    helpers = (title_of, summary_of, percentage, _period, _no_changes, _more_undercuts, _rivals)
    environment.globals |= {helper.__name__.lstrip("_"): helper for helper in helpers}
    template = environment.get_template("mail.html")
    return template.render(digest=digest, project=project, site_url=site_url, workbook_note=workbook_note)


def as_text(
    digest: Digest, site_url: str | None, workbook_note: str = "", most_rows: int | None = None
) -> str:
    """`most_rows` cuts each list short, for a chat."""
    blocks = [f"{title_of(digest)}: {summary_of(digest)}."]
    if digest.troubles:
        blocks.append(_heading("Broken or in doubt"))
    for trouble in digest.troubles:
        lines = [f"{trouble.source} {trouble.state}", trouble.cause, trouble.advice]
        blocks.append("\n  ".join(filter(None, lines)))
    for standing in digest.comparisons:
        blocks += _standing(standing, standing.undercuts[:most_rows])
    blocks += [_heading("What moved"), _period(digest) if digest.changes else _no_changes(digest)]
    blocks += ["\n".join(_moves(group, most_rows)) for group in digest.changes]
    blocks += [*digest.notes, workbook_note, f"The report: {site_url}" if site_url else ""]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _period(digest: Digest) -> str:
    since = f"the run of {day_and_time(digest.since)}" if digest.since else "the first run"
    return f"Since {since}. What moved and moved back is left out."


def _no_changes(digest: Digest) -> str:
    if not digest.since:
        return "Nothing yet."
    return "Nothing, in what could be checked." if digest.troubles else "Nothing."


def _more_undercuts(standing: Standing, shown: Sequence[UndercutRow]) -> str:
    more, new = standing.total - len(shown), standing.new - sum(row.is_new for row in shown)
    if not more:
        return ""
    return f"And {more:,} more with smaller gaps{f', {new:,} of them new' if new else ''}."


def _rivals(row: UndercutRow) -> str:
    return row.rival.shop + (f" and {row.other_rivals} more" if row.other_rivals else "")


def _heading(text: str) -> str:
    return f"{text}\n{'=' * len(text)}"


def _standing(standing: Standing, rows: Sequence[UndercutRow]) -> Iterator[str]:
    yield _heading(f"Compared: {standing.name}")
    yield f"{standing.headline}."
    yield "\n".join(standing.warnings)
    if rows:
        yield "\n".join(_table(rows))
    yield _more_undercuts(standing, rows)
    yield "\n".join(standing.terms)


def _table(rows: Sequence[UndercutRow]) -> Iterator[str]:
    """A name that is too wide for its column gets a line to itself."""
    lines = [["Product", "Yours", "Theirs", "Gap", "Rival"]]
    for row in rows:
        name = f"{row.name} (new)" if row.is_new else row.name
        lines.append([name, row.mine.text, row.rival.text, percentage(row.percent), _rivals(row)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    widths[0] = min(widths[0], _WIDEST_NAME)
    for (name, *figures, rival), notes in zip(lines, [[], *map(_row_notes, rows)], strict=True):
        if len(name) > widths[0]:
            yield name
        cells = [text.rjust(width) for text, width in zip(figures, widths[1:], strict=False)]
        yield "  ".join([(name if len(name) <= widths[0] else "").ljust(widths[0]), *cells, rival])
        yield from (f"    {note}" for note in notes)


def _row_notes(row: UndercutRow) -> list[str]:
    notes = [row.since, _working("yours", row.mine), _working("theirs", row.rival)]
    return ["; ".join(filter(None, notes))] if any(notes) else []


def _working(whose: str, price: Price) -> str:
    words = ", ".join(filter(None, [price.shelf, *price.remarks]))
    return words and f"{whose}: {words}"


def _moves(group: MoveGroup, most: int | None) -> Iterator[str]:
    yield f"{group.title}:"
    for move in (shown := group.moves[:most]):
        share = f" ({percentage(move.percent)})" if move.percent else ""
        yield f"  {' '.join(move.name.split())}, at {move.source}: {' '.join(move.what.split())}{share}"
        yield from (f"    {marked(passage)}" for passage in move.passages[:most])
    if more := group.total - len(shown):
        yield f"  And {more:,} more."
