"""Notices on their way out: by email, by webhook, and through Apprise."""
