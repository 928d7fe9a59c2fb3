"""The bundled sources, which `scrapewatch init` copies into a new project."""
