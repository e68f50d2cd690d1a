"""The proof on PostgreSQL."""
