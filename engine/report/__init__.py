"""Verdicts, and the report that shows them."""
