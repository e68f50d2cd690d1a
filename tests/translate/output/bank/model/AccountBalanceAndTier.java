package com.bank.model;

import java.math.BigDecimal;

/**
 * A row that transfer reads from account.
 *
 * @param balance 余额
 * @param tier 客户等级
 */
public record AccountBalanceAndTier(BigDecimal balance, String tier) {

    /** Every field is NULL. */
    public static final AccountBalanceAndTier EMPTY = new AccountBalanceAndTier(null, null);
}
