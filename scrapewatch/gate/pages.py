"""Checks on a page as a whole: its age, where it led, and whether it is still the page that we watch."""

from collections.abc import Iterator

from scrapewatch.formats.obstacles import LONGEST_OBSTACLE
from scrapewatch.gate.evidence import FEW, Doubt, Evidence, Objection, Patience, Place
from scrapewatch.gate.groups import MISSING, Group, item
from scrapewatch.model.frames import Likeness, likeness
from scrapewatch.model.values import digest
from scrapewatch.reading.page import alarming_words

SECONDS_AN_HOUR = 3600
_A_SENTENCE_OR_TWO = 150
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
            yield Doubt("old copy", Group("any", position), reason, Patience.UNTIL_PROVEN, (MISSING,))


def new_redirects(evidence: Evidence) -> Iterator[Doubt]:
    for position, place in evidence.places.items():
        now, last = place.visit, place.last_visit
        if not (now and last) or now.landing == last.landing:
            continue
        group, reason = Group("any", position), f"{place.url} now leads to another page"
        # The pages that follow it have new addresses, and so no past of their own.
        beyond = [each for each, other in evidence.places.items() if each > position and not other.last_visit]
        also = tuple(Group("any", each) for each in beyond)
        patience = Patience.THIRD_RUN if evidence.sizes[group] > place.rows / 2 else Patience.AT_ONCE
        if (missing := evidence.sizes[Group("missing", last.position)]) > place.last_rows // 2:
            reason, also = (
                f"{reason}, which lacks {missing:,} of its items; check the address",
                (*also, MISSING),
            )
            # An address that has always led elsewhere, such as /latest, is meant to move on.
            patience = Patience.THIRD_RUN if last.landing else Patience.UNTIL_ACCEPTED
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
        is_changed = last and last.frame and likeness(last.frame, now.frame) is not Likeness.SAME_PAGE
        if words or (is_changed and place.last_rows - place.rows > max(FEW, place.rows)):
            how = f'says "{words[0]}"' if words else "is another page now"
            reason = f"{place.url} {how}, so its rows may be suggestions"
            yield Doubt("suggestions", Group("any", position), reason, Patience.UNTIL_ACCEPTED, (MISSING,))


def _empty_page(evidence: Evidence, place: Place) -> Iterator[Doubt | Objection]:
    """An empty list and an error within the page look alike. So only a short list is believed for lasting."""
    expect, last, now = evidence.source.expect, place.last_visit, place.visit
    if not (last and now) or expect.empty:
        return
    trouble = f"empty {now.frame.text if now.frame else ''}"
    reason = f"{place.url} has no rows; check it and `rows`, and if that is right, set `expect.empty`"
    is_own = likeness(last.frame, now.frame) is Likeness.SAME_PAGE
    if last.frame and now.frame:
        has_marks = last.frame.heading or len(last.frame.marks) > 1 or not expect.min_rows
        is_own = is_own and bool(has_marks) and now.frame.embeds <= last.frame.embeds
    if is_own and not expect.min_rows:
        return
    if place.last_rows:
        is_likely = is_own and evidence.sizes[MISSING] <= expect.max_drop_rows
        yield Doubt(
            trouble, MISSING, reason, Patience.THIRD_RUN if is_likely else evidence.unless_accepted(trouble)
        )
    elif (
        last.frame
        and now.frame
        and now.frame.text != last.frame.text
        and digest(trouble) not in evidence.habits
    ):
        yield Objection(reason)


def cut_files(evidence: Evidence) -> Iterator[Doubt]:
    """A file that was cut within its last cell has all its rows and columns, but a wrong value."""
    for place in evidence.places.values():
        now, last = place.visit, place.last_visit
        if not (now and last and now.abrupt and now.tail):
            continue
        for each in evidence.differences:
            if each.key != now.tail[-1] or not each.after:
                continue
            values = [
                (str(old), str(each.after.get(name) or ""))
                for name, old in (each.before or {}).items()
                if old
            ]
            is_clipped = any(old != new and old.startswith(new) for old, new in values)
            if is_clipped or not last.abrupt:
                patience = Patience.UNTIL_PROVEN if is_clipped and not last.abrupt else Patience.THIRD_RUN
                yield Doubt("cut", item(each.key), f"the last row of {place.url} may be cut short", patience)


def replaced_texts(evidence: Evidence) -> Iterator[Doubt]:
    """An error notice can be worded in any way. It is short, and it takes the place of more than the text."""
    allowed = evidence.source.expect.max_text_drop
    for each in evidence.differences if evidence.source.kind.holds_texts else ():
        if not (each.before and each.after):
            continue
        old, new = str(each.before["text"]), str(each.after["text"])
        has_shrunk = len(old) - len(new) > max(int(allowed.of(len(old))), _A_SENTENCE_OR_TWO)
        if allowed.of(len(old)) >= len(old) or not (has_shrunk or is_replaced(old, new)):
            continue
        place = evidence.own_place(each.key)
        patience = _patience_with_text(old, new, has_shrunk, place)
        notice = f"notice {each.key} {new}"
        if patience is Patience.UNTIL_ACCEPTED:
            trouble, patience = notice, evidence.unless_accepted(notice)
        else:
            trouble = f"replaced {each.key}"
        how = f"shrank from {len(old):,} to {len(new):,} characters" if has_shrunk else "was replaced"
        yield Doubt(
            trouble, item(each.key), f"the text of {place.url} {how}, so it may be a notice", patience
        )


def _patience_with_text(old: str, new: str, has_shrunk: bool, place: Place) -> Patience:
    last = place.last_visit.frame if place.last_visit else None
    page = likeness(last, place.visit.frame if place.visit else None)
    if not last and old.partition("\n")[0] == new.partition("\n")[0]:
        page = Likeness.SAME_PAGE
    is_short = len(new) <= LONGEST_OBSTACLE
    is_alarming = is_short and not {*alarming_words(new)} <= {*alarming_words(old)}
    was_document = len(old) > _LONGEST_ANNOUNCEMENT
    has_fallen = was_document and is_short and len(new) < len(old) * 2 / 3
    if page is Likeness.FOREIGN or (was_document and (has_shrunk or is_alarming)):
        return Patience.UNTIL_ACCEPTED
    if page is Likeness.SAME_SITE:
        return Patience.UNTIL_ACCEPTED if is_alarming or has_fallen else Patience.THIRD_RUN
    return Patience.THIRD_RUN if is_alarming or has_shrunk or has_fallen else Patience.AT_ONCE


def is_replaced(old: str, new: str) -> bool:
    words = set(old.split())
    return len(words & set(new.split())) <= len(words) / 2
