"""The browser extension, which the tracker offers as a download."""
