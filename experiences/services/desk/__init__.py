"""From an episode to an approved text."""
