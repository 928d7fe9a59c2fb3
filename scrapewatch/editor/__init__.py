"""`scrapewatch edit`: pages and routes on this computer, over the functions that the command line calls."""
