"""Writing the report's files. It is handed all that it shows, and reads no history."""
