"""Loose SQL: pasted statements that each become one method."""
