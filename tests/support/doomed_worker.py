"""Runs `scrapewatch tracker worker` once for each line of input, and kills it with SIGKILL at a named stage.

A line is the JSON of [stage or null, arguments, environment]. The worker's process id is printed, and then
how it ended. Workers are forked, so that the libraries are imported only once.
"""

import json
import os
import signal
import sys
from importlib import import_module

from scrapewatch.cli import main
from scrapewatch.tracker.jobs import worker

# The function to die in, and whether this call is the one.
STAGES = {
    "price written, not committed": ("storage.points:add", lambda _, changes: changes),
    "price committed, not matched": ("actions.alerting:_at_other_stores", None),
    "alert written, not committed": ("storage.watches:disarm", None),
    "alert committed, match not finished": ("actions.alerting:match", None),
    "alert committed, not sent": ("jobs.delivering:_email", None),
    "email sent, no receipt": ("storage.alerts:add_receipt", lambda *each: each[-1].channel == "email"),
    "push sent, no receipt": ("storage.alerts:add_receipt", lambda *each: each[-1].channel == "push"),
}


def die_at(stage):
    """As the function returns, and so before the transaction around it commits."""
    place, is_the_call = STAGES[stage]
    module_name, _, name = place.partition(":")
    module = import_module(f"scrapewatch.tracker.{module_name}")
    original = getattr(module, name)

    def fatal(*arguments):
        original(*arguments)
        if is_the_call is None or is_the_call(*arguments):
            os.kill(os.getpid(), signal.SIGKILL)

    setattr(module, name, fatal)


def work(stage, arguments, environ):
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    os.environ.update(environ)
    signal.alarm(200)  # So that a stage that is never reached fails the test, and leaves no process.
    worker.BEAT, worker.DEAD_AFTER = 0.2, 2
    if stage:
        die_at(stage)
    main(arguments)


if __name__ == "__main__":
    for line in sys.stdin:
        if (pid := os.fork()) == 0:
            work(*json.loads(line))
        print(pid, flush=True)
        print(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), flush=True)
