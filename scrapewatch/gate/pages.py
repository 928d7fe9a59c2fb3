"""Checks on a page as a whole: its age, where it led, and whether it is still the page that we watch."""

from collections.abc import Iterator

from scrapewatch.formats import format_of
from scrapewatch.formats.obstacles import LONGEST_OBSTACLE
from scrapewatch.gate.evidence import FEW, THIRD_RUN, Doubt, Evidence, Objection, Patience, Place
from scrapewatch.gate.groups import MISSING, Group, item
from scrapewatch.model.frames import Likeness, likeness, may_be_emptied
from scrapewatch.model.values import digest
from scrapewatch.reading.page import alarming_words

OLD_COPY = "old copy"
SECONDS_AN_HOUR = 3600
_A_SENTENCE_OR_TWO = 150
_A_FEW_LINES = 300
_LONGEST_ANNOUNCEMENT = 500


def old_copies(evidence: Evidence) -> Iterator[Doubt]:
    """A copy that was made before the last one that we read can only take news back."""
    for position, place in evidence.places.items():
        now, last = place.visit, place.last_visit
        if not (now and last and now.made):
            continue
        # By `made` alone, every page would look old after our own clock was set back.
        if (hours := min(last.made - now.made, now.age - last.age) / SECONDS_AN_HOUR) > 1:
            reason = f"a cache served a copy of {place.url} that is {hours:,.0f} h older than the last one"
            yield Doubt(OLD_COPY, Group("any", position), reason, Patience.UNTIL_PROVEN, (MISSING,))


def partial_answers(evidence: Evidence) -> Iterator[Doubt]:
    """An API that timed out, or lost one of its services, answers with what it has and says so."""
    for position, place in evidence.places.items():
        now, last = place.visit, place.last_visit
        if now and now.reports_error and not (last and last.reports_error):
            reason = f"{place.url} reports an error beside its rows, so they may be incomplete"
            yield Doubt("partial answer", Group("any", position), reason, also=(MISSING,))


def new_redirects(evidence: Evidence) -> Iterator[Doubt]:
    for position, place in evidence.places.items():
        now, last = place.visit, place.last_visit
        if not (now and last) or now.landing == last.landing:
            continue
        group, reason = Group("any", position), f"{place.url} now leads to another page"
        # The pages that follow it have new addresses, and so no past of their own.
        beyond = [each for each, other in evidence.places.items() if each > position and not other.last_visit]
        also = tuple(Group("any", each) for each in beyond)
        patience = THIRD_RUN if evidence.sizes[group] > place.rows / 2 else Patience.AT_ONCE
        if (missing := evidence.sizes[Group("missing", last.position)]) > place.last_rows // 2:
            reason += f", which lacks {missing:,} of its items; check the address"
            also += (MISSING,)
            # An address that has always led elsewhere, such as /latest, is meant to move on.
            patience = THIRD_RUN if last.landing else Patience.UNTIL_ACCEPTED
        yield Doubt("redirect", group, reason, patience, also)


def other_pages(evidence: Evidence) -> Iterator[Doubt | Objection]:
    """A page that has none of its items left may be an error page, with or without suggestions."""
    for position, place in evidence.places.items():
        now, last = place.visit, place.last_visit
        if not now or place.has_old_rows:
            continue
        if not place.rows:
            yield from _empty_page(evidence, place)
            continue
        words = [word for word in now.words if not (last and word in last.words)]
        is_changed = last and last.frame and likeness(*place.frames) is not Likeness.SAME_PAGE
        if words or (is_changed and place.last_rows - place.rows > max(FEW, place.rows)):
            how = f'says "{words[0]}"' if words else "is another page now"
            reason = f"{place.url} {how}, so its rows may be suggestions"
            yield Doubt("suggestions", Group("any", position), reason, Patience.UNTIL_ACCEPTED, (MISSING,))


def _empty_page(evidence: Evidence, place: Place) -> Iterator[Doubt | Objection]:
    """An empty list and an error within the page look alike, so the list must have been short, or its page say so."""
    expect, (last, now) = evidence.source.expect, place.frames
    is_own = may_be_emptied(last, now, is_expected=not expect.min_rows)
    if expect.empty or not place.last_visit or (is_own and not expect.min_rows):
        return
    trouble, says_so = f"empty {now.text if now else ''}", is_own and now and now.says_empty
    reason = f"{place.url} has no rows; check it and `rows`, and if that is right, set `expect.empty`"
    if place.last_rows:
        is_likely = says_so or (is_own and evidence.sizes[MISSING] <= expect.max_drop_rows)
        yield Doubt(trouble, MISSING, reason, THIRD_RUN if is_likely else evidence.unless_accepted(trouble))
    elif last and now and last.text != now.text and not says_so and digest(trouble) not in evidence.habits:
        yield Objection(reason)


def cut_files(evidence: Evidence) -> Iterator[Doubt]:
    """A file that was cut within its last cell has all its rows and columns, but a wrong value."""
    for place in evidence.places.values():
        now, last = place.visit, place.last_visit
        if not (now and last and now.abrupt and now.tail):
            continue
        for row in (each for each in evidence.differences if each.key == now.tail[-1]):
            before, after = row.before or {}, row.after or {}
            values = ((str(old), str(after.get(name) or "")) for name, old in before.items() if old)
            is_clipped = any(old != new and old.startswith(new) for old, new in values)
            if is_clipped or not last.abrupt:
                patience = Patience.UNTIL_PROVEN if is_clipped and not last.abrupt else THIRD_RUN
                yield Doubt("cut", item(row.key), f"the last row of {place.url} may be cut short", patience)


def replaced_texts(evidence: Evidence) -> Iterator[Doubt]:
    """An error notice can be worded in any way. It is short, and it takes the place of more than the text."""
    for each in evidence.differences:
        if each.before and each.after:
            yield from _replaced_text(evidence, each.key, str(each.before["text"]), str(each.after["text"]))


def _replaced_text(evidence: Evidence, key: str, old: str, new: str) -> Iterator[Doubt]:
    allowed, place = evidence.source.expect.max_text_drop.of(len(old)), evidence.own_place(key)
    has_shrunk = len(old) - len(new) > max(int(allowed), _A_SENTENCE_OR_TWO)
    if allowed >= len(old) or not (has_shrunk or is_replaced(old, new)):
        return
    (last, now), page = place.frames, likeness(*place.frames)
    was_document, is_short = len(old) > _LONGEST_ANNOUNCEMENT, len(new) <= LONGEST_OBSTACLE
    if now and not last and (not place.last_visit or place.last_visit.closed):
        # The page's frame was not kept, so a document's first line must stand for its heading.
        page = Likeness.SAME_SITE if was_document and not new.startswith(old[:10]) else Likeness.SAME_PAGE
    is_alarming = is_short and not {*alarming_words(new)} <= {*alarming_words(old)}
    has_fallen = has_shrunk or (was_document and is_short and len(new) < len(old) * 2 / 3)
    is_status_line = len(old) <= _A_FEW_LINES and format_of(evidence.source).content_selector(evidence.source)
    trouble, patience = f"{page.name} {key}", THIRD_RUN
    if page is Likeness.FOREIGN or (was_document and (has_shrunk or is_alarming)):
        trouble, patience = f"{key} {new}", evidence.unless_accepted(f"{key} {new}")
    elif page is Likeness.SAME_SITE and is_short and not is_status_line:
        trouble += new if is_alarming or has_fallen else ""
        patience = evidence.unless_accepted(trouble)
    elif not has_fallen and (is_status_line or (page is Likeness.SAME_PAGE and not is_alarming)):
        return
    how = f"shrank from {len(old):,} to {len(new):,} characters" if has_shrunk else "was replaced"
    yield Doubt(trouble, item(key), f"the text of {place.url} {how}, so it may be a notice", patience)


def is_replaced(old: str, new: str) -> bool:
    words = set(old.split())
    return len(words & set(new.split())) <= len(words) / 2
