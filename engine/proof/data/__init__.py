"""Rows and values made from the schema, and aimed at the statements that a routine runs."""
