-- CREATE TABLE ... SELECT with variables. information_schema lists no temporary table, so most of these make a real one.
DELIMITER $$

-- It stands before the callers whose table it uses, which must not look like recursion.
-- callee
CREATE PROCEDURE describe_made()
BEGIN
    SELECT CAST(column_name AS CHAR) AS name, CAST(column_type AS CHAR) AS type, CAST(is_nullable AS CHAR) AS nullable,
        CAST(collation_name AS CHAR) AS sorting, CAST(column_default AS CHAR) AS fallback
    FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'made' ORDER BY ordinal_position;
    DROP TABLE made;
END$$

-- case: 1, 2, 3, 4, 5, 2024, 1, 5, 1.5, 2.5, 0.5, 0.25, 1.25
-- case: null, null, null, null, null, null, null, null, null, null, null, null, null
CREATE PROCEDURE made_of_numbers(
    a BOOLEAN, b SMALLINT UNSIGNED, c MEDIUMINT, d INT, e BIGINT UNSIGNED, f YEAR, g BIT(9), h BIT(10),
    i DECIMAL(8,2), j DECIMAL(19,4) UNSIGNED, k FLOAT, l DOUBLE, m DOUBLE(9,3))
BEGIN
    DECLARE done BOOLEAN DEFAULT FALSE;
    CREATE TABLE made SELECT a, b, c, d, e, f, g, h, i, j, k, l, m, done;
    CALL describe_made();
END$$

-- case: "a", "b", "c", "d", "e", "f", "g", "h", "low", "x,yz"
-- case: null, null, null, null, null, null, null, null, null, null
CREATE PROCEDURE made_of_texts(
    a CHAR(3), b VARCHAR(512), c VARCHAR(513), d TINYTEXT, e TEXT, f MEDIUMTEXT, g TEXT CHARACTER SET latin1,
    h VARCHAR(9) CHARACTER SET utf8mb4 COLLATE utf8mb4_bin, i ENUM('low', 'higher'), j SET('x', 'yz'))
BEGIN
    CREATE TABLE made AS (SELECT a, b, c, d, e, f, g, h, i, j);
    CALL describe_made();
END$$

-- case: "2024-02-29", "10:00:00.125", "2024-02-29 10:00:00", "2024-02-29 10:00:00.25", "[1]"
-- case: null, null, null, null, null
CREATE PROCEDURE made_of_times_and_json(a DATE, b TIME(3), c DATETIME, d TIMESTAMP(2), e JSON)
BEGIN
    CREATE TABLE made (SELECT a, b, c, d, e);
    CALL describe_made();
END$$

-- case: "ab"
-- case: null
CREATE PROCEDURE made_of_bytes(p VARCHAR(4))
BEGIN
    DECLARE a BINARY(16) DEFAULT p;
    DECLARE b VARBINARY(600) DEFAULT p;
    DECLARE c TINYBLOB DEFAULT p;
    DECLARE d MEDIUMBLOB DEFAULT p;
    CREATE TABLE made SELECT a, b, c, d;
    CALL describe_made();
END$$

-- case: 1, "a", "2024-02-29"
CREATE PROCEDURE made_beside_declared_columns(p_id INT, p_tag VARCHAR(8), p_day DATE)
BEGIN
    CREATE TABLE IF NOT EXISTS made (
        extra INT DEFAULT 3,
        P_DAY DATETIME NOT NULL,
        PRIMARY KEY (`key`)
    ) DEFAULT CHARSET = latin1
    SELECT p_day, owner, p_id AS `key`, p_tag, (p_tag) FROM account WHERE id = p_id;
    CALL describe_made();
END$$

-- case: 1.5, "a", 2, "2024-02-29", 0.5
-- case: null, null, null, null, null
CREATE PROCEDURE made_of_expressions(p_rate DECIMAL(6,3), p_tag VARCHAR(8), p_count INT, p_day DATE, p_part DOUBLE)
BEGIN
    DECLARE v_key VARBINARY(9) DEFAULT p_tag;
    CREATE TABLE made
    SELECT id * p_rate AS fee, CONCAT(p_tag, '-') AS tag, p_count + 1, IF(id > p_count, p_rate, 0) AS chosen,
        p_day + INTERVAL p_count DAY AS due, p_part * 2 AS twice, COALESCE(v_key, 0x00) AS code,
        CASE WHEN id > p_count THEN TRIM(p_tag) ELSE UPPER(p_tag) END AS shown, ROUND(p_rate, 1) AS rounded
    FROM account;
    SELECT fee, tag, chosen, due, twice, code FROM made ORDER BY fee, chosen;
    CALL describe_made();
END$$

-- case: 1.5, "a"
-- case: null, null
CREATE PROCEDURE made_of_inner_queries(p_rate DECIMAL(6,3), p_tag VARCHAR(8))
BEGIN
    CREATE TABLE made SELECT p_rate, 'none' AS tag UNION ALL SELECT 0, p_tag;
    CALL describe_made();
    CREATE TABLE made SELECT * FROM (SELECT p_rate, p_tag AS tag) AS given;
    CALL describe_made();
END$$

-- case: null, "long enough"
-- case: "a", null
CREATE PROCEDURE staged_twice(p_first VARCHAR(16), p_second VARCHAR(16))
BEGIN
    DECLARE v_key BINARY(16) DEFAULT p_first;
    DECLARE v_at DATETIME DEFAULT IF(p_first IS NULL, NULL, '2024-02-29');
    CREATE TEMPORARY TABLE staged (INDEX (v_key)) SELECT v_key, v_at;
    SET v_key = p_second, v_at = IF(p_second IS NULL, NULL, '2025-01-01');
    INSERT INTO staged SELECT v_key, v_at;
    SELECT * FROM staged ORDER BY staged.v_key;
END$$

-- The server warns of a column of this type, whether it is declared or made from a variable.
-- case: 1.5
CREATE PROCEDURE staged_under_a_handler(a DECIMAL(8,2) UNSIGNED, OUT warned INT)
BEGIN
    DECLARE CONTINUE HANDLER FOR SQLWARNING SET warned = 1;
    CREATE TEMPORARY TABLE old_types SELECT a;
END$$

-- Under ONLY_FULL_GROUP_BY the server takes no expression with a variable for the grouped one.
SET sql_mode = 'STRICT_TRANS_TABLES'$$

-- case: 2, "a"
CREATE PROCEDURE made_of_groups(p_step INT, p_tag VARCHAR(8))
BEGIN
    CREATE TEMPORARY TABLE banded
    SELECT id DIV p_step AS band, CONCAT(owner, p_tag) AS tag, p_step, COUNT(*) AS n
    FROM account GROUP BY id DIV p_step, CONCAT(owner, p_tag);
    CREATE TEMPORARY TABLE lagged SELECT id, LAG(id, p_step) OVER (ORDER BY id) AS earlier FROM account;
END$$
