package com.bank.model;

import java.math.BigDecimal;

/** The result of pay_interest. */
public record PayInterestResult(Integer accounts, BigDecimal total) {}
