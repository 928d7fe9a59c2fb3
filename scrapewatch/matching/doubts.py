"""Why two offers with a code or a name in common may still be two products. Each check returns its reason."""

from collections.abc import Set

from rapidfuzz.distance import OSA

from scrapewatch.matching.attributes import largest_pack
from scrapewatch.matching.codes import twins
from scrapewatch.matching.features import Features, common_spellings
from scrapewatch.matching.vocabulary import ACCESSORIES, ADD_ONS, EDITIONS, SECOND_HAND

_RELATED_NAME = 0.3
_TWIN_NAME = 0.5
_LONG_CODE = 6
_LONG_NAME = 5
# More than this in a box is what one article holds, as with labels or capsules.
_LARGEST_MULTIPACK = 12
_LARGEST_CASE = 24
_STEM = 5
_PACK_OF_SEVERAL = "only one is a pack of several"
_EDITIONS = frozenset(EDITIONS.values())
_BUNDLES = frozenset({"bundle"})
TELLING_WORDS = _EDITIONS | ACCESSORIES | ADD_ONS | SECOND_HAND


def doubt_of_condition(one: Features, other: Features) -> str | None:
    if one.words.isdisjoint(SECOND_HAND) != other.words.isdisjoint(SECOND_HAND):
        return "only one is second-hand"
    return None


def are_unrelated(one: Features, other: Features) -> bool:
    """Whether the names share no word, stem, code or measure. A single word each says too little to tell."""
    ours, theirs = ({*side.codes, *filter(_is_telling, side.words)} for side in (one, other))
    if not (ours and theirs) or len(ours) == len(theirs) == 1 or not ours.isdisjoint(theirs):
        return False
    return not _same_brand(one, other) and not any(
        len(word) >= _STEM and word[:_STEM] in text.replace(" ", "")
        for words, text in ((ours, other.text), (theirs, one.text))
        for word in words
        if "=" not in word
    )


def _is_telling(word: str) -> bool:
    return len(word) > 1 and not word.startswith(("colour=", "size="))


def doubt_of_multipack(one: Features, other: Features) -> str | None:
    """Shops list six cans of 330 ml under the GTIN of one."""
    fewer, more = sorted(largest_pack(side.attributes) for side in (one, other))
    is_measured = any(kind in one.attributes and kind in other.attributes for kind in ("volume", "weight"))
    return _PACK_OF_SEVERAL if is_measured and fewer == 1 < more <= _LARGEST_CASE else None


def doubt_of_code(one: Features, other: Features, code: str, score: float) -> str | None:
    same_brand = _same_brand(one, other)
    if one.brand and other.brand and not same_brand:
        return "the brands differ"
    is_model = one.model == other.model == code
    fewer, more = sorted(largest_pack(side.attributes) for side in (one, other))
    if fewer == 1 < more and (more <= _LARGEST_MULTIPACK or not is_model):
        return _PACK_OF_SEVERAL
    # Beside a model of its own, a code may name a range, or what the product goes with.
    fits = [code in model or bool(twins([code], [model])) for model in (one.model, other.model) if model]
    ours, theirs = _own_codes(one, other), _own_codes(other, one)
    if (fits and not any(fits) and (ours or theirs) and score < 1) or (not is_model and twins(ours, theirs)):
        return "their other codes differ"
    is_telling = len(code) >= _LONG_CODE and all(fits)
    if score < _RELATED_NAME and not (is_telling or (same_brand and any(fits))):
        return "the names have little in common"
    marks = _BUNDLES if is_model else _marks(one, other, code) if is_telling else TELLING_WORDS
    marked = _one_sided(one, other, {word for word in marks if word not in code})
    return marked or (_one_word_apart(one, other, code) if score >= _TWIN_NAME else None)


def _marks(one: Features, other: Features, code: str) -> Set[str]:
    """Beside a long code, words such as "mini" and "case" count only right after it or at the name's end."""
    return ADD_ONS | {
        word
        for side in (one, other)
        for word in side.words & (_EDITIONS | ACCESSORIES)
        if side.says(code + word)
        or (side.text.endswith(word) and not (_own_words(one, other) and _own_words(other, one)))
    }


def doubt_of_names(one: Features, other: Features) -> str | None:
    if one.codes and other.codes and not _may_be_own_numbers(one, other):
        return "the model codes differ"
    if one.brand and other.brand and not _same_brand(one, other):
        return "the brands differ"
    if (one.name_is_generic or other.name_is_generic) and not _same_brand(one, other):
        return "only one gives its brand, and other brands use that name"
    ours, theirs = _own_words(one, other), _own_words(other, one)
    if ours and theirs:
        return _contrast(ours, theirs)
    if ours or theirs:
        return f"only one says “{(ours or theirs)[0]}”"
    if unstated := one.attributes.keys() ^ other.attributes.keys():
        return f"only one states its {min(unstated)}"
    return "a single word names too little" if min(len(one.words), len(other.words)) < 2 else None


def _may_be_own_numbers(one: Features, other: Features) -> bool:
    """Under one long name, a plain number beside a maker's code is likely the shop's own."""
    codes = one.codes + other.codes
    is_mixed = len(codes) == 2 and codes[0].isdigit() != codes[1].isdigit()
    return is_mixed and len(one.words & other.words) >= _LONG_NAME and not twins(one.codes, other.codes)


def _one_word_apart(one: Features, other: Features, code: str) -> str | None:
    """Variants that no vocabulary lists differ in a number, in the last word, or in the word before the code."""
    ours, theirs = _own_words(one, other), _own_words(other, one)
    if not (0 < len(ours) == len(theirs) <= 2) or ours[0] in theirs[0] or theirs[0] in ours[0]:
        return None

    def is_variant(side: Features, words: list[str]) -> bool:
        word = words[0]
        is_placed = side.text.removesuffix(side.model).rstrip().endswith(word) or (
            len(word) < 4 and side.says(word + code)
        )
        return word[0].isdigit() or (len(words) == 1 and is_placed)

    return _contrast(ours, theirs) if is_variant(one, ours) and is_variant(other, theirs) else None


def _contrast(ours: list[str], theirs: list[str]) -> str:
    return f"one says “{ours[0]}” and the other “{theirs[0]}”"


def _one_sided(one: Features, other: Features, words: Set[str]) -> str | None:
    found = (one.words ^ other.words) & words
    return f"only one says “{min(found)}”" if found else None


def _same_brand(one: Features, other: Features) -> bool:
    shorter, longer = sorted((one.brand, other.brand), key=len)
    if len(shorter) > 3 and (
        longer.startswith(shorter) or OSA.distance(shorter, longer) <= len(shorter) // 8
    ):
        return True
    return any(
        ours.brand and (theirs.says(ours.brand) or ours.brand == theirs.initials)
        for ours, theirs in ((one, other), (other, one))
    )


def _own_codes(ours: Features, theirs: Features) -> list[str]:
    return [code for code in ours.codes if not common_spellings([code], ours, theirs)]


def _own_words(ours: Features, theirs: Features) -> list[str]:
    """Without attributes, which are compared apart, and the brand, which a shop may leave out."""
    spelt = theirs.text.replace(" ", "")
    return sorted(
        word
        for word in ours.words - theirs.words
        if "=" not in word
        and not (len(word) > 3 and word in spelt)
        and not (len(word) > 1 and word in ours.brand)
    )
