package com.bank.model;

/** The result of open_account. */
public record OpenAccountResult(Long accountId, String result) {}
