"""A seeded shop."""
