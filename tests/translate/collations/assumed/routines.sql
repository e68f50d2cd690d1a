-- The tables state a collation, and nothing states the database's.
CREATE TABLE tariff (code VARCHAR(8) PRIMARY KEY, rate INT) COLLATE = utf8mb4_unicode_ci;
CREATE TABLE zone (code VARCHAR(8), name VARCHAR(20)) DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_unicode_ci;
INSERT INTO tariff VALUES ('day', 3), ('night', 1);

DELIMITER $$

-- case: "DAY"
-- case: "night  "
-- case: "none"
CREATE FUNCTION rate_of(p_code VARCHAR(8)) RETURNS INT READS SQL DATA
    RETURN (SELECT rate FROM tariff WHERE code = p_code)$$

-- This collation overlooks trailing blanks, and the server's default does not.
-- case: "day "
-- case: "dusk"
CREATE FUNCTION is_day(p_code VARCHAR(8)) RETURNS INT DETERMINISTIC
BEGIN
    IF p_code = 'day' THEN RETURN 1; END IF;
    RETURN 0;
END$$

-- case: "day", "ni"
CREATE PROCEDURE staged_codes(p_code VARCHAR(8), p_start VARCHAR(4))
BEGIN
    CREATE TEMPORARY TABLE wanted SELECT p_code, CONCAT(p_start, 'ght') AS other;
    SELECT rate FROM tariff JOIN wanted w ON code IN (w.p_code, w.other) ORDER BY rate;
END$$

-- No column says how these compare.
-- case: "all ", "all"
-- case: "day", "dusk"
-- case: null, null
CREATE PROCEDURE rates(p_code VARCHAR(8), p_other VARCHAR(8))
BEGIN
    SELECT code, p_code = p_other AS same, CASE p_code WHEN 'all' THEN 1 ELSE 0 END AS whole,
        IFNULL(p_code, '') IN ('', 'all') AS open, LENGTH(p_code) > 3 AS wide
    FROM tariff WHERE p_code = 'all' OR p_code IS NULL OR code = p_code ORDER BY code;
END$$

-- case: "A", "A"
-- case: "a", "a"
CREATE PROCEDURE marked_binary(a VARCHAR(4) BINARY, b VARCHAR(4) CHARACTER SET utf8mb4 BINARY, OUT o VARCHAR(3))
BEGIN
    DECLARE c VARCHAR(4) BINARY DEFAULT a;
    SET o = CONCAT(a = 'a', b = 'a', c = 'a');
END$$
