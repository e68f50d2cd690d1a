"""Business modules and their tables."""
