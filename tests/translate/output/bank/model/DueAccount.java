package com.bank.model;

import java.math.BigDecimal;
import java.time.LocalDate;

/**
 * A row that pay_interest reads from account.
 *
 * @param balance 余额
 * @param annualRate 年利率
 * @param interestPaidTo 已结息至
 */
public record DueAccount(Long id, BigDecimal balance, BigDecimal annualRate, LocalDate interestPaidTo) {}
