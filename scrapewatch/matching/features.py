"""What a shop says of a product, and the parts of it that can be compared."""

import re
import sys
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from scrapewatch.matching.attributes import Attribute, Attributes, read_attributes
from scrapewatch.matching.codes import adds_letters_in_front, colour_of, is_code, may_be_code, spellings
from scrapewatch.matching.vocabulary import COLOURS, EDITIONS, FILLERS, PLACEHOLDERS, SIZES

_LONGEST_TEXT = 300
_NO_WORDS = FILLERS | COLOURS.keys() | SIZES.keys()
_WORD = re.compile(r"[^\W_]+(?:[-/.][^\W_]+)*")
# A market follows a code after a slash, or as a long number: KT170/UK, KT170-0403. KT170-X may be another model.
_TERM = re.compile(r"[^\W_]+(?:(?!(?<=\w{5})-\d{3,4}\b|/[a-z]+\b)[-./][^\W_]+)*")
_PART = re.compile(r"\d+(?:\.\d(?!\d))?|[^\W\d_]+")
_SEPARATORS = re.compile(r"[\W_]+")
_ACCENTS = re.compile(r"[\u0300-\u036f]")
_SPELLINGS = str.maketrans("”“″’‘′×–—‑øł", "\"\"\"'''x---ol", "™®©")
# "Ink for PIXMA MP240" names a printer's code, not the ink's.
_WHAT_IT_FITS = re.compile(r"\b(?:for|fits|fur|pour|compatible with|replaces)\b.*?(?= - |\(|$)")
# Shops end a name with its code, in capitals: "Alder Kettle - KT170", "Alder Kettle (KTALD)".
_CLOSING_CODE = re.compile(r"[a-z].*(?: - | \(|, )([A-Z0-9][A-Z0-9/.-]+)\)?$")


ItemId = tuple[str, str]
"""A shop, and the item's key there."""


class Description(NamedTuple):
    """What one shop says of one product. Anything may be missing."""

    name: str | None
    brand: str | None = None
    model: str | None = None
    gtin: str | None = None


@dataclass(frozen=True, slots=True)
class Features:
    """A description in the form that is compared: no capitals, no accents, no separators within a word."""

    gtin: str | None
    brand: str
    """The stated brand, or else the name's first word."""
    brand_is_stated: bool
    initials: str
    """Of a stated brand of several words."""
    model: str
    """The code that the shop sets apart, in a field or at the end of the name."""
    model_is_stated: bool
    codes: tuple[str, ...]
    """The model, and the other model codes in the name."""
    text: str
    """The brand, the name and the model, without what the product is said to fit."""
    words: frozenset[str]
    """All that the name says beside its codes, with each attribute as one word."""
    attributes: Attributes
    name_is_generic: bool = False
    """Whether other brands give a product the same name."""

    def says(self, phrase: str) -> bool:
        """Whether some neighbouring words of the text spell the phrase."""
        if phrase not in self.text.replace(" ", ""):
            return False
        words = self.text.split()
        starts = (start for start, word in enumerate(words) if phrase.startswith(word))
        return any(
            phrase == "".join(words[start : start + count]) for start in starts for count in range(1, 5)
        )


def features_of(description: Description) -> Features:
    name, brand, model = (folded(text) for text in description[:3])
    brand, model = ("" if _squeezed(text) in PLACEHOLDERS else text for text in (brand, model))
    attributes, rest = read_attributes(name)
    stated = _model(model, description.name or "", rest)
    named = map(_squeezed, _WORD.findall(_WHAT_IT_FITS.sub(" ", rest)))
    codes = tuple(dict.fromkeys(filter(None, [stated, *filter(is_code, named)])))
    if "colour" not in attributes and (colour := next(filter(None, map(colour_of, codes)), None)):
        attributes = {**attributes, "colour": (Attribute(colour, shown=colour),)}
    prose = " ".join(word for word in _WORD.findall(f"{brand} {rest}") if _squeezed(word) not in codes)
    words = {_stem(part) for part in _PART.findall(prose) if part not in _NO_WORDS}
    words.update(f"{kind}={value.value}" for kind, values in attributes.items() for value in values)
    first_word = next((_squeezed(word) for word in _WORD.findall(name) if word not in FILLERS), "")
    return Features(
        gtin=gtin14(description.gtin),
        brand=_squeezed(brand) or (first_word if first_word.isalpha() else ""),
        brand_is_stated=bool(brand),
        initials="".join(word[0] for word in brand.replace("-", " ").split())
        if re.search("[ -]", brand)
        else "",
        model=stated,
        model_is_stated=bool(model),
        codes=codes,
        text=" ".join(map(_squeezed, _TERM.findall(f"{brand} {_WHAT_IT_FITS.sub(' ', name)} {model}"))),
        words=frozenset(map(sys.intern, words)),
        attributes=attributes,
    )


def common_spellings(codes: Iterable[str], ours: Features, theirs: Features) -> list[str]:
    """Those spellings of our codes that the other offer gives too."""
    colours = {str(colour.value) for side in (ours, theirs) for colour in side.attributes.get("colour", ())}
    others = [spelling for code in theirs.codes for spelling in spellings(code, colours)]
    return [
        spelling
        for code in codes
        for spelling in spellings(code, colours)
        if spelling in others
        or theirs.says(spelling)
        or any(adds_letters_in_front(other, spelling) for other in others)
    ]


def gtin14(gtin: str | None) -> str | None:
    """Padded to 14 digits, so that a UPC equals its EAN. Anything that is no GTIN gives None."""
    digits = re.sub(r"[\s-]", "", gtin or "")
    return digits.zfill(14) if re.fullmatch(r"[0-9]{8}|[0-9]{11,14}", digits) and int(digits) else None


def _model(stated: str, name: str, rest: str) -> str:
    closing = _CLOSING_CODE.search(name[:_LONGEST_TEXT].strip())
    written = stated, closing[1].casefold() if closing and closing[1].casefold() in rest else ""
    return next((code for code in map(_squeezed, written) if may_be_code(code)), "")


def folded(text: str | None) -> str:
    plain = (text or "")[:_LONGEST_TEXT].casefold()
    if not plain.isascii():
        plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", plain.translate(_SPELLINGS)))
    # "S24+" is not "S24".
    return re.sub(r"(?<=\w)\+(?!\w)", " plus", re.sub(r"(?<=[a-z])'s\b", "s", plain))


def _squeezed(text: str) -> str:
    return _SEPARATORS.sub("", text)


def _stem(word: str) -> str:
    if word in EDITIONS:
        return EDITIONS[word]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
