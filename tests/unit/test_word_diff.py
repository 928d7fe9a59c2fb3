import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scrapewatch.diff import words
from scrapewatch.diff.words import added_lines, compare, excerpt, interleaved, marked, passages

FILLER = [f"w{number}" for number in range(300)]


def edits(before, after, context=2):
    return [marked(passage) for passage in passages(before, after, context)]


def test_every_edit_is_shown_with_its_context():
    before = "The fee is £5 a month. One two three four five six. You may cancel at any time you like."
    after = "The fee is £7 a month. One two three four five six. You may not cancel at any time you like."
    assert edits(before, after) == ["… fee is [-£5-] {+£7+} a month. …", "… You may {+not+} cancel at …"]


def test_edits_that_lie_close_share_a_passage():
    assert edits("a b c d e", "x b c d") == ["[-a-] {+x+} b c d [-e-]"]


@pytest.mark.parametrize("number", range(4))
def test_a_line_that_came_or_went_is_shown_whole(number):
    lines = [f"Clause {each} holds here." for each in range(4)]
    whole, less = "\n".join(lines), "\n".join(lines[:number] + lines[number + 1 :])
    assert edits(whole, less, context=0) == [f"[-{lines[number]}-]"]
    assert added_lines(less.splitlines(), lines) == [lines[number]]


def test_json_is_compared_by_member():
    before = '[{"id":1,"price":"1,299"},{"id":2,"price":"5"}]'
    assert edits(before, before.replace("299", "199"), context=0) == [
        '[-"price":"1,299"},-]{+"price":"1,199"},+}'
    ]


def test_wrapping_is_no_edit():
    assert edits("one two\nthree", "one\n two   three\n") == []


def test_a_script_without_spaces_is_compared_by_character():
    assert edits("料金は毎月五百円です", "料金は毎月七百円です") == ["… 毎月[-五-]{+七+}百円…"]


def test_a_text_too_long_to_compare_at_once_gives_the_same_edits(monkeypatch):
    before, after = " ".join(FILLER), " ".join(["new"] * 90 + FILLER[:200] + FILLER[203:])
    whole = compare(before, after)
    monkeypatch.setattr(words, "MAX_COMPARED_PAIRS", 4000)
    assert compare(before, after) == whole


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab \n", max_size=40), st.text("ab \n", max_size=40))
def test_both_texts_can_be_read_back_from_the_spans(before, after):
    spans = compare(before, after)
    assert " ".join(text for kind, text in spans if kind != "added").split() == before.split()
    assert " ".join(text for kind, text in spans if kind != "removed").split() == after.split()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.lists(st.text("ab \n", max_size=30), max_size=5))
def test_every_version_can_be_read_back_from_the_interleaved_text(versions):
    woven = interleaved(versions)
    for number, version in enumerate(versions):
        assert "".join(text for text, first, end in woven if first <= number < end).split() == version.split()


def test_an_excerpt_counts_the_edits_that_it_has_no_room_for():
    after = [word if place % 30 else "edited" for place, word in enumerate(FILLER)]
    shown, left_out = excerpt(" ".join(FILLER), " ".join(after), 200)
    assert (len(shown), left_out) == (3, 7)


def test_an_excerpt_of_a_rewritten_text_is_shortened():
    (passage,), _ = excerpt("old " * 5000, "new " * 5000, 400)
    assert [(kind, len(text)) for kind, text in passage] == [("removed", 200), ("added", 200)]
