package com.bank.model;

import java.math.BigDecimal;

/** The result of transfer. */
public record TransferResult(BigDecimal fee) {}
