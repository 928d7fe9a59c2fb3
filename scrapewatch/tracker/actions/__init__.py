"""What the tracker does: read, decide by the rules, then write and enqueue in one transaction."""
