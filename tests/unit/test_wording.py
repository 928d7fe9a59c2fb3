import pytest

from scrapewatch.model.wording import clipped, counted, listed, shared_start


def test_a_count_agrees_with_its_noun():
    assert [counted(count, "row") for count in (0, 1, 1200)] == ["0 rows", "1 row", "1,200 rows"]


def test_a_list_reads_as_a_sentence():
    assert [listed(list(letters)) for letters in ("", "a", "ab", "abc")] == ["", "a", "a and b", "a, b and c"]


def test_a_clipped_text_is_no_longer_than_asked():
    assert [clipped(text, 3) for text in ("abc", "abcd")] == ["abc", "ab…"]


@pytest.mark.parametrize(
    ("texts", "start"), [(["ref-1", "ref-2"], "ref-"), (["abc", "ab"], "ab"), (["a", ""], "")]
)
def test_the_start_that_texts_share(texts, start):
    assert shared_start(texts) == start
