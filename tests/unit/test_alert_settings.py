from decimal import Decimal

import pytest

from scrapewatch.model.errors import SettingsError
from scrapewatch.sources.alerts import AlertRule
from scrapewatch.sources.base import validated
from scrapewatch.sources.channels import Channel


def test_a_target_keeps_the_digits_that_were_typed():
    assert AlertRule(when="at_or_below", target=19.99).target == Decimal("19.99")


@pytest.mark.parametrize(
    ("section", "given", "message"),
    [
        (AlertRule, {"when": "cheap"}, "when: should be 'at_or_below', 'at_or_above'"),
        (AlertRule, {"when": "at_or_below"}, "needs `target`"),
        (AlertRule, {"when": "down", "by": "a lot"}, "by: should be an amount, such as 5"),
        (AlertRule, {"when": "new_item", "days": 3}, "`days` has no meaning"),
        (AlertRule, {"when": "broken", "only": {"sku": "A"}}, "`only` has no meaning"),
        (AlertRule, {"when": "broken", "channel": ["me"]}, "did you mean `channels`"),
        (Channel, {}, "exactly one of"),
        (Channel, {"email": "a@b.test", "webhook": "${HOOK}"}, "exactly one of"),
        (Channel, {"email": "MY_EMAIL"}, "email: should be an address"),
        (Channel, {"webhook": "${HOOK}", "sender": "a@b.test"}, "`sender` has a meaning only beside `email`"),
        (Channel, {"email": "a@b.test", "smtp": "smtp://me:hunter22@mail.test"}, "smtp: holds a password"),
    ],
)
def test_mistakes_are_named(section, given, message):
    with pytest.raises(SettingsError) as raised:
        validated(section, given, "file.toml")
    assert message in str(raised.value)
    assert "hunter22" not in str(raised.value)
