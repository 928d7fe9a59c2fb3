"""Setting tonight's rows beside the stored items, for the gate."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from scrapewatch.crawl.run import SourceRun
from scrapewatch.diff.canonical import respelled, varying_parameters
from scrapewatch.diff.items import Differ
from scrapewatch.diff.streams import Pair, Seen, Stored
from scrapewatch.gate.groups import Difference, Group, groups_of, traits_of
from scrapewatch.model.values import Row, Value, digest, from_json, to_json

_RECENTLY = timedelta(days=7)


def _pairs(run: SourceRun) -> Iterator[Pair]:
    pairs = run.stage.differing(run.findings.shape) if run.known.has_same_keys else ()
    return (pair for pair in pairs if _differs(*pair))


def _differs(old: Stored | None, new: Seen | None) -> bool:
    if old and new:
        return new.readable and (old.data != new.data or old.state == "gone")
    return bool(new.readable if new else old and old.state != "gone")


def differing_rows(run: SourceRun) -> Iterator[tuple[str, Row, Row]]:
    """The key, the stored row and tonight's, for each item that has both."""
    pairs = _pairs(run)
    return (
        (new.key, from_json(old.data), from_json(new.data)) for old, new in pairs if old and old.data and new
    )


def keep_stored_spellings(run: SourceRun) -> None:
    fields = run.source.all_fields
    if not any(spec.many or spec.fields or spec.type == "url" for spec in fields.values()):
        return
    varying = varying_parameters((rows[1:] for rows in differing_rows(run)), fields)
    for key, before, after in differing_rows(run):
        if (row := respelled(before, after, fields, varying)) != after:
            run.stage.amend(key, to_json(row))


def differences_of(run: SourceRun) -> Iterator[Difference]:
    differ = Differ(run.source, run.findings.edit, run.check.complete, spot_check=run.findings.spot_check)
    withheld = run.past.withheld
    last_places = _last_places(run)
    for old, new in _pairs(run):
        update = next(differ.updates([(old, new)]), None)
        if not update or not update.changes:
            continue
        before = from_json(old.data) if old and old.data and old.state != "gone" else None
        before = before and before | run.findings.spot_check.reread.get(update.key, {})
        after = from_json(new.data) if new else None
        changed = [change.field for change in update.changes if change.field]
        mark = digest([(change.kind, change.field, change.after) for change in update.changes])
        earlier = withheld.get(update.key)
        if before is not None and after is not None:
            traits = [*traits_of(before, after, changed, run.source.all_fields)]
        else:
            traits = [Group("arrived" if after else "missing")]
        traits += [Group("still missing")] if earlier and earlier.digest == mark and not after else []
        traits += [Group("undone")] if old and after and _undoes(run, old, after, changed) else []
        staged = run.stage.get(update.key)
        place = run.collected.place_of(staged.page) if staged else last_places.get(update.key)
        yield Difference(
            update.key, before, after, groups_of(traits, place, is_listed=bool(after)), mark, earlier
        )


def _last_places(run: SourceRun) -> dict[str, int | None]:
    missing = {old.key for old, new in _pairs(run) if old and not new} if run.check.complete else set()
    walk = run.past.walk() if missing else ()
    return {key: visit.position for visit in walk for key in visit.keys if key in missing}


def _undoes(run: SourceRun, old: Stored, after: Row, changed: list[str]) -> bool:
    if old.state == "gone":
        return True
    previous = run.past.previous_row(old.id, run.context.now - _RECENTLY)
    return bool(previous) and all(previous.get(name) == after.get(name) for name in changed)


def places_having(run: SourceRun, field: str, value: Value) -> Counter[int]:
    rows = run.stage.in_walk_order()
    return Counter(
        run.collected.place_of(row.page) for row in rows if from_json(row.data).get(field) == value
    )
