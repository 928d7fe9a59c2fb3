"""Guesses at the structure of a page. All are pure: a parsed page goes in, selectors come out."""
