CREATE TABLE cardholders (
    holder_id   integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    full_name   varchar(60) NOT NULL,
    email       text UNIQUE,
    birth_date  date,
    segment     char(3),
    opted_out   boolean
);

CREATE TABLE cards (
    card_id       bigserial PRIMARY KEY,
    holder_id     integer NOT NULL REFERENCES cardholders,
    pan           char(16) NOT NULL UNIQUE,
    status        varchar(10) NOT NULL DEFAULT 'ACTIVE' CHECK (status IN ('ACTIVE', 'BLOCKED', 'CLOSED')),
    credit_limit  numeric(12,2),
    balance       numeric(12,2) NOT NULL DEFAULT 0,
    apr           numeric(5,3) NOT NULL,
    cycle_day     smallint NOT NULL,
    points        integer NOT NULL DEFAULT 0,
    available     numeric(12,2) GENERATED ALWAYS AS (credit_limit - balance) STORED,
    expires_on    date NOT NULL
);

CREATE TABLE card_txns (
    txn_id     bigserial PRIMARY KEY,
    card_id    bigint NOT NULL REFERENCES cards,
    kind       text NOT NULL,
    amount     numeric(12,2) NOT NULL CHECK (amount <> 0),
    mcc        integer,
    reference  varchar(12) UNIQUE,
    posted_at  timestamp NOT NULL
);

CREATE TABLE fx_rates (ccy char(3), valid_from date, rate numeric(12,6), PRIMARY KEY (ccy, valid_from));
CREATE TABLE statements (
    card_id bigint REFERENCES cards, period date, closing numeric(12,2), minimum numeric(12,2), due_on date, runs integer DEFAULT 1,
    PRIMARY KEY (card_id, period)
);
CREATE TABLE clearing (line_no integer PRIMARY KEY, raw text, outcome text);
CREATE TABLE card_log (log_id serial PRIMARY KEY, card_id bigint, entry text);

INSERT INTO cardholders (full_name, email, birth_date, segment, opted_out) VALUES
    ('ada d''arcy-smith', 'Ada@Example.org', '1988-02-29', 'PB', false), ('Bo Chen', NULL, '2007-08-31', NULL, NULL);
INSERT INTO cards (holder_id, pan, status, credit_limit, balance, apr, cycle_day, points, expires_on) VALUES
    (1, '4539578763621486', 'ACTIVE', 5000, 1234.56, 19.995, 31, 2147483000, '2027-01-31'),
    (2, '4000123412341234', 'ACTIVE', NULL, 0, 24.9, 15, 10, '2025-02-28'),
    (1, '5500000000000004', 'BLOCKED', 300, -12.5, 0, 1, 0, '2026-06-30');
INSERT INTO card_txns (card_id, kind, amount, mcc, reference, posted_at) VALUES
    (1, 'PURCHASE', 200.10, 5411, 'R1', '2025-01-05 10:00'), (1, 'PURCHASE', 45.55, NULL, 'R2', '2025-01-31 23:59:59'),
    (1, 'PAYMENT', -100, NULL, NULL, '2025-02-03 08:00'), (3, 'CASH', 50, 6011, 'R4', '2025-01-10 02:15');
INSERT INTO fx_rates VALUES ('EUR', '2025-01-01', 0.845125), ('EUR', '2025-02-01', NULL), ('JPY', '2025-01-01', 0.005231);
INSERT INTO clearing (line_no, raw) VALUES
    (1, '1;12.345;EUR;2025-01-20;C1'), (2, '1;abc;GBP;2025-01-20;C2'), (3, '9;5;GBP;2025-01-20;C3'), (4, '1;5;GBP;2025-01-20;R1'),
    (5, '1;5;GBP;2025-13-01;C5'), (6, NULL), (7, '2;0.004;GBP;2025-01-02;C7'), (8, '1;5;USD;2025-01-02;C8'), (9, '1;5;GBP;2025-01-02;MUCH-TOO-LONG-A-REF');
