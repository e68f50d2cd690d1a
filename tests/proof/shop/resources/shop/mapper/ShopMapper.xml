<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="shop.mapper.ShopMapper">
  <insert id="insert">INSERT INTO account (owner, balance) VALUES (#{owner,jdbcType=VARCHAR}, #{balance})</insert>
  <select id="idOf" resultType="int">SELECT id FROM account WHERE owner = #{owner}</select>
  <select id="all" resultType="shop.model.Account">SELECT id, owner, balance FROM account ORDER BY id</select>
  <select id="only" resultType="shop.model.Account">SELECT id, owner, balance FROM account</select>
  <select id="originalFee" resultType="decimal">SELECT fee(#{amount})</select>
  <update id="archive">CREATE TABLE old_account AS SELECT id FROM account</update>
  <update id="readLost">SELECT * FROM lost</update>
</mapper>
