"""Reads the text of engine/ir/builtins/postgres/server_catalog.txt from a real server."""

EXTENSIONS = (
    "citext cube dblink earthdistance fuzzystrmatch hstore ltree pg_trgm pgcrypto tablefunc unaccent uuid-ossp vector "
    "xml2"
)
QUERY = """
WITH type AS (
    SELECT t.oid, coalesce(e.typname || '[]', t.typname) AS name, t.typcategory, t.typispreferred, t.typtype
    FROM pg_type t LEFT JOIN pg_type e ON e.typarray = t.oid
), line AS (
    SELECT 1 AS part, concat_ws(' ', 'type', name, typcategory, CASE WHEN typispreferred THEN 'preferred' END) AS text
    FROM type WHERE typtype IN ('b', 'r', 'm') AND name NOT LIKE '%[]'
    UNION
    SELECT 2, concat_ws(' ', 'cast', s.name, t.name, castcontext)
    FROM pg_cast JOIN type s ON s.oid = castsource JOIN type t ON t.oid = casttarget
    UNION
    SELECT 3, concat_ws(' ', 'call', oprname, z.name, l.name, r.name)
    FROM pg_operator
    LEFT JOIN type l ON l.oid = oprleft JOIN type r ON r.oid = oprright JOIN type z ON z.oid = oprresult
    UNION
    SELECT 4, concat_ws(' ', 'call', proname, z.name, (
        SELECT string_agg(
            CASE WHEN provariadic <> 0 AND n = pronargs THEN (SELECT name FROM type WHERE oid = provariadic) || '...'
                 ELSE name END || CASE WHEN n > pronargs - pronargdefaults THEN '?' ELSE '' END, ' ' ORDER BY n)
        FROM unnest(proargtypes) WITH ORDINALITY a(oid, n) JOIN type USING (oid)))
    FROM pg_proc p JOIN type z ON z.oid = prorettype
    WHERE pronamespace IN ('pg_catalog'::regnamespace, 'public'::regnamespace)
      AND NOT ('internal'::regtype = ANY (proargtypes) OR 'cstring'::regtype = ANY (proargtypes))
      AND z.name NOT IN ('internal', 'cstring')
      AND (z.name = 'bytea' AND proname LIKE '%send'
           OR coalesce(obj_description(p.oid, 'pg_proc'), '') !~ '^(I/O|aggregate (transition|final|combine|inverse))')
)
SELECT text FROM line ORDER BY part, text COLLATE "C"
"""


def read_catalog(connection):
    with connection.transaction(force_rollback=True):
        for extension in EXTENSIONS.split():
            connection.execute(f'CREATE EXTENSION IF NOT EXISTS "{extension}"')
        return "".join(f"{line}\n" for (line,) in connection.execute(QUERY))
