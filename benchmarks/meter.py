"""Runs a command, and prints what it cost as JSON.

A child's peak memory starts at its parent's, so this has to be a small process of its own.
"""

import json
import os
import sys
import time

if __name__ == "__main__":
    started = time.monotonic()
    child = os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
    _, status, usage = os.wait4(child, 0)
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps([usage.ru_utime + usage.ru_stime, time.monotonic() - started, peak / 1e6]))
    sys.exit(os.waitstatus_to_exitcode(status))
