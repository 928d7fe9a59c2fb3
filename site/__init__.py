"""Markdown pages, styles and scripts of the report."""
