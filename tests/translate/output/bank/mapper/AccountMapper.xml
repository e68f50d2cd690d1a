<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="com.bank.mapper.AccountMapper">

    <!-- From post_entry, routines.sql:34. -->
    <update id="updateBalanceById">
        UPDATE account SET balance = balance + #{amount,jdbcType=DECIMAL} WHERE id = #{accountId,jdbcType=BIGINT}
    </update>

    <resultMap id="AccountBalanceAndTier" type="com.bank.model.AccountBalanceAndTier" autoMapping="false">
        <constructor>
            <arg column="balance" javaType="java.math.BigDecimal"/>
            <arg column="tier" javaType="java.lang.String"/>
        </constructor>
    </resultMap>

    <!-- From transfer, routines.sql:53. -->
    <select id="lockActiveBalanceAndTierById" resultMap="AccountBalanceAndTier" flushCache="true">
        SELECT a.balance, c.tier
        FROM account a
        JOIN customer c ON c.id = a.customer_id
        WHERE a.id = #{fromId,jdbcType=BIGINT} AND a.status = 'active'
        FOR UPDATE
    </select>

    <!-- From transfer, routines.sql:62. -->
    <select id="existsActiveById" resultType="java.lang.Boolean" flushCache="true">
        SELECT EXISTS (SELECT 1 FROM account WHERE id = #{toId,jdbcType=BIGINT} AND status = 'active')
    </select>

    <resultMap id="DueAccount" type="com.bank.model.DueAccount" autoMapping="false">
        <constructor>
            <arg column="id" javaType="java.lang.Long"/>
            <arg column="balance" javaType="java.math.BigDecimal"/>
            <arg column="annual_rate" javaType="java.math.BigDecimal"/>
            <arg column="interest_paid_to" javaType="java.time.LocalDate"/>
        </constructor>
    </resultMap>

    <!-- From pay_interest, routines.sql:86. -->
    <select id="listSavingsByInterestPaidTo" resultMap="DueAccount" flushCache="true">
        SELECT id, balance, annual_rate, interest_paid_to
        FROM account
        WHERE product = 'savings' AND status = 'active' AND interest_paid_to &lt; #{upTo,jdbcType=DATE}
        ORDER BY id
    </select>

    <!-- From pay_interest, routines.sql:108. -->
    <update id="updateInterestPaidToById">
        UPDATE account SET interest_paid_to = #{upTo,jdbcType=DATE} WHERE id = #{accountId,jdbcType=BIGINT}
    </update>

    <!-- From open_account, routines.sql:126. -->
    <insert id="insert">
        INSERT INTO account (customer_id, account_no, product, annual_rate, interest_paid_to)
        VALUES (#{customerId,jdbcType=BIGINT}, #{accountNo,jdbcType=VARCHAR}, #{product,jdbcType=VARCHAR}, IF(#{product,jdbcType=VARCHAR} = 'savings', 0.0175, 0), #{openedOn,jdbcType=DATE})
    </insert>

    <!-- From close_account, routines.sql:136. -->
    <update id="markClosedById">
        UPDATE account SET status = 'closed' WHERE id = #{accountId,jdbcType=BIGINT} AND status = 'active' AND balance = 0
    </update>
</mapper>
