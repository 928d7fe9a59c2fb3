"""`python -m scrapewatch.demo_store`: serve the shop until interrupted."""

import argparse
import threading
from contextlib import suppress
from datetime import UTC, date, datetime

from . import PASSWORD, STOREFRONTS, USERNAME, serving


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m scrapewatch.demo_store", description="Serve the demo store."
    )
    parser.add_argument("--port", type=int, default=0, help="default: any free one")
    parser.add_argument("--day", type=date.fromisoformat, default=datetime.now(UTC).date(), help="YYYY-MM-DD")
    parser.add_argument("--storefront", choices=STOREFRONTS, default="larch")
    options = parser.parse_args()
    try:
        with serving(options.day, options.storefront, options.port) as store, suppress(KeyboardInterrupt):
            print(f"{store.storefront.name} on {store.day}: {store.url}")
            print(f"Sign in as {USERNAME} with {PASSWORD}. Ctrl+C stops.", flush=True)
            threading.Event().wait()
    except (OSError, OverflowError) as error:
        parser.error(f"cannot listen on port {options.port}: {error}")


if __name__ == "__main__":
    main()
