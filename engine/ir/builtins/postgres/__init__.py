"""PostgreSQL's operators, functions and conversions."""

from engine.ir.builtins.postgres.semantics import PostgresSemantics

__all__ = ["PostgresSemantics"]
