Here's what the member pages run.

```sql
-- 功能：按用户名查询有效用户
-- name: findActiveMember
SELECT * FROM member WHERE "userName" = '用户名' AND isDelete = 0 AND active = true;
SELECT email FROM member WHERE id=?;
-- name: search
SELECT id, "userName" FROM member WHERE "userName" ILIKE '%z%' OR email ILIKE '%z%' ORDER BY id LIMIT $1 OFFSET $2;
-- name: filter
SELECT * FROM member
WHERE age >= 18 AND age < 65 AND seen_at > '2025-01-01'::timestamptz AND id IN (1, 2) AND active = :active
ORDER BY id
-- name: listByAny
SELECT id FROM member WHERE id = ANY(:ids) ORDER BY id
-- name: listOthers
SELECT "userName" FROM member WHERE id NOT IN (#{ids}) ORDER BY id
-- name: listByStatuses
SELECT * FROM orders WHERE status IN (?) ORDER BY id
SELECT "userName" FROM member WHERE public_id = ?
-- name: listWithKey
SELECT id, tags[1:1] AS first_tags FROM member WHERE profile ? 'city' AND profile ->> 'city' = :city
-- name: listTagged
SELECT id, tags FROM member WHERE :tag = ANY(tags) AND tags @> :others ORDER BY id
-- name: listOptional
SELECT id FROM member WHERE (:age::int IS NULL OR age = :age) AND "userName" LIKE ?||'%' ORDER BY id
SELECT count(*) FROM orders WHERE status = 'PAID' AND placed_on BETWEEN ? AND ?
SELECT max(amount) FROM orders WHERE member_id = 1
-- name: listOrdersWithMember
SELECT o.*, m."userName" FROM orders o JOIN member m ON m.id = o.member_id WHERE o.amount > 10 ORDER BY o.id
-- name: listDistinct
SELECT DISTINCT * FROM member WHERE age > 0 ORDER BY id
-- name: listRecent
SELECT id FROM orders WHERE placed_on > :day::date - :days * INTERVAL '1 day' ORDER BY id
-- name: listPage
SELECT title FROM orders ORDER BY id OFFSET 0 ROWS FETCH NEXT 10 ROWS ONLY
-- name: listTotals
WITH totals AS (SELECT member_id, sum(amount) AS total FROM orders GROUP BY member_id HAVING count(*) > 1)
SELECT * FROM totals WHERE total > 10
```

And the writes:

```sql
-- purpose: Sign a member up.
INSERT INTO member ("userName", email, age, profile, tags) VALUES ('用户名', ?, 20, '{}', ?) RETURNING *
-- name: addStock
INSERT INTO 库存 VALUES ('A1', 3)
ON CONFLICT (编号) DO
UPDATE SET 数量 = 库存.数量 + excluded.数量
-- name: reorder
INSERT INTO orders (member_id, title, amount, status, placed_on)
SELECT member_id, title, amount, 'NEW', :day FROM orders WHERE id = :id
UPDATE member SET active = FALSE WHERE id = 1
-- name: discount
UPDATE orders o SET amount = amount * 0.9 FROM member m WHERE m.id = o.member_id AND m."userName" = '张三'
-- name: cancel
WITH gone AS (DELETE FROM orders WHERE member_id = ? RETURNING amount)
SELECT sum(amount) FROM gone
-- name: mergeStock
MERGE INTO 库存 t USING (SELECT :code::text AS code) s ON t.编号 = s.code
WHEN MATCHED THEN UPDATE SET 数量 = :count
WHEN NOT MATCHED THEN INSERT (编号, 数量) VALUES (s.code, :count)
DELETE FROM orders WHERE placed_on < '2025-01-01'
```
