package com.bank.model;

import java.math.BigDecimal;
import java.time.LocalDate;

/**
 * A row that account_statement reads from ledger_entry.
 *
 * @param bookedOn 记账日
 * @param entryType 交易类型
 * @param amount 金额，支出为负
 * @param memo 摘要
 */
public record AccountStatementRow(
        LocalDate bookedOn, String entryType, BigDecimal amount, String memo, BigDecimal balanceAfter) {}
