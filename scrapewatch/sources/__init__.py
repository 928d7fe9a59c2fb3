"""Settings files to validated, frozen objects."""
