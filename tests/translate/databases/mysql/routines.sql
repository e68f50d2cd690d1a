DELIMITER //
USE audit//

-- case: 1
CREATE PROCEDURE seen(p_id INT)
UPDATE item SET item.views = views + 1 WHERE id = p_id//

-- case: 2
CREATE FUNCTION weight(n INT) RETURNS INT DETERMINISTIC RETURN n * 100//

CREATE PROCEDURE queries()
BEGIN
    DECLARE v_share DECIMAL(20, 9);
    SELECT weight(views) / 3 INTO v_share FROM item WHERE id = 1 FOR UPDATE OF item;
    SELECT v_share, (SELECT COUNT(*) FROM popular) AS liked;
    WITH tag AS (SELECT id FROM item WHERE views > 5) SELECT item.id FROM tag JOIN popular item USING (id);
    SELECT a.id, s.stock FROM item a JOIN shop.item s ON s.id = a.id WHERE a.id IN (SELECT id FROM `tag`);
    SELECT * FROM (SELECT id FROM tag UNION SELECT id FROM item) both_kinds ORDER BY id;
END//

CREATE PROCEDURE changes()
BEGIN
    INSERT INTO item SELECT id, 0 FROM tag ON DUPLICATE KEY UPDATE views = (SELECT COUNT(*) FROM shop.tag);
    REPLACE INTO tag VALUES (9);
    UPDATE item, tag SET item.views = item.views + 10 WHERE tag.id = item.id;
    DELETE item FROM item JOIN tag ON tag.id = item.id WHERE tag.id = 2;
    DELETE i FROM item i JOIN tag t ON t.id = i.id WHERE t.id = 3;
    DELETE FROM tag USING tag JOIN item ON tag.id = item.id;
    DELETE FROM t USING tag t LEFT JOIN item ON t.id = item.id WHERE t.id = 9;
    DELETE FROM tag WHERE id = 2;
END//

CREATE PROCEDURE commands()
BEGIN
    DROP TEMPORARY TABLE IF EXISTS picked, spare;
    CREATE TEMPORARY TABLE picked AS SELECT id FROM tag;
    CREATE TEMPORARY TABLE spare LIKE item;
    CREATE INDEX by_id ON picked (id);
    ALTER TABLE picked ADD COLUMN note INT;
    INSERT INTO picked VALUES (8, 1);
    DROP TEMPORARY TABLE spare;
    TRUNCATE tag;
END//

CREATE PROCEDURE own_name()
BEGIN
    SELECT CONCAT(DATABASE(), '!') AS here;
    SELECT SCHEMA() AS here, COUNT(*) AS n FROM tag;
END//

-- case: "tag"
-- case: "item"
CREATE PROCEDURE prepared(p_table VARCHAR(20))
BEGIN
    SELECT SQL_CALC_FOUND_ROWS id FROM item ORDER BY id LIMIT 1;
    PREPARE fixed FROM 'DELETE FROM tag WHERE id = 4';
    EXECUTE fixed;
    SET @text = CONCAT('SELECT SQL_CALC_FOUND_ROWS id, DATABASE() AS here FROM ', p_table, ' ORDER BY id LIMIT 1');
    PREPARE varied FROM @text;
    EXECUTE varied;
    SELECT FOUND_ROWS() AS total;
END//

-- callee
CREATE PROCEDURE adds(p_table VARCHAR(20))
BEGIN
    SET @text = CONCAT('INSERT INTO ', p_table, ' (id) VALUES (3)');
    PREPARE varied FROM @text;
    EXECUTE varied;
END//

USE shop//

-- case: 2
CREATE FUNCTION weight(n INT) RETURNS INT DETERMINISTIC RETURN n * 2//

-- case: 1
CREATE PROCEDURE sell(p_id INT)
BEGIN
    CALL audit.seen(p_id);
    UPDATE item SET stock = stock - weight(id) WHERE id = p_id;
    CALL audit.commands();
    SELECT COUNT(*) AS n, DATABASE() AS here FROM audit.picked;
END//

CREATE PROCEDURE is_back_after_a_failure()
BEGIN
    DECLARE CONTINUE HANDLER FOR 1062 INSERT INTO sale VALUES (1);
    CALL audit.adds('tag');
    DELETE FROM tag WHERE id = 2;
END//
