import itertools
import json
import lzma
import random

import pytest

from scrapewatch.matching import Description, Likeness, compare, match_catalogues

GTIN, OTHER_GTIN = "4006381333931", "5012345678900"


def likeness(one, other):
    one, other = (Description(side) if isinstance(side, str) else side for side in (one, other))
    verdict = compare(one, other)
    assert compare(other, one).likeness is verdict.likeness
    return verdict.likeness


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Fernwick Alder Kettle KT-170 1.7 l", "Alder kettle, 1.7L (Fernwick KT170)"),
        ("Fernwick Kettle KT 170", "Fernwick KT170 Kettle"),
        ("Fernwick Black Kettle - KT170BK", "Fernwick KT-170 Kettle"),
        ("Fernwick Soft Case - LCSCSJ", "Fernwick LCS-CSJ Camera Case"),
        ("Crème Brûlée Tea 0,5 kg", "CREME BRULEE tea 500g"),
        ("Nimbus Phone 1 TB", "Nimbus Phone 1024GB"),
        ("Nimbus Cable NC200 5 ft", "Nimbus Cable NC200 1.5 m"),
        ('Nimbus NV3200 31.5" Monitor', "Nimbus NV3200 32-inch Monitor"),
        ("Brook Cola 6 x 330 ml", "Brook Cola 330ml (pack of 6)"),
        ("Nimbus Grey Mouse", "Nimbus mouse, gray"),
        (Description("Kettle", gtin="036000291452"), Description("Wasserkocher", gtin="0036000291452")),
        (Description("Alder kettle", "Fernwick", "KT-170"), Description("Fernwick KT170 jug kettle")),
        (Description("Black Ink", "Nimbus Printing", "C8767WN"), Description("Ink", "NP", "C8767WN#140")),
        (Description("Labels", "Nimbus", "5163"), Description("Labels, box of 1000", "Nimbus", "5163")),
        (Description(None, "Fernwick", "KT-170"), Description(None, "FERNWICK", "kt 170")),
    ],
)
def test_one_product_in_two_spellings_is_the_same(one, other):
    assert likeness(one, other) is Likeness.SAME


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ("Phone 128 GB", "Phone 256GB", "capacity: 128 gb is not 256 gb"),
        ("Phone 8GB/128GB", "Phone 8GB/256GB", "capacity: 128 gb is not 256 gb"),
        ("Phone 8/128GB", "Phone 12/128GB", "capacity: 8 gb is not 12 gb"),
        ("Kettle 1.7 l", "Kettle 1,5L", "volume: 1.7 l is not 1,5 l"),
        ("Kettle, black", "Kettle, weiß", "colour: black is not white"),
        ("Cola 6 x 330 ml", "Cola 12x330ml", "pack count: 6 is not 12"),
        ("Batteries 4-pack", "Batteries, pack of 8", "pack count: 4 is not 8"),
        ("Shirt, size M", "Shirt XL", "size: M is not XL"),
        ("Boot size 9", "Boot size 9.5", "size: 9 is not 9.5"),
        ('TV 55"', "TV 65 inch", "length: 55 inch is not 65 inch"),
        ("Rug 120 x 170 cm", "Rug 120x180cm", "length: 170 cm is not 180 cm"),
    ],
)
@pytest.mark.parametrize("codes", [{}, {"brand": "Nimbus", "model": "N-100"}, {"gtin": GTIN}])
def test_attributes_that_disagree_forbid_a_match(one, other, reason, codes):
    verdict = compare(Description(one, **codes), Description(other, **codes))
    assert (verdict.likeness, verdict.reason) == (Likeness.DIFFERENT, reason)


def test_other_gtins_forbid_a_match():
    kettles = [Description("Alder Kettle", gtin=gtin) for gtin in (GTIN, OTHER_GTIN)]
    assert likeness(*kettles) is Likeness.DIFFERENT


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("Fernwick Birch Toaster", "The Salt Road, a novel", Likeness.LIKELY),
        ("Toaster, black", "Garden hose with reel, black", Likeness.LIKELY),
        ("Brook Cola 6 x 330 ml", "Brook Cola 330 ml", Likeness.LIKELY),
        ("Fernwick Alder Kettle", "Wasserkocher von Fernwick", Likeness.SAME),
        ("Electric kettle 1.7 l", "Bouilloire sans fil 1,7 L", Likeness.SAME),
        ("Milk chocolate bar", "Tablette de chocolat", Likeness.SAME),
        ("Tooth brush heads", "Toothbrush refills", Likeness.SAME),
        ("AA batteries, 4 pack", "AA batteries", Likeness.SAME),
        ("Alder Kettle", None, Likeness.SAME),
    ],
)
def test_one_gtin_is_sure_unless_the_names_speak_against_it(one, other, expected):
    assert likeness(Description(one, gtin=GTIN), Description(other, gtin=GTIN)) is expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Nimbus Phone 15", "Nimbus Phone 15 Pro"),
        ("Nimbus Phone 14", "Nimbus Phone 15"),
        ("Nimbus Phone S24", "Nimbus Phone S24+"),
        ("Nimbus Phone 15", "Nimbus Phone 15 Case"),
        ("Nimbus Printer MP240", "Nimbus Ink for MP240"),
        ("Nimbus Printer HL2350D", "Nimbus Printer HL2350DW"),
        ("Nimbus Printer HL2350", "Nimbus Printer HL2350 (Refurbished)"),
        ("Nimbus Toner TN2420", "Nimbus Toner TN2420 2-pack"),
        ("Nimbus Kettle KT170", "Fernwick Kettle KT170"),
        ("Nimbus 1080p Monitor", "Nimbus 1080p Webcam"),
        ("Brook Farm Organic Greek Style Strawberry Yogurt", "Brook Farm Organic Greek Style Cherry Yogurt"),
        (Description("Kettle", "Generic", "N/A"), Description("Toaster", "Generic", "N/A")),
        (Description("Alder Kettle", "Fernwick", "KT170"), Description("Alder Kettle", "Fernwick", "KT180")),
        (Description(None), Description("")),
        ("Nimbus 1450LMT Navigator", "Nimbus 1450LMT Navigator Screen Protector"),
        ("Nimbus Camera SX130IS", "Nimbus SX130IS Digital Camera Bundle"),
        ("Nimbus Drill GSB 18V-55", "Nimbus Drill GSR 18V-55"),
        ("Fernwick Boot BT-100 / 42", "Fernwick Boot BT-100 / 43"),
        ("Fernwick Kettle KT-170 Sage", "Fernwick Kettle KT-170 Midnight"),
        ("Fernwick Kettle KT170BK", "Fernwick Kettle KT170WH"),
        ("Fernwick Kettle KT-170", "Fernwick Kettle KT-170-X"),
        ("Brook Classic Tomato Ketchup 460g", "Brook Classic Organic Tomato Ketchup 460g"),
        ("Nimbus Racing Game (PS5)", "Nimbus Fishing Game (PS5)"),
        (Description("GTX460 Graphics Card", "Nimbus", "ZT-40604"), "Nimbus GTX460 Video Card"),
    ],
)
def test_near_twins_are_never_sure(one, other):
    assert likeness(one, other) is not Likeness.SAME


def catalogues(**shops):
    return {(shop, name): Description(name) for shop, names in shops.items() for name in names}


def matched(matching):
    return [[name for _, name in match.items] for match in matching.matches]


def test_each_variant_finds_its_own():
    names = ["Nimbus Phone 128 GB", "Nimbus Phone 256 GB"]
    found = match_catalogues(catalogues(a=names, b=[name.upper() for name in names]))
    assert matched(found) == [[name, name.upper()] for name in names]
    assert found.suggestions == []


EITHER_COLOUR = catalogues(a=["Fernwick KT170"], b=["Fernwick KT170 red", "Fernwick KT170 blue"])
RED = ("a", "Fernwick KT170"), ("b", "Fernwick KT170 red")


def test_an_item_that_fits_two_is_only_suggested():
    found = match_catalogues(EITHER_COLOUR)
    assert (found.matches, len(found.suggestions)) == ([], 2)


@pytest.mark.parametrize("given", ["confirmed", "earlier"])
def test_a_confirmed_or_earlier_pair_settles_a_tie(given):
    found = match_catalogues(EITHER_COLOUR, **{given: [RED]})
    assert ([match.items for match in found.matches], found.suggestions) == ([list(RED)], [])


def test_an_earlier_pair_ends_when_its_items_come_to_disagree():
    items = {("a", "1"): Description("Nimbus Phone 128 GB"), ("b", "1"): Description("Nimbus Phone 256 GB")}
    assert match_catalogues(items, earlier=[tuple(items)]).matches == []


def test_a_forbidden_pair_is_not_joined_through_a_third_shop():
    items = catalogues(a=["Fernwick KT170"], b=["Fernwick KT170"], c=["Fernwick KT170"])
    link = ("a", "Fernwick KT170"), ("b", "Fernwick KT170")
    found = match_catalogues(items, forbidden=[link], earlier=[link])
    assert [len(set(link) & set(match.items)) for match in found.matches] == [1]
    assert found.suggestions == []


def test_an_earlier_match_of_unrelated_goods_under_one_gtin_ends():
    items = {
        ("a", "1"): Description("Birch Toaster", gtin=GTIN),
        ("b", "1"): Description("A novel", gtin=GTIN),
    }
    found = match_catalogues(items, earlier=[tuple(items)])
    assert (found.matches, len(found.suggestions)) == ([], 1)


def test_gtins_hold_between_shops_that_write_two_languages():
    names = {"garden hose": "Schlauch", "steel pan": "Pfanne", "desk lamp": "Leuchte", "tea cup": "Tasse"}
    items = {
        (shop, name): Description(name, gtin=f"400638133393{number}")
        for number, both in enumerate([*names.items(), ("bread knife", "Messer")])
        for shop, name in zip("ab", both, strict=True)
    }
    assert len(match_catalogues(items).matches) == 5


@pytest.mark.parametrize("earlier", [[], [(("a", "Enamel Jug"), ("c", "Enamel Jug"))]])
def test_forbidding_a_pair_leaves_my_other_matches(earlier):
    items = catalogues(a=["Enamel Jug"], b=["Enamel Jug"], c=["Enamel Jug"], mine=["Jug, Enamel"])
    forbidden = [(("mine", "Jug, Enamel"), ("c", "Enamel Jug"))]
    (match,) = match_catalogues(items, forbidden=forbidden, earlier=earlier, mine="mine").matches
    assert [shop for shop, _ in match.items] == ["a", "b", "mine"]


def test_confirming_a_pair_of_two_sizes_leaves_my_other_matches():
    large, small = "Paper Filters 100 pack", "Paper Filters 40 pack"
    items = catalogues(a=[large, small], c=[small], mine=[large])
    (match,) = match_catalogues(items, confirmed=[(("mine", large), ("c", small))], mine="mine").matches
    assert match.items == [("a", large), ("c", small), ("mine", large)]


@pytest.mark.parametrize("third", ["Nimbus Printer HL2350DW", "Nimbus Printer HL2350DN"])
def test_a_suggestion_is_not_repeated_for_each_pair_of_shops(third):
    items = catalogues(a=["Nimbus Printer HL2350DW"], b=[third], mine=["Nimbus Printer HL2350D"])
    found = match_catalogues(items, mine="mine")
    assert len(found.suggestions) == 2 - len(found.matches)
    assert all("mine" in (pair.one[0], pair.other[0]) for pair in found.suggestions)


def test_a_vague_offer_does_not_join_two_that_disagree():
    found = match_catalogues(
        catalogues(a=["Nimbus NP100 128 GB"], b=["Nimbus NP100"], c=["Nimbus NP100 256 GB"])
    )
    assert [len(match.items) for match in found.matches] == [2]


def test_the_right_variant_is_found_among_dozens_under_one_code():
    colours, sizes = ("black", "white", "red", "blue", "green", "pink"), ("XS", "small", "large", "XL", "XXL")
    variants = list(itertools.product(range(100, 130), colours, sizes))
    ours = [f"Brook Tee TS-{number} {colour} {size}" for number, colour, size in variants]
    theirs = [f"Brook {size} shirt TS{number}, cotton, {colour}" for number, colour, size in variants]
    assert sorted(matched(match_catalogues(catalogues(a=ours, b=theirs)))) == sorted(
        map(list, zip(ours, theirs, strict=True))
    )


def test_a_name_that_several_brands_use_needs_its_brand():
    ours, theirs = Description("Travel Hard Drive 2 TB", "Tessel"), Description("Travel Hard Drive 2TB")
    items = {("a", "1"): ours, ("b", "1"): theirs}
    assert len(match_catalogues(items).matches) == 1
    found = match_catalogues(items | {("b", "2"): Description("Travel Hard Drive 1 TB", "Norvik")})
    assert not found.matches
    assert "other brands use that name" in found.suggestions[0].reason


def filler(count):
    return [f"Nimbus Lamp LA{1000 + number}" for number in range(count)]


@pytest.mark.parametrize(
    ("others", "is_matched"),
    [(filler(200), True), (filler(5), False), ([*filler(200), "Brook KT170Y"], False)],
)
def test_a_trailing_letter_is_passed_over_only_if_large_catalogues_have_no_sibling(others, is_matched):
    pair = ["Brook Kettle KT170", "Brook Kettle KT170X"]
    found = match_catalogues(catalogues(a=[pair[0], *others], b=[pair[1], *others]))
    assert (pair in matched(found)) is is_matched


def test_what_one_shop_adds_to_all_its_names_is_passed_over():
    names = [
        f"Brook {flavour} {kind}"
        for flavour in ("Plum", "Fig", "Pear", "Lime")
        for kind in ("Jam", "Tea", "Pie")
    ]
    found = match_catalogues(catalogues(a=names, b=[f"{name} | Free Delivery" for name in names]))
    assert [theirs.partition(" |")[0] == ours for ours, theirs in matched(found)] == [True] * len(names)


@pytest.mark.corpus
def test_two_real_catalogues(corpus):
    data = json.loads(lzma.decompress((corpus / "two-catalogues.json.xz").read_bytes()))
    items = {
        (shop, each["id"]): Description(each["name"]) for shop in ("first", "second") for each in data[shop]
    }
    claimed = matched(match_catalogues(items))
    right = sum(pair in data["pairs"] for pair in claimed)
    assert right >= 0.98 * len(claimed)
    assert right >= 0.80 * len(data["pairs"])


def test_the_order_of_items_does_not_matter():
    names = [
        f"Nimbus Phone NP{number} {colour}" for number in range(100, 120) for colour in ("red", "blue", "")
    ]
    items = list(catalogues(a=names[::2], b=names[::3], c=names).items())
    expected = match_catalogues(dict(items))
    random.Random(1).shuffle(items)
    assert expected.matches
    assert match_catalogues(dict(items)) == expected
