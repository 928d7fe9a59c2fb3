"""Benchmarks on loopback. `python build.py benchmark [NAME...]` runs them; docs/figures.md has the results."""
