"""The work of the queues. Any job may run twice, so each finds out from the tables what is left to do."""
