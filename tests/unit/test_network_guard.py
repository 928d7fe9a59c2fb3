import sys

import pytest
from support.network_guard import guarded_network


@pytest.mark.parametrize(
    "event",
    [("socket.getaddrinfo", "shop.example", 443, 0, 0, 0), ("socket.connect", None, ("192.0.2.1", 80))],
)
def test_the_guard_refuses_and_notes_all_but_loopback(event):
    """The events are raised by hand, so nothing is sent even if the guard is broken."""
    with guarded_network() as attempts:
        sys.audit("socket.connect", None, ("127.0.0.1", 80))
        with pytest.raises(OSError, match="tests may not reach"):
            sys.audit(*event)
    assert len(attempts) == 1
