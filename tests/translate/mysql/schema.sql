CREATE TABLE account (
    id      INT PRIMARY KEY,
    owner   VARCHAR(10) NOT NULL UNIQUE,
    kind    ENUM('savings', 'current', 'loan') NOT NULL DEFAULT 'current',
    balance DECIMAL(12,2) NOT NULL DEFAULT 0 CHECK (balance >= -1000),
    rate    DECIMAL(6,4),
    opened  DATE,
    active  BOOLEAN NOT NULL DEFAULT TRUE
);
INSERT INTO account VALUES
    (1, 'Ann', 'savings', 100.00, 1.2500, '2024-01-31', TRUE),
    (2, 'Bob', 'current', 250.50, NULL, '2024-02-29', TRUE),
    (3, 'Cé', 'loan', -75.25, 7.0000, NULL, FALSE);

CREATE TABLE entry (
    id         BIGINT AUTO_INCREMENT PRIMARY KEY,
    account_id INT NOT NULL,
    amount     DECIMAL(12,2) NOT NULL,
    note       VARCHAR(8),
    booked     DATETIME,
    FOREIGN KEY (account_id) REFERENCES account (id)
);
INSERT INTO entry VALUES
    (1, 1, 10.00, 'pay', '2024-03-01 09:30:00'),
    (2, 1, -3.33, NULL, '2024-03-02 23:59:59'),
    (3, 2, 7.00, 'fee', NULL);

CREATE TABLE journal (id INT AUTO_INCREMENT PRIMARY KEY, line VARCHAR(300)) AUTO_INCREMENT = 500;
