"""What random_routines.py builds from. `{int}` stands for an expression of that kind, and `{=int}` for a variable."""

from engine.options import Dialect

MYSQL, POSTGRES = Dialect.MYSQL, Dialect.POSTGRES


def _by_dialect(shared, mysql, postgres):
    """Each is a text with a form on each line, or several with `  ;  ` between them."""

    def forms(text):
        return [form.strip() for line in text.strip().splitlines() for form in line.split("  ;  ")]

    return {MYSQL: forms(shared) + forms(mysql), POSTGRES: forms(shared) + forms(postgres)}


_TABLES = """CREATE TABLE item (
    id INT PRIMARY KEY, grp INT NOT NULL, qty INT CHECK (qty > -50), price DECIMAL(8,2), name VARCHAR(12), due DATE
);
INSERT INTO item VALUES
    (1, 1, 5, 10.50, 'Ann', '2024-01-31'), (2, 2, NULL, 0.05, 'bob ', '2024-02-29'),
    (3, 2, -7, NULL, NULL, NULL), (5, 3, 0, -999.99, '12', '2023-12-31');
"""
SCHEMA = {
    MYSQL: _TABLES + "CREATE TABLE journal (id INT AUTO_INCREMENT PRIMARY KEY, line TEXT);\n",
    POSTGRES: _TABLES + "CREATE TABLE journal (id serial PRIMARY KEY, line text);\n",
}
# A parameter has the first type of its kind.
TYPES = {
    MYSQL: {
        "int": ["INT", "INT", "BIGINT", "SMALLINT", "INT UNSIGNED"],
        "dec": ["DECIMAL(12,3)", "DECIMAL(10,2)", "DECIMAL(20,6)", "DECIMAL(6,0)"],
        "real": ["DOUBLE"],
        "text": ["VARCHAR(60)", "VARCHAR(12)", "CHAR(20)", "TEXT"],
        "date": ["DATE"],
        "time": ["DATETIME", "DATETIME(3)"],
    },
    POSTGRES: {
        "int": ["int", "int", "int", "smallint"],
        "dec": ["numeric", "numeric(10,2)", "numeric(20,6)", "numeric(6)"],
        "real": ["float8"],
        "text": ["text", "varchar(12)", "char(20)", "varchar"],
        "date": ["date"],
        "time": ["timestamp", "timestamp(0)"],
    },
}
ARGUMENTS = {
    "int": [None, 0, 1, 1, 2, 2, 3, 5, -1, -7, 100, 2147483647],
    "dec": [None, "0", "0.005", "2.5", "-2.5", "10.50", "0.125", "99999.995"],
    "real": [None, 0, 0.1, 2.5, -1.5, 1000.75],
    "text": [None, "", "Ann", "ann", "bob ", "12", "a,b", "余额", "Café"],
    "date": [None, "2024-01-31", "2024-02-29", "2023-12-31", "2000-03-01"],
    "time": [None, "2024-01-31 23:59:59", "2024-02-29 00:00:00", "2023-12-31 12:30:45"],
}
LITERALS = {
    "int": ["0", "1", "2", "2", "3", "5", "10", "(-1)", "(-7)", "1000"],
    "dec": ["0.0", "0.5", "1.005", "2.50", "(-2.5)", "0.333", "100.00"],
    "real": ["CAST(0.5 AS DOUBLE PRECISION)", "CAST(2.5 AS DOUBLE PRECISION)", "CAST(-0.1 AS DOUBLE PRECISION)"],
    "text": ["''", "'a'", "'Ann'", "'ANN'", "'bob'", "' x '", "'12'", "'it''s'", "'余'"],
    "date": ["DATE '2024-02-29'", "DATE '2024-01-31'", "DATE '2023-12-31'"],
    "time": ["TIMESTAMP '2024-02-29 23:59:59.5'", "TIMESTAMP '2024-01-31 08:00:00'"],
}
_FORMS = {
    "int": _by_dialect(
        """
        ({int} + {int})  ;  ({int} - {int})  ;  ({int} * {int})  ;  ({int} % {int})  ;  (- {int})  ;  ABS({int})
        COALESCE({int}, {int})  ;  NULLIF({int}, {int})  ;  GREATEST({int}, {int})  ;  LEAST({int}, {int})
        (CASE WHEN {test} THEN {int} ELSE {int} END)  ;  (CASE {int} WHEN 1 THEN {int} WHEN {int} THEN 7 END)
        CHAR_LENGTH({text})  ;  POSITION({text} IN {text})  ;  (SELECT qty FROM item WHERE id = {int})
        """,
        """
        ({int} DIV {int})  ;  ({dec} DIV 2)  ;  CAST({dec} AS SIGNED)  ;  FLOOR({dec})  ;  SIGN({dec})  ;  ({test})
        IF({test}, {int}, {int})  ;  IFNULL({int}, 0)  ;  DATEDIFF({date}, {date})  ;  MONTH({date})  ;  LENGTH({text})
        TIMESTAMPDIFF(MONTH, {date}, {time})  ;  DAYOFWEEK({date})  ;  (SELECT COUNT(*) FROM item WHERE grp = {int})
        """,
        """
        ({int} / {int})  ;  CAST({dec} AS int)  ;  CAST({real} AS int)  ;  ({date} - {date})  ;  ({test})::int
        EXTRACT(month FROM {date})::int  ;  (SELECT count(*) FROM item WHERE grp = {int})::int
        ({int}::bigint * {int} % 1000)::int
        """,
    ),
    "dec": _by_dialect(
        """
        ({dec} + {dec})  ;  ({dec} - {int})  ;  ({dec} * {dec})  ;  ({dec} * {int})  ;  ({dec} / {dec})  ;  ({dec} / 3)
        ROUND({dec}, 2)  ;  ROUND({dec})  ;  ROUND({dec}, -1)  ;  CEIL({dec})  ;  ABS({dec})  ;  MOD({dec}, {dec})
        COALESCE({dec}, {int})  ;  GREATEST({dec}, {dec})  ;  NULLIF({dec}, 0)  ;  CAST({dec} AS DECIMAL(10,1))
        (CASE WHEN {test} THEN {dec} ELSE {int} END)  ;  (SELECT SUM(price) FROM item WHERE grp = {int})
        """,
        "({int} / {int})  ;  TRUNCATE({dec}, 1)  ;  IF({test}, {dec}, {dec})",
        "trunc({dec}, 1)  ;  ({int}::numeric / 7)  ;  {real}::numeric",
    ),
    "real": _by_dialect(
        "({real} + {dec})  ;  ({real} * {int})  ;  ({real} / {real})  ;  ROUND({real})  ;  COALESCE({real}, {real})",
        "SQRT({dec})  ;  POW({int}, 2)  ;  ROUND({real}, 1)",
        "sqrt(abs({real}))  ;  power({real}, 2)  ;  floor({real})",
    ),
    "text": _by_dialect(
        """
        CONCAT({text}, {text})  ;  CONCAT({text}, {int})  ;  CONCAT({dec}, '')  ;  CONCAT_WS('-', {text}, {date})
        UPPER({text})  ;  LOWER({text})  ;  TRIM({text})  ;  LEFT({text}, {int})  ;  RIGHT({text}, 2)
        SUBSTR({text}, {int}, 2)  ;  REPLACE({text}, {text}, 'z')  ;  LPAD({text}, 5, '0')  ;  COALESCE({text}, {text})
        REVERSE({text})  ;  NULLIF({text}, {text})  ;  (CASE WHEN {test} THEN {text} ELSE {text} END)
        (SELECT name FROM item WHERE grp = {int})
        """,
        """
        DATE_FORMAT({time}, '%y%m%d %H')  ;  SUBSTRING_INDEX({text}, ',', 1)  ;  CAST({int} AS CHAR)
        FORMAT({dec}, 1)
        """,
        "({text}::text || {text})  ;  ('#' || {dec})  ;  to_char({time}, 'YYMMDD HH24')  ;  split_part({text}, ',', 1)",
    ),
    "date": _by_dialect(
        "COALESCE({date}, {date})  ;  LEAST({date}, {date})  ;  CAST({time} AS DATE)",
        "DATE_ADD({date}, INTERVAL {int} DAY)  ;  ({date} - INTERVAL 1 MONTH)  ;  LAST_DAY({date})",
        "({date} + {int})  ;  ({date} - interval '1 month')::date  ;  date_trunc('month', {time})::date",
    ),
    "time": _by_dialect(
        "COALESCE({time}, {time})  ;  GREATEST({time}, {time})",
        "({time} + INTERVAL {int} HOUR)  ;  DATE_SUB({time}, INTERVAL 1 YEAR)  ;  CAST({date} AS DATETIME)",
        "({time} + {int} * interval '1 hour')  ;  ({date} + interval '1 year')  ;  date_trunc('day', {time})",
    ),
    "test": _by_dialect(
        """
        {int} > {int}  ;  {int} = {int}  ;  {int} <> {int}  ;  {int} <= {dec}  ;  {dec} < {dec}  ;  {dec} = {dec}
        {real} >= {dec}  ;  {text} = {text}  ;  {text} < {text}  ;  {date} >= {date}  ;  {date} < {time}
        {int} IS NULL  ;  {text} IS NOT NULL  ;  {int} BETWEEN {int} AND {int}  ;  {int} IN (1, 2, {int})
        {int} NOT IN (0, {int})  ;  {text} LIKE 'a%'  ;  ({test} AND {test})  ;  ({test} OR {test})  ;  NOT ({test})
        ({test}) IS NOT TRUE  ;  EXISTS (SELECT 1 FROM item WHERE qty > {int})
        """,
        "{int} <=> {int}  ;  ({test} XOR {test})  ;  {int}",
        "{int} IS DISTINCT FROM {int}  ;  FOUND  ;  NOT FOUND",
    ),
}
FORMS = {dialect: {kind: forms[dialect] for kind, forms in _FORMS.items()} for dialect in (MYSQL, POSTGRES)}
# `grp` finds no row, one or two.
STATEMENTS = _by_dialect(
    """
    SELECT qty, name INTO {=int}, {=text} FROM item WHERE id = {int};
    SELECT price, due INTO {=dec}, {=date} FROM item WHERE grp = {int} ORDER BY id;
    SELECT qty INTO {=int} FROM item WHERE price > {dec} ORDER BY id DESC LIMIT 1;
    SELECT COUNT(*), AVG(price) INTO {=int}, {=dec} FROM item WHERE grp >= {int};
    SELECT price * {dec} INTO {=dec} FROM item WHERE name = {text} ORDER BY id;
    INSERT INTO item (id, grp, qty, price, name, due) VALUES ({int}, 2, {int}, {dec}, {text}, {date});
    INSERT INTO journal (line) VALUES ({text});
    UPDATE item SET qty = qty - {int}, price = {dec} WHERE grp = {int};
    UPDATE item SET name = {text} WHERE due < {date};
    DELETE FROM item WHERE id = {int};
    """,
    """
    UPDATE item SET qty = {int} WHERE grp = {int}; SET {=int} = ROW_COUNT();
    SET {=int} = {int}, {=dec} = {dec};
    SELECT {int}, {text} INTO {=int}, {=text};
    """,
    """
    UPDATE item SET qty = {int} WHERE grp = {int}; GET DIAGNOSTICS {=int} = ROW_COUNT;
    SELECT qty INTO STRICT {=int} FROM item WHERE grp = {int};
    UPDATE item SET price = price + {dec} WHERE grp = {int} RETURNING price INTO {=dec};
    PERFORM 1 FROM item WHERE qty < {int};
    """,
)
CONDITIONS = {
    MYSQL: ["SQLEXCEPTION", "NOT FOUND", "SQLWARNING", "SQLSTATE '45000'", "1062", "1264, 1172"],
    POSTGRES: ["OTHERS", "data_exception", "division_by_zero", "raise_exception OR unique_violation", "no_data_found"],
}
