-- 功能：按用户名查询有效用户
-- name: findActiveUser
SELECT * FROM user WHERE userName = '用户名' AND isDelete = 0

-- purpose: A user's e-mail address, which may be missing.
SELECT email FROM user WHERE id = ?

--功能：模糊搜索
select id, userName, email from user
where (userName like '%关键字%' or email like '%关键字%') and isDelete = 0
order by id limit 0, 10

-- name: searchUsers
SELECT * FROM user
WHERE age BETWEEN 18 AND 60 AND createTime >= '2025-01-01 00:00:00' AND id IN (1, 2, 3) AND userRole = '用户角色'
ORDER BY createTime DESC LIMIT 20 OFFSET 0
SELECT * FROM user WHERE id IN (#{ids}) ORDER BY id
-- name: listOthers
SELECT userName FROM user WHERE id NOT IN :ids ORDER BY id
SELECT COUNT(*) FROM user WHERE userStatus = 0 AND age > :minAge
SELECT SUM(amount) FROM orders WHERE userId = #{userId,jdbcType=BIGINT} AND status = 'PAID'
-- name: checkLogin
SELECT id, loginPassword FROM user WHERE userName = ：name；
-- name: listOrdersWithUser
SELECT * FROM orders o JOIN user u ON u.id = o.userId AND u.isDelete = 0 WHERE o.placedOn < DATE '2025-03-01' ORDER BY o.id
-- name: listBigSpenders
SELECT u.userName, SUM(o.amount) AS total, COUNT(*)
FROM user u LEFT JOIN orders o ON o.userId = u.id
GROUP BY u.userName
HAVING total > 10.5
ORDER BY total
-- name: listEveryName
SELECT userName FROM user WHERE id = 1
UNION ALL
SELECT title FROM orders WHERE title <> 'x; SELECT 1' -- UPDATE nothing
-- name: listPaid
WITH paid AS (SELECT * FROM orders WHERE status = 'PAID')
SELECT * FROM paid WHERE amount >= -1 ORDER BY 3, 1
-- name: listEither
SELECT * FROM user WHERE id = :a UNION SELECT * FROM user WHERE id = :b
-- name: lockUser
SELECT balance FROM user WHERE id = @id
FOR UPDATE
-- name: listRecent
SELECT id FROM orders WHERE placedOn > DATE_SUB(?, INTERVAL ? DAY) ORDER BY id
-- name: listMatching
SELECT id FROM orders WHERE MATCH(title) AGAINST ('词' IN BOOLEAN MODE) AND id IN (:values)
-- name: listOptional
SELECT id, age IS NULL AS ageUnknown, CASE WHEN age >= 18 THEN '成年' ELSE '未成年' END AS stage FROM user
WHERE (:age IS NULL OR age = :age) AND userName LIKE CONCAT(#{prefix}, '%') ORDER BY id
SELECT * FROM 库存 WHERE 编号 IN ('A1', 'B2') ORDER BY 编号
-- 功能：注册
INSERT INTO user (userName, loginPassword, email, age, isDelete) VALUES ('用户名', MD5('密码'), 'a@b.c', 20, 0)
-- name: addStock
INSERT INTO 库存 VALUES (?, ?)
ON DUPLICATE KEY
UPDATE 数量 = 数量 + VALUES(数量)
-- name: reorder
INSERT INTO orders (userId, title, amount, status, placedOn)
SELECT userId, title, amount, 'NEW', ? FROM orders WHERE id = ?
-- name: setStock
REPLACE INTO 库存 SET 编号 = 'A1', 数量 = 3
UPDATE user SET balance = balance - 10.00 WHERE id = 1 AND balance >= 10.00
UPDATE user SET userName = '新名' WHERE userName = '旧名'
UPDATE user SET isDelete = 1 WHERE id = 1
-- name: pay
UPDATE orders SET status = 'PAID', version = version + 1 WHERE id = ? AND version = ? AND status = 'NEW'
DELETE FROM orders WHERE id IN (?, ?)
DELETE FROM user WHERE id = 3
