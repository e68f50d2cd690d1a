"""Reads a statement against the schema: its variables, tables, result columns and row count."""
