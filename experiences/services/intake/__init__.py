"""Sessions in, and out for good."""
