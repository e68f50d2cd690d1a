package com.bank.service;

import static com.bank.support.Casts.decimal;

import com.bank.mapper.LedgerEntryMapper;
import com.bank.model.AccountStatementRow;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** Routines around ledger_entry. */
@Service
public class LedgerEntryService {

    private final LedgerEntryMapper ledgerEntryMapper;

    public LedgerEntryService(LedgerEntryMapper ledgerEntryMapper) {
        this.ledgerEntryMapper = ledgerEntryMapper;
    }

    /**
     * 对账单：期间内的流水，及每笔之后的余额
     *
     * <p>From account_statement, routines.sql:144-158.
     */
    @Transactional
    public List<AccountStatementRow> accountStatement(Long accountId, LocalDate firstDay, LocalDate lastDay) {
        BigDecimal opening = decimal(ledgerEntryMapper.sumAmountByAccountId(accountId, firstDay), 14, 2);
        return ledgerEntryMapper.listByAccountId(opening, accountId, firstDay, lastDay);
    }
}
