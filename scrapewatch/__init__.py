"""Scrape politely, keep the history, and report only what really moved."""
