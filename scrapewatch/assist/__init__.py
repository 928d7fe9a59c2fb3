"""Help with writing, testing and mending a source. Nothing here stores history or sends a notice."""
