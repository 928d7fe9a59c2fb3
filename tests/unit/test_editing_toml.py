import tomllib
from decimal import Decimal

import pytest

from scrapewatch.assist.source_text import edited

FILE = """# The rival
url  = "http://shop.example/"  # their front page
rows = "li"

# What is read
[fields]
name  = ".name"  # with the brand
price = { select = ".price", type = "price" }

# For the buyer
[[alerts]]
when = "down"
by   = 3

# For me
[[alerts]]
when = "broken"
"""


@pytest.mark.parametrize(
    ("setting", "value", "old", "new"),
    [
        (("key",), ["name"], 'rows = "li"\n', 'rows = "li"\nkey  = ["name"]\n'),
        (("keep",), False, 'rows = "li"\n', 'rows = "li"\nkeep = false\n'),
        (("steps", 0), {"click": "a"}, 'rows = "li"\n', 'rows = "li"\nsteps = [{ click = "a" }]\n'),
        (("fields", "sku"), {"select": "@id"}, '"price" }\n', '"price" }\nsku   = "@id"\n'),
        (("fields", "name", "type"), "int", '".name"', '{ select = ".name", type = "int" }'),
        (("alerts", 0, "by"), Decimal("1.50"), "= 3", "= 1.50"),
        (("alerts", 0, "cooldown"), "1d", "= 3\n", '= 3\ncooldown = "1d"\n'),
        (("alerts", 0), None, '[[alerts]]\nwhen = "down"\nby   = 3\n', ""),
        (("alerts", 2), {"when": "up"}, '"broken"\n', '"broken"\n\n[[alerts]]\nwhen = "up"\n'),
        (("pages",), {"next": "a"}, '"broken"\n', '"broken"\n\n[pages]\nnext = "a"\n'),
        (("pages", "next"), None, "", ""),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_edit_touches_nothing_else(setting, value, old, new, line_end):
    wanted = FILE.replace(old, new).replace("\n", line_end)
    assert edited(FILE.replace("\n", line_end), {setting: value}) == wanted


def test_an_empty_file_gains_keys_above_its_tables():
    text = edited("", {("channels", "my phone"): {"apprise": "${PHONE}"}, ("title",): "Kitchen"})
    assert text == 'title = "Kitchen"\n\n[channels."my phone"]\napprise = "${PHONE}"\n'


@pytest.mark.parametrize(
    "text",
    [
        'alerts = [{ when = "down" }]\nchannels = { me = { email = "a@b" } }',
        '[[alerts]]\nwhen = "down"\n[channels]\nme = { email = "a@b" }',
        'channels.me.email = "a@b"\n[[alerts]]\nwhen = "down"\n[alerts.only]\nsku = 1',
        '[channels.me]\nemail = "a@b"\n[[alerts]]\nwhen = "down"\n[channels.me.headers]\na = "b"\n',
    ],
)
def test_every_way_to_write_a_table_can_be_added_to_and_taken_from(text):
    edits = {
        ("alerts", 1): {"when": "up"},
        ("alerts", 0): None,
        ("channels", "you"): {"email": "c@d"},
        ("channels", "me"): None,
    }
    wanted = {"alerts": [{"when": "up"}], "channels": {"you": {"email": "c@d"}}}
    assert tomllib.loads(edited(text, edits)) == wanted
