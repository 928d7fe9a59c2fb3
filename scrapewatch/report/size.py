"""A warning, well before the site outgrows what GitHub Pages takes."""

import os
from collections import Counter
from pathlib import Path

from scrapewatch.display import size
from scrapewatch.history.lineage import DATABASE

PAGES_LIMIT = 1_000_000_000
WARNING_SHARE = 0.7

_ITEMS = (
    "the items and their downloads",
    "read fewer fields, turn `keep` off, or move a large source to a project of its own",
)
_CHANGES = ("the lists of changes", "lower `retention.snapshots`, or mark restless fields `volatile`")
_RECORDINGS = ("the recordings", "turn `record` off")
_OTHER = ("other files", "take large files out of `site/`")
_PARTS = {
    f"data/{DATABASE}": ("the history", "lower `retention.snapshots`, or set `retention.points_days`"),
    "data": _ITEMS,
    "sources": _ITEMS,
    "runs": _CHANGES,
    "changes": _CHANGES,
    "feeds": _CHANGES,
    "recordings": _RECORDINGS,
    "viewer": _RECORDINGS,
}


def size_warning(folder: Path) -> str | None:
    """Names the largest parts, each with the way to shrink it."""
    parts = Counter[tuple[str, str]]()
    for parent, _, names in os.walk(folder):
        place = Path(parent).relative_to(folder).parts
        for name in names:
            part = _PARTS.get("/".join([*place, name])) or _PARTS.get([*place, name][0], _OTHER)
            parts[part] += os.path.getsize(f"{parent}/{name}")  # noqa: PTH202 - a third of Path's time
    total = parts.total()
    if total < PAGES_LIMIT * WARNING_SHARE:
        return None
    cuts = [
        f"To shrink {name} ({size(count)}), {advice}."
        for (name, advice), count in parts.most_common()
        if count > total / 10
    ]
    return " ".join(
        [f"The report is {size(total)}, and GitHub Pages takes at most {size(PAGES_LIMIT)}.", *cuts]
    )
