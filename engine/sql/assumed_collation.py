"""The default collation of a MySQL database whose scripts do not state it."""

from collections import Counter

from engine.findings import Finding
from engine.sql.catalog import Catalog
from engine.sql.types import Kind

SERVER_COLLATION = "utf8mb4_0900_ai_ci"


def assume_collation(catalog: Catalog, findings: list[Finding]) -> None:
    """Routines' variables take the database's collation, and the server refuses to compare two that are rivals."""
    tables = [
        table
        for table in catalog.tables.values()
        if table.kind == "table" and any(column.type.kind is Kind.TEXT for column in table.columns)
    ]
    rivals = Counter(table.collation for table in tables if table.collation and _has_rivals(table.collation))
    if catalog.collations or len(rivals) != 1:
        return
    [(collation, count)] = rivals.items()
    if collation == SERVER_COLLATION or count * 2 <= len(tables):
        return
    catalog.assumed_collation = collation
    message = (
        f"The scripts state no collation for the database, so it is taken to be {collation}, as in the tables."
        " It decides how the routines' variables compare. If it is another, add ALTER DATABASE ... COLLATE."
    )
    first = next(table for table in tables if table.collation == collation)
    findings.append(first.span.finding("assumed-collation", "warning", message))


def _has_rivals(collation: str) -> bool:
    """A narrower character set gives way and a binary collation wins, so neither tells what the database has."""
    return collation.startswith("utf8mb4_") and not collation.endswith("_bin")
