import json
from base64 import urlsafe_b64decode

import pytest
from aiosmtpd.smtp import AuthResult
from py_vapid import Vapid02
from support.mailbox import mail_server, trusted_context
from support.push_service import PushBrowser
from support.site import in_turn
from support.tracker import ADA, link_in, text_of

from scrapewatch.notify.email import Mailer
from scrapewatch.tracker.rules.prices import Observation
from scrapewatch.tracker.rules.spans import DAY

pytestmark = pytest.mark.slow


@pytest.fixture
def phone(service):
    return subscribed(service, "/push")


def subscribed(service, path):
    phone = PushBrowser(service.site, "http://push.test", path)
    assert service.api.post("/v1/push/subscriptions", json=phone.subscription).status_code == 204
    return phone


def drop(service, channels=("email", "push"), **details):
    listing = service.track(**details)
    watch = service.watch(listing, channels=channels)
    service.observe(listing, 8000, 8000)
    return watch


def outcomes(service, watch):
    [alert] = service.alerts(watch)
    return sorted((each["channel"], each["failure"] or "") for each in alert["deliveries"])


def test_both_notices_carry_the_alerts_id(service, phone):
    [alert] = service.alerts(drop(service))
    [email], [push], [request] = service.mailbox.messages, phone.messages, phone.requests
    assert (email["To"], email["Subject"]) == (ADA, "€80.00: Copper Kettle")
    assert alert["alert_id"] in email["Message-ID"]
    assert alert["reason"] in text_of(email)
    assert (push["title"], push["body"]) == (email["Subject"], alert["reason"])
    assert push["tag"] == request.headers["topic"] == alert["alert_id"]
    assert len(push["tag"]) <= 32, "the longest Topic of RFC 8030"
    assert Vapid02.verify(request.headers["authorization"])
    assert request.headers["authorization"].endswith(service.api.get("/v1/push/key").json()["public_key"])


def test_only_the_chosen_channel_is_used(service, phone):
    drop(service, ["push"])
    assert (len(phone.messages), service.mailbox.messages) == (1, [])


def test_a_shops_markup_stays_text(service):
    drop(service, name='Kettle < 2 l & "lid"\r\nBcc: eve@example.org')
    [email] = service.mailbox.messages
    assert service.mailbox.recipients == [[ADA]]
    assert "Kettle &lt; 2 l &amp; &#34;lid&#34;" in email.get_body("html").get_content()
    assert "Kettle &lt; 2 l" in service.client().get("/listings/1").text


def test_what_failed_is_retried_and_what_arrived_is_not(service, phone):
    flaky = subscribed(service, "/flaky")
    service.site.routes["/flaky"] = in_turn(503, 429, 201)
    service.mailbox.refusal = "451 try later"
    watch = drop(service)
    service.run_jobs(retries=True)
    assert outcomes(service, watch) == [("push", "")]
    service.mailbox.refusal = None
    service.run_jobs(retries=True)
    assert outcomes(service, watch) == [("email", ""), ("push", ""), ("push", "")]
    assert (len(service.mailbox.messages), len(phone.messages)) == (1, 1)
    assert flaky.messages == phone.messages * 3
    assert service.tracker.queues.unfinished() == {}


def test_a_refusal_for_good_is_recorded_and_a_dead_subscription_dropped(service, phone):
    service.site.routes[phone.path] = 410
    service.mailbox.refusal = "550 no such user"
    (_, email), (_, push) = outcomes(service, drop(service))
    assert "550" in email
    assert "410" in push
    assert service.sql("SELECT * FROM push_subscriptions") == []
    assert service.tracker.queues.unfinished() == {}


def test_the_operator_can_read_why_notices_are_put_off(service, phone, caplog):
    service.site.routes[phone.path] = 503
    service.mailbox.refusal = "451 try later"
    assert outcomes(service, drop(service)) == []
    assert "SMTP 451" in caplog.text
    assert "503" in caplog.text
    assert "@" not in caplog.text
    assert phone.path not in caplog.text


def test_an_alert_that_has_reached_nobody_outlasts_a_long_outage(service):
    service.mailbox.refusal = "451 try later"
    watch = drop(service, ["email"])
    service.observe(1, 8000, every=8 * DAY)
    service.mailbox.refusal = None
    service.run_jobs(retries=True)
    assert outcomes(service, watch) == [("email", "")]


def test_retries_end_after_a_week_once_another_channel_has_told(service, phone):
    service.mailbox.refusal = "451 try later"
    watch = drop(service)
    service.clock.sleep(8 * DAY)
    service.run_jobs(retries=True)
    assert outcomes(service, watch) == [("email", "it could not be delivered for a week"), ("push", "")]


def test_turning_push_on_sends_the_alert_that_it_missed_once(service):
    watch = drop(service, ["push"])
    phone, tablet = subscribed(service, "/push"), subscribed(service, "/tablet")
    service.run_jobs()
    subscribed(service, "/laptop")
    service.run_jobs()
    assert (len(phone.messages), len(tablet.messages), outcomes(service, watch)) == (1, 1, [("push", "")] * 2)


def test_each_provider_is_throttled(service):
    service.configure({"limits": {"pushes_per_second": 0.5, "emails_per_second": 0.1}})
    phone, listing = subscribed(service, "/push"), service.track()
    others = [service.track(f"http://b.test/{n}") for n in range(2)]
    pushed = [service.watch(each, channels=["push"]) for each in (listing, *others)]
    mailed = [service.watch(each, 7000) for each in (listing, *others)]

    def all_fall_to(cents):
        service.clock.sleep(60)
        now = service.tracker.now()
        service.ingest(
            [Observation(each, cents, "EUR", True, now, seconded_by="feed") for each in (listing, *others)]
        )
        service.run_jobs()

    all_fall_to(8000)
    times = [request.at for request in phone.requests]
    assert [at - times[0] for at in times] == [0, 2, 4]
    assert all(map(service.alerted, pushed))
    service.sql("UPDATE watches SET paused = push")
    all_fall_to(7000)
    times = [service.alerts(watch)[0]["deliveries"][0]["at"] for watch in mailed]
    assert [at - times[0] for at in times] == [0, 10, 20]


def test_one_post_unsubscribes_and_opening_the_link_does_not(service):
    watch, stranger = drop(service), service.client()
    [email] = service.mailbox.messages
    link = link_in(email, "unsubscribe")
    assert email["List-Unsubscribe"].strip() == f"<{link}>"
    assert email["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    assert (stranger.get(link).status_code, stranger.post(f"{link}0").status_code) == (200, 404)
    service.observe(1, 7000, 7000)
    stranger.post(link, data={"List-Unsubscribe": "One-Click"})
    service.observe(1, 6000, 6000)
    assert (service.alerted(watch), len(service.mailbox.messages)) == ([8000, 7000, 6000], 2)


def test_a_subscription_needs_real_keys_and_can_be_ended(service, phone):
    broken = phone.subscription | {"keys": {"p256dh": "AAAA", "auth": "AAAA"}}
    assert service.api.post("/v1/push/subscriptions", json=broken).status_code == 422
    service.api.delete("/v1/push/subscriptions", params={"endpoint": phone.subscription["endpoint"]})
    assert ("push", "it is not turned on in any browser") in outcomes(service, drop(service))
    assert phone.messages == []


@pytest.mark.parametrize(
    ("operators", "contact", "public_url", "sub"),
    [
        (["a#b@example.org"], None, "http://a.test", "mailto:a%23b@example.org"),
        ([], "Ada@example.org", "http://a.test", "mailto:ada@example.org"),
        ([], "https://example.org/about", "http://a.test", "https://example.org/about"),
        ([], "http://example.org", "https://a.test", "https://a.test"),
        ([], "ask for Ada", "http://a.test", "mailto:scrapewatch@localhost"),
    ],
)
def test_the_push_tokens_subject_is_a_mailto_or_https_uri(service, operators, contact, public_url, sub):
    service.configure({"operators": operators}, contact=contact, mailer=None)
    service.tracker.announce(public_url)
    phone = subscribed(service, "/push")
    drop(service, ["push"])
    claims = json.loads(urlsafe_b64decode(phone.requests[0].headers["authorization"].split(".")[1] + "=="))
    assert (claims.get("sub"), claims["aud"]) == (sub, "http://push.test")


@pytest.mark.parametrize("scheme", ["smtp", "smtps"])
def test_alerts_go_out_over_tls_with_a_login(service, scheme, tmp_path, monkeypatch):
    context, logins = trusted_context(tmp_path, monkeypatch), []

    def authenticator(_server, _session, _envelope, _mechanism, login):
        logins.append(tuple(login))
        return AuthResult(success=True)

    starttls = {"tls_context": context, "require_starttls": True, "auth_required": True}
    tls = starttls if scheme == "smtp" else {"ssl": context, "auth_require_tls": False}
    with mail_server(authenticator=authenticator, **tls) as mailbox:
        service.configure(mailer=Mailer.from_url(f"{scheme}://ada:p%40ss@127.0.0.1:{mailbox.port}"))
        assert outcomes(service, drop(service, ["email"])) == [("email", "")]
    assert (logins, mailbox.recipients) == ([(b"ada", b"p@ss")], [[ADA]])
