package com.bank.service;

import static com.bank.support.Casts.decimal;
import static com.bank.support.Compare.equal;
import static com.bank.support.Compare.greaterThan;
import static com.bank.support.Compare.lessThan;
import static com.bank.support.Numbers.divide;
import static com.bank.support.Numbers.multiply;
import static com.bank.support.TextCasts.varchar;

import java.math.BigDecimal;
import org.springframework.stereotype.Service;

/** Routines that read no table. */
@Service
public class CalculationService {

    /**
     * 转账手续费：千分之一点五，最低 1 元，最高 50 元，金卡客户减半
     *
     * <p>From transfer_fee, routines.sql:4-21.
     */
    public BigDecimal transferFee(BigDecimal amount, String tier) {
        amount = decimal(amount, 14, 2);
        tier = varchar(tier, 10);

        // The assignment rounds to the cent.
        BigDecimal fee = decimal(multiply(amount, new BigDecimal("0.0015")), 14, 2);
        if (lessThan(fee, 1)) {
            fee = new BigDecimal("1.00");
        } else if (greaterThan(fee, 50)) {
            fee = new BigDecimal("50.00");
        }
        if (equal(tier, "gold")) {
            fee = decimal(divide(fee, 2), 14, 2);
        }
        return fee;
    }
}
