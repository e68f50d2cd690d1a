"""Reading and parsing SQL."""
