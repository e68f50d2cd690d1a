CREATE TABLE user (
  id bigint AUTO_INCREMENT PRIMARY KEY COMMENT '主键',
  userName varchar(64) NOT NULL COMMENT '用户名',
  loginPassword varchar(64) NOT NULL COMMENT '密码',
  email varchar(128) COMMENT '邮箱',
  age int COMMENT '年龄',
  userRole varchar(16) NOT NULL DEFAULT 'user' COMMENT '用户角色',
  userStatus tinyint NOT NULL DEFAULT 0 COMMENT '状态',
  balance decimal(12, 2) NOT NULL DEFAULT 0 COMMENT '余额',
  createTime datetime NOT NULL DEFAULT '2025-01-01 00:00:00',
  isDelete tinyint NOT NULL DEFAULT 0 COMMENT '是否删除',
  UNIQUE KEY (userName)
) COMMENT '用户';
CREATE TABLE orders (
  id bigint AUTO_INCREMENT PRIMARY KEY,
  userId bigint NOT NULL,
  title varchar(64) NOT NULL,
  amount decimal(10, 2) NOT NULL,
  status enum('NEW', 'PAID') NOT NULL,
  placedOn date NOT NULL,
  version int NOT NULL DEFAULT 0,
  FULLTEXT (title) WITH PARSER ngram
);
CREATE TABLE 库存 (编号 varchar(8) PRIMARY KEY, 数量 int NOT NULL);
INSERT INTO user VALUES
  (1, '张三', 'p1', 'zhang@example.com', 30, 'admin', 0, 100.50, '2025-01-05 10:00:00', 0),
  (2, '李四', 'p2', NULL, NULL, 'user', 0, 20.00, '2025-02-05 10:00:00', 0),
  (3, '张小五', 'p3', 'wu@example.com', 17, 'user', 1, 0, '2025-03-05 10:00:00', 1);
INSERT INTO orders VALUES
  (1, 1, '书', 30.25, 'PAID', '2025-01-10', 0), (2, 1, '笔', 5.00, 'NEW', '2025-02-10', 0),
  (3, 2, '书架', 99.99, 'PAID', '2025-02-11', 1);
INSERT INTO 库存 VALUES ('A1', 5), ('B2', 0);
