"""The words that every layer shares: values, changes, runs and errors."""
