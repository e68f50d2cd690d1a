-- Routines that read alike and differ in a type, so that they can share neither a mapper statement nor a constant.
CREATE TABLE typed_note (line TEXT, n BIGINT);
DELIMITER //
CREATE PROCEDURE note_milliseconds()
BEGIN
    DECLARE t DATETIME(3) DEFAULT TIMESTAMP '2024-02-29 23:59:59.5';
    DECLARE n INT DEFAULT 1;
    INSERT INTO typed_note (line) VALUES (CAST(t AS CHAR));
    UPDATE typed_note SET typed_note.n = n;
END//

CREATE PROCEDURE note_seconds()
BEGIN
    DECLARE t DATETIME DEFAULT '2024-01-31 08:00:00';
    DECLARE n BIGINT DEFAULT 1;
    INSERT INTO typed_note (line) VALUES (CAST(t AS CHAR));
    UPDATE typed_note SET typed_note.n = n;
END//
