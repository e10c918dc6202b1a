"""Plumbing that knows nothing of experiences."""
