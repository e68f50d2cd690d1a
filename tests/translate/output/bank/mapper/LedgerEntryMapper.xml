<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mapper PUBLIC "-//mybatis.org//DTD Mapper 3.0//EN" "https://mybatis.org/dtd/mybatis-3-mapper.dtd">
<mapper namespace="com.bank.mapper.LedgerEntryMapper">

    <!-- From post_entry, routines.sql:31. -->
    <insert id="insert">
        INSERT INTO ledger_entry (account_id, booked_on, entry_type, amount, memo)
        VALUES (#{accountId,jdbcType=BIGINT}, #{bookedOn,jdbcType=DATE}, #{entryType,jdbcType=VARCHAR}, #{amount,jdbcType=DECIMAL}, #{memo,jdbcType=VARCHAR})
    </insert>

    <!-- From account_statement, routines.sql:149. -->
    <select id="sumAmountByAccountId" resultType="java.math.BigDecimal" flushCache="true">
        SELECT COALESCE(SUM(amount), 0)
        FROM ledger_entry
        WHERE account_id = #{accountId,jdbcType=BIGINT} AND booked_on &lt; #{firstDay,jdbcType=DATE}
    </select>

    <resultMap id="AccountStatementRow" type="com.bank.model.AccountStatementRow" autoMapping="false">
        <constructor>
            <arg column="booked_on" javaType="java.time.LocalDate"/>
            <arg column="entry_type" javaType="java.lang.String"/>
            <arg column="amount" javaType="java.math.BigDecimal"/>
            <arg column="memo" javaType="java.lang.String"/>
            <arg column="balance_after" javaType="java.math.BigDecimal"/>
        </constructor>
    </resultMap>

    <!-- From account_statement, routines.sql:153. -->
    <select id="listByAccountId" resultMap="AccountStatementRow" flushCache="true">
        SELECT booked_on, entry_type, amount, memo,
               #{opening,jdbcType=DECIMAL} + SUM(amount) OVER (ORDER BY booked_on, id) AS balance_after
        FROM ledger_entry
        WHERE account_id = #{accountId,jdbcType=BIGINT} AND booked_on BETWEEN #{firstDay,jdbcType=DATE} AND #{lastDay,jdbcType=DATE}
        ORDER BY booked_on, id
    </select>
</mapper>
