"""From an element that the user points at to the selector that `add` would write for it, and back."""
