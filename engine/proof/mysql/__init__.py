"""The proof on MySQL."""
