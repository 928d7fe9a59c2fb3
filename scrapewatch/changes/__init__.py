"""What moved, and whether to believe it. Pure: old state and new rows go in, the writes come out."""
