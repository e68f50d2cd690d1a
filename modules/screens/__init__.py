"""The admin's screens for modules and their tables."""
