"""Each comparison as blocks of Markdown, for the job summary."""

from collections.abc import Callable, Iterator

from scrapewatch.comparing.wording import undercut_in_words
from scrapewatch.history import History
from scrapewatch.project import Project
from scrapewatch.report.gather import gather

_MOST_LINES = 25
_LONGEST_LINE = 400


def comparison_blocks(
    project: Project, history: History, as_text: Callable[[str, int], str]
) -> Iterator[str]:
    """`as_text` clips a text, and keeps it from becoming markup."""
    report = gather(project, history)
    for table in report.comparisons if report else ():
        yield f"## Compared: {as_text(table.name, _LONGEST_LINE)}"
        yield as_text(table.headline, _LONGEST_LINE)
        for warning in [*table.comparison.mistakes, *table.comparison.warnings][:_MOST_LINES]:
            yield f"> **Warning:** {as_text(warning, _LONGEST_LINE)}"
        lines = []
        for row in table.undercut_rows[:_MOST_LINES]:
            undercut = row.product.undercuts[0]
            name, reason = (
                as_text(text, _LONGEST_LINE) for text in (row.product.name, undercut_in_words(undercut))
            )
            is_checked = undercut.mine.is_checked and undercut.rival.is_checked
            notes = [reason, row.since_in_words, "" if is_checked else "**not checked in the latest run**"]
            lines.append(f"- {name}: {', '.join(filter(None, notes))}")
        if more := len(table.undercut_rows) - len(lines):
            lines.append(f"- and {more:,} more, in the report")
        if lines:
            yield "\n".join(lines)
