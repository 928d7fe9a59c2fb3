"""kill -9 of a real worker, at each stage of a drop's way from the shop to the user."""

import os
import signal
from contextlib import contextmanager

import pytest
from support import doomed_worker
from support.push_service import PushBrowser
from support.tracker_processes import FAST, eventually


@pytest.fixture
def worker(forker, scratch, environ):
    scratch.write("tracker.toml", "rate = 50")

    @contextmanager
    def until_it_ends(stage=None):
        """Without a stage to die at, it is asked to stop when the block ends."""
        arguments = ["-C", str(scratch.root), "tracker", "worker", *FAST]
        pid = forker.start(arguments, environ, [stage] if stage else [])
        try:
            yield
        finally:
            if stage is None:
                os.kill(pid, signal.SIGTERM)
            status = forker.wait(pid)
        assert status == (-signal.SIGKILL if stage else 0)

    return until_it_ends


@pytest.mark.parametrize("stage", doomed_worker.STAGES)
def test_no_alert_is_lost_and_none_is_made_twice(service, site, mailbox, worker, stage):
    url, browser = f"{site.url}/kettle", PushBrowser(site)
    listing = service.look_up(url).json()["listing_id"]
    service.observe(listing, 10000, 10000)
    watch = service.watch(listing, channels=["email", "push"])
    service.api.post("/v1/push/subscriptions", json=browser.subscription)
    service.sell(url, 80)

    with worker(stage):
        pass
    with worker():
        eventually(lambda: len(service.sql("SELECT * FROM receipts")) == 2)
        eventually(lambda: {job.queue for job in service.tracker.queues.unfinished().values()} <= {"stores"})

    [alert] = service.alerts(watch)
    assert service.charted(listing) == [10000, 8000]
    assert {email["Message-ID"].strip("<> ").partition("@")[0] for email in mailbox.messages} == {
        alert["alert_id"]
    }
    assert {message["tag"] for message in browser.messages} == {alert["alert_id"]}
    # One channel's notice may be on the wire when the other's stage, or the end of the match, kills both.
    sent = {"email": len(mailbox.messages), "push": len(browser.messages)}
    if "no receipt" in stage:
        assert sent[stage.split()[0]] == 2
    assert max(sent.values()) <= (2 if stage.startswith(("alert committed", "email", "push")) else 1)
