import pytest

from scrapewatch.crawl.credentials import Credentials
from scrapewatch.model.errors import InfraError


def knowing(secret):
    credentials = Credentials({"SECRET": secret})
    credentials.fill("${SECRET}")
    return credentials


@pytest.mark.parametrize(
    "spelling", ['a "b"&c', "a%20%22b%22%26c", "a+%22b%22%26c", "a &quot;b&quot;&amp;c", r"a \"b\"&c"]
)
def test_a_secret_is_masked_however_a_page_spells_it(spelling):
    assert knowing('a "b"&c').mask(f"x{spelling}x") == "x***x"


def test_a_plain_word_is_masked_only_where_it_stands_alone():
    assert knowing("member").mask("Remember, member") == "Remember, ***"


def test_a_token_that_is_renewed_with_every_page_pushes_no_other_secret_out():
    credentials = knowing("hunter22")
    for page in range(100):
        credentials.learn_from_url(f"https://shop.example/?csrf=token-{page:03}")
    assert credentials.mask("hunter22 token-000 token-099") == "*** token-000 ***"


def test_a_pasted_line_break_is_not_part_of_a_secret():
    assert Credentials({"KEY": "abc\n"}).fill_headers({"x-key": "${KEY}"}) == {"x-key": "abc"}


def test_a_header_that_cannot_be_sent_names_its_variable():
    with pytest.raises(InfraError, match=r"`x-key`.*check \$\{KEY\}"):
        Credentials({"KEY": "schlüssel"}).fill_headers({"x-key": "${KEY}"})
