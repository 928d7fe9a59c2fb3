"""The HTTP API and the website."""
