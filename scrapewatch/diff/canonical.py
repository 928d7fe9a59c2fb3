"""What differs without meaning never reaches the diff: the value keeps the spelling that it is stored with."""

from collections.abc import Container, Iterable, Mapping

from scrapewatch.model.values import Row, Value, to_json
from scrapewatch.reading.urls import differing_parameters, is_same_link, page_of, without_parameters
from scrapewatch.sources.fields import FieldSpec

_FEW = 3


class _EveryParameter:
    def __contains__(self, name: object) -> bool:
        return True


EVERY_PARAMETER = _EveryParameter()
"""For two copies of one row in one walk, whose links can differ only in how they were reached."""


def varying_parameters(pairs: Iterable[tuple[Row, Row]], fields: Mapping[str, FieldSpec]) -> set[str]:
    """The parameters that differ in the links of several items at once, while each link's page stays."""
    names = [name for name, spec in fields.items() if spec.type == "url"]
    pages: dict[str, set[str]] = {}
    for before, after in pairs if names else ():
        for name in names:
            for old, new in zip(_links(before.get(name)), _links(after.get(name)), strict=False):
                for parameter in differing_parameters(old, new) if page_of(old) == page_of(new) else ():
                    if len(seen := pages.setdefault(parameter, set())) < _FEW:
                        seen.add(_rest_of(new, parameter))
    return {parameter for parameter, seen in pages.items() if len(seen) >= _FEW}


def _links(value: Value) -> list[str]:
    return sorted(each for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))


def _rest_of(link: str, parameter: str) -> str:
    """Links that differ in nothing but this parameter need it to say which item they lead to."""
    return without_parameters(link, [parameter])


def respelled(before: Row, after: Row, fields: Mapping[str, FieldSpec], varying: Container[str] = ()) -> Row:
    """`after`, with the value of `before` wherever the two mean the same."""
    return {
        name: before[name]
        if name in before and name in fields and _means_the_same(before[name], value, fields[name], varying)
        else value
        for name, value in after.items()
    }


def _means_the_same(old: Value, new: Value, spec: FieldSpec, varying: Container[str]) -> bool:
    if old == new:
        return False
    if isinstance(old, list) and isinstance(new, list):
        olds, news = (_members(values, spec) for values in (old, new))
        return len(olds) == len(news) and all(
            one == other or _means_the_same(one, other, spec, varying)
            for one, other in zip(olds, news, strict=True)
        )
    if isinstance(old, dict) and isinstance(new, dict):
        return respelled(old, new, spec.fields, varying) == old
    return (
        spec.type == "url"
        and isinstance(old, str)
        and isinstance(new, str)
        and is_same_link(old, new, varying)
    )


def _members(values: list[Value], spec: FieldSpec) -> list[Value]:
    if spec.ordered:
        return values
    by_text = {to_json(value): value for value in values}
    return [by_text[text] for text in sorted(by_text)]
