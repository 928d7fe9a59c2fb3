"""Every name here resolves, by an injected resolver, to the test's own loopback server or to nothing."""

import pytest
from support.push_service import PushBrowser
from support.site import redirect

from scrapewatch.fetch import Network, network


@pytest.fixture
def guarded(service):
    """The origin of a harmless-looking name for the loopback server."""
    service.configure(network=Network(allow_private=False, resolve=lambda *_: ["127.0.0.1"]))
    return f"shop.test:{service.site.server_port}"


def test_a_product_url_cannot_reach_loopback_by_address_or_by_name(service, guarded):
    assert "private, loopback or link-local" in service.look_up(f"{service.site.url}/kettle").text
    service.track(f"http://{guarded}/kettle")
    assert "private, loopback or link-local" in service.look_up(f"http://{guarded}/kettle").text
    assert service.site.asked == []


def test_a_redirect_is_checked_as_it_connects(service, guarded, monkeypatch):
    """The server counts as public until it has answered, as a name would that then changes its address."""
    monkeypatch.setattr(network, "is_public", lambda _: "/kettle" not in service.site.targets)
    service.site.routes["/kettle"] = redirect(f"http://inner.{guarded}/secret")
    service.look_up(f"http://{guarded}/kettle")
    service.work()
    assert service.site.targets == ["/robots.txt", "/kettle"]
    assert "private, loopback or link-local" in service.look_up(f"http://{guarded}/kettle").text


def test_a_push_endpoint_cannot_reach_loopback(service, guarded):
    def subscribe(origin):
        subscription = PushBrowser(service.site, origin).subscription
        return service.api.post("/v1/push/subscriptions", json=subscription).status_code

    by_address = service.site.url.replace("http:", "https:")
    assert [subscribe(each) for each in (by_address, f"http://{guarded}", f"https://{guarded}")] == [
        422,
        422,
        204,
    ]
    listing = service.look_up(f"http://{guarded}/kettle").json()["listing_id"]
    watch = service.watch(listing, channels=["push"])
    service.observe(listing, 8000, 8000)
    assert service.alerts(watch)[0]["deliveries"][0]["failure"] == "the push service has a private address"
    assert service.site.asked == []
