"""Empties PostgreSQL's tables down to no pages, so that the next rows lie in the order in which they come.

A query without ORDER BY shows that order. DELETE alone, or a rollback, would leave gaps for later rows to fill.
"""

from collections.abc import Collection

from psycopg import sql

from engine.proof.postgres.connection import FIRST_USER_OID, IS_OWN, Connection, quoted

# The first release with pg_clear_relation_stats.
_CLEARS_STATISTICS = 180000
# With whether DELETE and VACUUM would leave each as TRUNCATE does: no trigger or rule acts on a replica's DELETE,
# and no index keeps pages or statistics by which the planner would choose otherwise. Long values are not vacuumed.
_WITH_PAGES = f"""
    SELECT n.nspname, c.relname, pg_relation_size(c.oid) <= 16384 AND NOT c.relhasrules
           AND coalesce(pg_relation_size(nullif(c.reltoastrelid, 0)), 0) <= 1048576
           AND NOT EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgenabled IN ('A', 'R'))
           AND NOT EXISTS (SELECT FROM pg_index JOIN pg_class i ON i.oid = indexrelid JOIN pg_am a ON a.oid = i.relam
                           WHERE indrelid = c.oid AND (indpred IS NOT NULL OR a.amname <> 'btree'))
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE CASE WHEN {IS_OWN} AND c.relkind = 'r' THEN pg_relation_size(c.oid) > 0 END AND c.oid >= {FIRST_USER_OID}"""


def empty(keeper: Connection, tables: Collection[str]) -> bool:
    """`tables` are quoted names. Says whether those that refer to them may have been emptied too."""
    used = [row for row in keeper.query_often(_WITH_PAGES) if quoted(*row[:2]) in tables]
    can_vacuum = keeper.raw.info.server_version >= _CLEARS_STATISTICS and all(is_plain for *_, is_plain in used)
    places = [(schema, name) for schema, name, _ in used]
    if not places or (can_vacuum and _vacuum(keeper, places)):
        return False
    keeper.execute(f"TRUNCATE {', '.join(f'ONLY {quoted(*place)}' for place in places)} CASCADE")
    return True


def _vacuum(keeper: Connection, places: list[tuple[str, str]]) -> bool:
    """A fifth of the time of TRUNCATE, which makes new files for each table and index. Says whether it worked."""
    names = [quoted(*place) for place in places]
    keeper.execute(";".join(f"DELETE FROM ONLY {name}" for name in names))
    keeper.execute(f"VACUUM (SKIP_DATABASE_STATS, PROCESS_TOAST false) {', '.join(f'ONLY {name}' for name in names)}")
    # The planner treats a table that is known to be empty otherwise than a new one.
    sizes = (
        f"SELECT pg_relation_size({sql.quote(name)}) FROM pg_clear_relation_stats({', '.join(map(sql.quote, place))})"
        for name, place in zip(names, places, strict=True)
    )
    return not any(size for (size,) in keeper.query(" UNION ALL ".join(sizes)))
