"""The part of a page that people come to read, and how it is kept steady from one night to the next.

Each box of the page that has links or controls, or is named like an aside, is weighed, and is left out whole if it
is plainly not the text. `benchmarks/main_text.py` fits the weights.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from selectolax.lexbor import LexborHTMLParser

from scrapewatch.reading import weights
from scrapewatch.reading.outline import MAIN, Box, Outline, put_away
from scrapewatch.values.words import Words

PLAINLY_ASIDE = 1.2
"""The score from which a box is left out. In doubt it is kept, since a missed edit is worse than a dull one."""
_MARGIN = 0.3
_LABEL_LENGTH = 40
"""In characters. What a line has beyond this, links aside, counts as prose."""
_LITTLE_PROSE = 500
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6"}
_RUNNING_TEXT = _HEADINGS | {"p", "li", "dt", "dd", "tr", "pre", "blockquote", "summary", "caption"}
_DATA = {"tr", "pre", "dd"}
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
# Such a name tells of what lies around the element, or of a post's subject, or styles it.
_NAMES_ANOTHER = re.compile(
    r"(.*[_-])?(has|with|without|no|tag|category)[_-].*|.*[:\[].*|comments-(open|closed)"
)
_OF_COMMENTS = {"named comments", "counted comments"}
_SUBJECTS = {
    "comments": Words(r"""
        comments?(list|box|area)?\b disqus respond\b responses\b replies\b leave_a_reply kommentare?\b
        commentaires?\b coment[aá]rios?\b comment[io]\b reacties\b komentar[zi]?e kommentarer комментари
        コメント 评论 댓글
    """),
    "teasers": Words(r"""
        related(?!_work) recommended($|_for) most_?(read|popular|viewed|shared) trending (popular|latest)$
        (top|more|other|latest|recent|popular|recommended)_(\w+_)?(stories|posts|articles|news|blogs?|reads)\b
        more_(from|like) you_(may|might)_(also|like|be_inter)
        read_(next|also) (keep|continue)_reading up_next also_(like|read) similar teasers?\b outbrain taboola
        recirc editor.?s.?_pick don.t_miss meist_?gelesen ähnliche weitere_(artikel|beiträge) mehr_zum_thema
        auch_interess neueste les_plus_lus lire_aussi sur_le_même articles_(similaires|récents) más_leíd
        relacionad te_puede più_lett correlati leggi_anche mais_lid leia_também meest_gelezen gerelateerd
        lees_ook mest_läs najczęściej zobacz_(też|także) читайте похожие популярн 関連記事 人気 ランキング 相关 热门
    """),
    "appeal": Words(r"""
        share\b sharing social follow_us newsletter subscribe sign_?up cta\b promo\b advert sponsor teilen
        abonn partage compart suscr condividi iscriviti anzeige publicit was_this feedback
    """),
    "frame": Words(r"""
        sidebar side_bar rail\b footer breadcrumb toc\b table_of_contents on_this_page pagination pager cookie
        modal popup author\b byline tags\b
    """),
}


class Line(NamedTuple):
    text: str
    aside: int | None = None
    """For a line that is not of the main text, a number that it shares with the rest of its box."""
    is_stray: bool = False
    """It lies outside the part that the page marks as its main one."""
    is_marginal: bool = False
    """Its box is of the main text, but only just."""


def page_lines(page: LexborHTMLParser, excluded: Collection[int] = ()) -> list[Line]:
    """The main text, and within it the boxes that were weighed and are not of it."""
    return Body(page, excluded).lines(weights.load("main_text"))


class _Sums:
    """A number for each line, to be summed over any box at once."""

    def __init__(self, numbers: Sequence[int]) -> None:
        self.before = [0, *accumulate(numbers)]
        self.total = self.before[-1]

    def of(self, box: Box) -> int:
        return self.before[box.end] - self.before[box.start]


class Body:
    """A page without its frame, and the signs by which its boxes are weighed."""

    def __init__(self, page: LexborHTMLParser, excluded: Collection[int] = ()) -> None:
        outline, self._marked_lines = _outline(page, excluded)
        self.texts = outline.lines
        boxes = [box for box in outline.boxes if box.end > box.start]
        self._title = next((box.start for box in boxes if box.tag == "h1"), None)
        self._headings = {box.start for box in boxes if box.tag in _HEADINGS} - {self._title}
        data = {place for box in boxes if box.tag in _DATA for place in range(box.start, box.end)}
        self._data = _Sums([place in data for place in range(len(self.texts))])
        self._length = _Sums(list(map(len, self.texts)))
        self._linked = _Sums(outline.linked)
        pairs = zip(self.texts, outline.linked, strict=True)
        self._link_lines = _Sums([2 * linked > len(text) for text, linked in pairs])
        boxes = _without_wrappers(boxes)
        self._subjects = {box: self._subjects_of(box) for box in boxes}
        self._prose = _Sums(self._own_prose(outline, boxes))
        self._beside: Counter[Box | None] = Counter()
        self._alike: Counter[tuple[object, ...]] = Counter()
        for box in boxes:
            self._alike[box.parent, box.tag, box.classes] += self._prose.of(box)
            if box.end - box.start == 1:
                self._beside[box.parent] += self._prose.of(box)
        self.doubtful = [box for box in boxes if self._is_doubtful(box)]

    def lines(self, fitted: Mapping[str, float], limit: float = PLAINLY_ASIDE) -> list[Line]:
        asides: list[int | None] = [None] * len(self.texts)
        marginal: set[int] = set()
        for box in self.doubtful:
            if asides[box.start] is not None:
                continue
            score = math.inf if self._is_comments(box) else weights.score(fitted, self.signs(box))
            if score > limit:
                asides[box.start : box.end] = [box.start] * (box.end - box.start)
            elif score > limit - _MARGIN:
                marginal.update(range(box.start, box.end))
        if None not in asides:
            asides = [None] * len(self.texts)
        marked = self._marked_lines
        return [
            Line(text, asides[place], marked is not None and text not in marked, place in marginal)
            for place, text in enumerate(self.texts)
        ]

    def _own_prose(self, outline: Outline, boxes: list[Box]) -> list[int]:
        """Comments and teasers do not count, so that they cannot sway the other boxes as they come and go."""
        prose = _prose_of(outline)
        for box in filter(self._subjects.get, boxes):
            subjects = self._subjects[box]
            is_linked = 10 * self._linked.of(box) > self._length.of(box)
            is_teasers = is_linked and not subjects.isdisjoint(("named teasers", "titled teasers"))
            if (is_teasers or subjects & _OF_COMMENTS) and not self._has_title(box):
                prose[box.start : box.end] = [0] * (box.end - box.start)
        return prose

    def _is_comments(self, box: Box) -> bool:
        """They follow the text. The section "Comments" of a manual stands within it, and a forum has no other."""
        before = self._prose.before[box.start]
        return bool(self._subjects[box] & _OF_COMMENTS) and before > 5 * (self._prose.total - before)

    def _is_doubtful(self, box: Box) -> bool:
        """Sentences are text wherever they stand, and no edit of a paragraph can make it an aside."""
        if self._has_title(box):
            return False
        if _named(box.classes) or self._subjects[box] & _OF_COMMENTS:
            return True
        return box.tag not in _RUNNING_TEXT and bool(self._link_lines.of(box) or box.controls)

    def _has_title(self, box: Box) -> bool:
        return self._title is not None and box.start <= self._title < box.end

    def _subjects_of(self, box: Box) -> frozenset[str]:
        """What its names and its heading say that it is about. The heading may stand just before it."""
        subjects = _named(box.classes) | _named(box.id)
        place = box.start
        if box.end - place > 1 and place not in self._headings and place - 1 in self._headings:
            place -= 1
        may_have_a_title = box.end - place > 1 or box.tag not in _RUNNING_TEXT or place in self._headings
        if may_have_a_title and len(self.texts[place]) <= _LABEL_LENGTH:
            subjects |= _titled(self.texts[place])
        return subjects

    def signs(self, box: Box) -> dict[str, float]:
        """Each is a smooth measure, so that a small edit moves a score only a little."""
        length, lines, prose = self._length.of(box), box.end - box.start, self._prose.of(box)
        linked = self._linked.of(box) / length
        whole = self._prose.total + 100
        before, after = self._prose.before[box.start], self._prose.total - self._prose.before[box.end]
        is_rich = 1 - math.exp(-(before + after) / 1500)
        is_last = math.exp(-10 * after / whole) * before / whole
        parent = box.parent or box
        signs = {
            "any box": 1,
            f"tag {box.tag}": 1,
            "length": math.log(length) / 4,
            "lines": math.log(lines) / 2,
            "links": linked,
            "any links": min(5 * linked, 1),
            "lines of links": self._link_lines.of(box) / lines,
            "links in an aside": linked * (box.tag == "aside"),
            "controls": min(box.controls, 2) / 2,
            "tables and code": self._data.of(box) / lines,
            "prose": prose / length,
            "share of the prose": math.sqrt(prose / whole),
            "length against the prose": length / (length + whole),
            "prose before": before / whole,
            "prose after": after / whole,
            "much prose elsewhere": is_rich,
            "links, with much prose elsewhere": linked * is_rich,
            "first": math.exp(-before / 50) * after / whole,
            "last": is_last,
            "last, with links": is_last * linked,
            "last, with prose": is_last * prose / length,
            "prose before it in its parent": min((before - self._prose.before[parent.start]) / 500, 1),
            "prose after it in its parent": min((self._prose.before[parent.end] - before - prose) / 500, 1),
            "among paragraphs": math.sqrt(self._beside[box.parent] / whole),
            "like boxes of prose": math.sqrt((self._alike[box.parent, box.tag, box.classes] - prose) / whole),
            "above the title": self._title is not None and box.end <= self._title,
        }
        for subject in self._subjects[box]:
            signs[subject] = 1
            signs[f"{subject}, with links"] = min(5 * linked, 1)
            signs[f"{subject}, last"] = is_last
            signs[f"{subject}, like boxes of prose"] = signs["like boxes of prose"]
        return signs | dict.fromkeys(_name_signs(box.classes), 1)


def _outline(page: LexborHTMLParser, excluded: Collection[int]) -> tuple[Outline, set[str] | None]:
    """The part that is marked as main. If the text lies elsewhere, the whole page, with the marked part's lines."""
    marked = [node for node in page.css(f":is({MAIN}):not([hidden], :is({MAIN}) *)") if node.text().strip()]
    left_out = {node.mem_id for node in put_away(page) if node not in marked} | set(excluded)
    outline = Outline(marked or page.css("body"), left_out, without_frame=True)
    if marked and sum(map(len, outline.lines)) < 2 * _LITTLE_PROSE:
        whole = Outline(page.css("body"), left_out, without_frame=True)
        if sum(_prose_of(whole)) > 5 * _LITTLE_PROSE > 5 * sum(_prose_of(outline)):
            return whole, set(outline.lines)
    return outline, None


def _prose_of(outline: Outline) -> list[int]:
    pairs = zip(outline.lines, outline.linked, strict=True)
    return [max(len(line) - linked - _LABEL_LENGTH, 0) for line, linked in pairs]


def _without_wrappers(boxes: list[Box]) -> list[Box]:
    """Boxes that hold the same lines become one, with the names of all."""
    kept = []
    merged: dict[Box | None, Box] = {}
    for box in boxes:
        parent = box.parent = merged.get(box.parent, box.parent)
        if parent and parent.parent and (parent.start, parent.end) == (box.start, box.end):
            merged[box] = parent
            parent.classes, parent.id = f"{parent.classes} {box.classes}"[:400], parent.id or box.id
            if box.tag in _RUNNING_TEXT:
                parent.tag = box.tag
        else:
            kept.append(box)
    return kept


def _words_in(names: str) -> list[str]:
    own = " ".join(name for name in names[:400].split() if not _NAMES_ANOTHER.fullmatch(name))
    return [word.lower() for word in _NAME_WORD.findall(own)]


@lru_cache(maxsize=8192)
def _name_signs(classes: str) -> list[str]:
    return [f"class {word}" for word in _words_in(classes)]


@lru_cache(maxsize=8192)
def _named(names: str) -> frozenset[str]:
    words = " ".join(_words_in(names))
    return frozenset(f"named {subject}" for subject, known in _SUBJECTS.items() if known.within(words))


@lru_cache(maxsize=1024)
def _titled(heading: str) -> frozenset[str]:
    subjects = {f"titled {subject}" for subject, known in _SUBJECTS.items() if known.within(heading)}
    # "12 comments" and "Comments (12)", but not the section "4.2 Comments" of a manual.
    if "titled comments" in subjects and re.fullmatch(
        r"\d+ [a-zà-я]+|\d+ \w+ (on|to) .*|\D+\(\d+\)", heading
    ):
        subjects.add("counted comments")
    return frozenset(subjects)


def steady_text(last: str, lines: Sequence[Line]) -> str:
    """The main text, given the last one, so that no box comes or goes because its score crossed the limit."""
    old = last.split("\n")
    missing = Counter(old) - Counter(line.text for line in lines if line.aside is None)
    was_text: Counter[int | None] = Counter()
    for line in lines:
        was_text[line.aside] += len(line.text) if line.text in missing else -len(line.text)
    kept = [line for line in lines if line.aside is None or was_text[line.aside] > 0]
    runs = [
        (marginal, [line.text for line in run]) for marginal, run in groupby(kept, attrgetter("is_marginal"))
    ]
    # A marginal run stays out where the lines before and after it were neighbours.
    neighbours = set(pairwise(["", *old, ""]))
    texts: list[str] = []
    for place, (is_marginal, run) in enumerate(runs):
        before = texts[-1] if texts else ""
        after = runs[place + 1][1][0] if place + 1 < len(runs) else ""
        if not is_marginal or (before, after) not in neighbours or (before, run[0]) in neighbours:
            texts += run
    return "\n".join(texts)


def as_read_now(stored: str, lines: Sequence[Line]) -> str:
    """A text that an earlier version stored, without what this one would have left out. Real edits still show.

    A stored line goes if it is still on the page as an aside, or if an aside's line has taken its place.
    """
    from rapidfuzz.distance import Indel  # noqa: PLC0415 - only the night of an upgrade needs it

    old = stored.split("\n")
    marked = [place for place, line in enumerate(lines) if not line.is_stray]
    matches = Indel.opcodes(old, [lines[place].text for place in marked]).as_matching_blocks()
    pairs = [(run.a + step, marked[run.b + step]) for run in matches for step in range(run.size)]
    kept: list[str] = []
    old_start = new_start = 0
    for old_end, new_end in [*pairs, (len(old), len(lines))]:
        between = lines[new_start:new_end]
        before = lines[new_start - 1].aside if new_start else None
        after = lines[new_end].aside if new_end < len(lines) else None
        kept += [line.text for line in between if line.is_stray and line.aside is None]
        if before is None or before != after:
            new = [line for line in between if not line.is_stray]
            kept += _not_replaced(old[old_start:old_end], new, follows_aside=before is not None)
        if old_end < len(old) and after is None:
            kept.append(old[old_end])
        old_start, new_start = old_end + 1, new_end + 1
    return "\n".join(kept)


def _not_replaced(gone: list[str], new: list[Line], *, follows_aside: bool) -> list[str]:
    """Of the lines that are gone from one place, those for which no new line of an aside stands there."""
    is_main = [line.aside is None for line in new]
    spare = max(len(gone) - sum(is_main), 0)
    leading = 0
    if any(is_main):
        leading = is_main.index(True)
    elif follows_aside:
        leading = len(new)
    dropped_first = min(leading, spare)
    dropped_last = min(len(new) - sum(is_main) - leading, spare - dropped_first)
    return gone[dropped_first : len(gone) - dropped_last]
