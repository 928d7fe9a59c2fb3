"""The tracker's decisions, as pure functions. Times are Unix seconds, and money is in minor units."""
