"""Two versions of a text, compared word by word. Spacing and line breaks alone are no edit."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple, TypeGuard

from scrapewatch.model.wording import LONGEST_TEXT, clipped

CONTEXT_WORDS = 6
MAX_COMPARED_PAIRS = 400_000_000
"""Comparing takes a bit of memory for each pair of an old and a new word: at most 50 MB."""

# Chinese, Japanese and Thai put no space between words, so each of their characters counts as one.
_UNSPACED = r"\u0e00-\u0e7f\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# JSON has no spaces either; there a word ends at the comma before the next member.
WORD_PATTERN = rf"""(?:[{_UNSPACED}]|\S+?(?=[\s{_UNSPACED}]|$|(?<=,)["{{\[]))\s*"""
"""A word and the space after it. The report's pages are handed this, so it must mean the same in JavaScript."""
_WORD = re.compile(WORD_PATTERN)
_MARKS = {"same": "{}", "removed": "[-{}-]", "added": "{{+{}+}}"}


class Span(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str
    """Whole words, each with the space that follows it."""


Passage = list[Span]
"""One edit, or several that lie close together, with a few words on either side."""
_Match = tuple[int, int, int]
"""Where a shared run of words starts in the old and the new text, and its length."""


class Excerpt(NamedTuple):
    passages: list[Passage]
    left_out: int
    """How many further passages there was no room for."""


class SharedWords(NamedTuple):
    """A run of words, and the versions that have it: from `first` up to but not including `end`."""

    text: str
    first: int
    end: int


def is_long_text(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and len(value) > LONGEST_TEXT


def is_text_edit(before: object, after: object) -> bool:
    """Whether a change is better shown word by word than as two values."""
    return isinstance(before, str) and isinstance(after, str) and any(map(is_long_text, (before, after)))


def compare(before: str, after: str) -> list[Span]:
    """Both texts whole, as the words that stayed, went and came."""
    old, new = _WORD.findall(f"{before}\n"), _WORD.findall(f"{after}\n")
    matches = _aligned(old, new)
    spans, old_at, new_at = [], 0, 0
    for old_start, new_start, length in [*matches, (len(old), len(new), 0)]:
        went, came = "".join(old[old_at:old_start]), "".join(new[new_at:new_start])
        old_at, new_at = old_start + length, new_start + length
        same = "".join(new[new_start:new_at])
        spans += [Span("removed", went)] * bool(went) + [Span("added", came)] * bool(came)
        if same and spans and spans[-1].kind == "same":
            same = spans.pop().text + same
        spans += [Span("same", same)] * bool(same)
    return spans


def passages(before: str, after: str, context: int = CONTEXT_WORDS) -> list[Passage]:
    """Every edit, with `context` words around it. An ellipsis stands where words are left out."""
    spans = compare(before, after)
    found: list[Passage] = [[]]
    for place, span in enumerate(spans):
        words = _WORD.findall(span.text) if span.kind == "same" else []
        head, tail = context * (place > 0), context * (place < len(spans) - 1)
        if len(words) <= head + tail:
            found[-1].append(span)
            continue
        if head:
            found[-1].append(Span("same", f"{''.join(words[:head])}…"))
        if tail:
            found.append([Span("same", f"… {''.join(words[-tail:])}")])
    return [passage for passage in found if any(span.kind != "same" for span in passage)]


def excerpt(before: str, after: str, characters: int) -> Excerpt:
    """As many passages as fit in about that many characters. One that is too long alone is shortened."""
    found, shown = passages(before, after), list[Passage]()
    for passage in found:
        length = sum(len(span.text) for span in passage)
        if length > characters:
            if not shown:
                share = max(characters // len(passage), LONGEST_TEXT)
                spans = passage[: max(characters // share, 3)]
                rest = [Span("same", "…")] * (len(spans) < len(passage))
                shown.append([Span(kind, clipped(text, share)) for kind, text in spans] + rest)
            break
        shown.append(passage)
        characters -= length
    return Excerpt(shown, len(found) - len(shown))


def interleaved(versions: Sequence[str]) -> list[SharedWords]:
    """All versions as one text, in which a word stands once however many of them have it."""
    words: list[SharedWords] = []
    for number, version in enumerate(versions):
        new, last = _WORD.findall(f"{version}\n"), len(versions)
        places = [place for place, word in enumerate(words) if word.end == last] + [len(words)]
        matches = _aligned([words[at].text for at in places[:-1]], new)
        merged, at, new_at = list[SharedWords](), 0, 0
        for old_start, new_start, length in [*matches, (len(places) - 1, len(new), 0)]:
            merged += [word._replace(end=min(word.end, number)) for word in words[at : places[old_start]]]
            merged += [SharedWords(word, number, last) for word in new[new_at:new_start]]
            at = places[old_start + length - 1] + 1 if length else len(words)
            merged += words[places[old_start] : at]
            new_at = new_start + length
        words = merged
    runs = groupby(words, lambda word: word[1:])
    return [SharedWords("".join(word.text for word in run), *span) for span, run in runs]


def marked(passage: Sequence[Span]) -> str:
    """On one line of plain text, as in `costs [-£5-] {+£7+} a month`."""
    parts = []
    for kind, text in passage:
        parts += [_MARKS[kind].format(" ".join(text.split())), " " if text[-1].isspace() else ""]
    return "".join(parts).strip()


def added_lines(old: list[str], new: list[str]) -> list[str]:
    kept = {place for _, start, length in _matches(old, new) for place in range(start, start + length)}
    return [line for place, line in enumerate(new) if place not in kept]


def _aligned(old: list[str], new: list[str]) -> list[_Match]:
    """The runs of words that both have. Where a whole line may have come or gone, that is the edit."""
    matches = list(_matches([word.rstrip() for word in old], [word.rstrip() for word in new]))
    for place in range(1, len(matches)):
        (old_start, new_start, before), (old_next, new_next, after) = matches[place - 1 : place + 1]
        went, came = range(old_start + before, old_next), range(new_start + before, new_next)
        if bool(went) != bool(came):
            shift = _shift_to_a_line(old if went else new, went or came, before, after)
            matches[place - 1] = old_start, new_start, before + shift
            matches[place] = old_next + shift, new_next + shift, after - shift
    return [match for match in matches if match[2]]


def _shift_to_a_line(words: list[str], edit: range, most_back: int, most_ahead: int) -> int:
    """An edit can move along by a word where it starts and ends alike. 0 if no such move starts a line."""
    for shifts in (range(0, -most_back - 1, -1), range(1, most_ahead + 1)):
        for shift in shifts:
            passed = shift - (shift > 0)
            if shift and words[edit.start + passed].rstrip() != words[edit.stop + passed].rstrip():
                break
            if edit.start + shift == 0 or "\n" in words[edit.start + shift - 1]:
                return shift
    return 0


def _matches(old: list[str], new: list[str]) -> Iterator[_Match]:
    """A pair of texts that is too long to compare at once is cut in two, at words that both have."""
    from rapidfuzz.distance import Indel  # noqa: PLC0415 - slow to import, and few runs edit a text

    if len(old) * len(new) <= MAX_COMPARED_PAIRS:
        numbers: dict[str, int] = {}
        as_numbers = ([numbers.setdefault(word, len(numbers)) for word in words] for words in (old, new))
        blocks = Indel.opcodes(*as_numbers).as_matching_blocks()
        yield from ((block.a, block.b, block.size) for block in blocks if block.size)
        return
    old_cut, new_cut = _middle(old, new)
    yield from _matches(old[:old_cut], new[:new_cut])
    for old_start, new_start, length in _matches(old[old_cut:], new[new_cut:]):
        yield old_start + old_cut, new_start + new_cut, length


def _middle(old: list[str], new: list[str], length: int = 8) -> tuple[int, int]:
    """The place in each text of a phrase, near the old one's middle, that the new one has exactly once."""
    places: dict[int, int | None] = {}
    for place in range(len(new) - length):
        phrase = hash(tuple(new[place : place + length]))
        places[phrase] = None if phrase in places else place
    for cut in sorted(range(len(old) // 8 + 1, len(old) * 7 // 8), key=lambda at: abs(at - len(old) // 2)):
        if found := places.get(hash(tuple(old[cut : cut + length]))):
            return cut, found
    return len(old) // 2, len(new) // 2
